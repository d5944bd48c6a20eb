// The noise of each primitive, measured on real ciphertexts.
#pragma once

#include "tests/runtime/crypto/Support.h"

#include <functional>

namespace lutsmith::crypto {

/// Of floating point alone, in the phase of a Ggsw's product with random words.
Errors transformErrors(const simd::Kernels &kernels, model::Ring ring,
                       model::Gadget gadget, size_t products);

/// Runs copies of `job` on random inputs, and shows each accumulator.
void forRandomRotations(
    Party &party, BootstrapJob job, size_t count,
    const std::function<void(ConstGlwe accumulator)> &inspect);

/// For each of `count` rotations, the error of every coefficient.
std::vector<Words> rotationErrors(Party &party, uint32_t extensionLog,
                                  size_t count);

/// Of the noisiest position in a box, after packing and filling.
Errors packingErrors(Party &party, size_t entries, size_t count);

/// Adds the errors of a CMux between random ciphertexts.
void addCmuxErrors(Errors &errors, Party &party, ConstGgsw selector);

/// With selectors lifted from noiseless encryptions of one.
Errors liftedCmuxErrors(Party &party, size_t count);

} // namespace lutsmith::crypto
