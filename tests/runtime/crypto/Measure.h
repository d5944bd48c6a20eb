// The noise of each primitive, measured on real ciphertexts.
#pragma once

#include "runtime/core/encryption/Compact.h"
#include "runtime/model/Transport.h"
#include "tests/runtime/crypto/Support.h"

#include <functional>

namespace lutsmith::crypto {

/// Of a small ciphertext modulo 2^`modulusLog`.
uint64_t smallPhase(const uint32_t *ciphertext, std::span<const uint64_t> key,
                    uint32_t modulusLog = 32);

/// Their lowest `zeros` bits are zero.
std::vector<Words> randomInputs(model::Ring ring, size_t count,
                                uint32_t zeros = 0);

/// The small ciphertexts, back to back.
std::vector<uint32_t> switched(const std::vector<Words> &inputs, size_t key,
                               const EvaluationKeys &keys);

Errors freshErrors(const SecretKey &secret, size_t count);

/// Of the first small key's switch, on randomInputs.
Errors switchingErrors(const Party &party, size_t chunks, uint32_t zeros = 0);

/// Of the modulus switch that the first small key's rotation takes.
Errors modulusSwitchErrors(const SecretKey &secret, uint32_t resolutionLog,
                           size_t count);

/// Of floating point alone, in the phase of a Ggsw's product with random words.
Errors transformErrors(const simd::Kernels &kernels, model::Ring ring,
                       model::Gadget gadget, size_t products);

/// Runs copies of `job` on random inputs, and shows each accumulator. They go
/// through the key in chunks of `count`, or in whole ones if that is more.
void forRandomRotations(
    Party &party, BootstrapJob job, size_t count,
    const std::function<void(ConstGlwe accumulator)> &inspect);

/// For each of `count` rotations, the error of every coefficient.
std::vector<Words> rotationErrors(Party &party, uint32_t extensionLog,
                                  size_t count);

/// What the model predicts of them, if it knows whether these kernels compact.
model::PolynomialVariance heldRotationVariance(const EvaluationKeys &keys);

/// Of an extraction from those errors, wherever the rotation stops.
Errors tapErrors(const std::vector<Words> &rotations,
                 std::span<const model::Tap> taps, uint32_t boxes);

/// What the model predicts of them.
double tapVariance(model::PolynomialVariance rotation,
                   std::span<const model::Tap> taps, uint32_t boxes);

/// Of the noisiest position in a box, after packing and filling.
Errors packingErrors(Party &party, size_t entries, size_t count);

/// Adds the errors of a CMux between random ciphertexts.
void addCmuxErrors(Errors &errors, Party &party, ConstGgsw selector);

/// With selectors lifted from noiseless encryptions of one.
Errors liftedCmuxErrors(Party &party, size_t count);

/// With selectors that the client encrypted.
Errors directCmuxErrors(Party &party, size_t count);

/// Of products of random messages, each `offset` off its centre.
Errors productErrors(Party &party, uint32_t precision, bool squares,
                     size_t count, uint64_t offset = 0);

/// Of eight tables times each of `count` rotated Ggsws.
Errors rotatedGgswErrors(Party &party, bool masked, size_t count);

std::vector<double> errorsOf(const CompactLwes &compact,
                             const SecretKey &secret, const Words &phases);

Errors compressionErrors(Party &party, model::Compression compression,
                         size_t entries, size_t blocks);

} // namespace lutsmith::crypto
