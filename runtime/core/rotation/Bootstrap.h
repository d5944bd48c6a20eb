// The programmable bootstrap: table[m], for an encrypted m.
//
// The input is switched to a small key, and its words are rounded to powers of
// X. A blind rotation then multiplies the table, a polynomial, by X^-phase, and
// an extraction reads the entry that has come to the front. At N = 2048 and
// precision 3, each of 4 entries fills a box of 512 coefficients, so noise of
// up to 256 steps does no harm. schema/program.fbs defines the tables.
#pragma once

#include "runtime/core/entities/Workspace.h"
#include "runtime/model/Noise.h"
#include "runtime/platform/Parallel.h"

namespace lutsmith::crypto {

/// Needs 1 <= precision, and precision - 1 + interleaveLog <= log2 N +
/// extensionLog. An extended job has one slot, a clear table and a key that
/// can extend. A key that rotates by automorphisms allows one slot.
struct BootstrapJob {
  ConstLwe input = {};
  uint32_t precision = 1;
  uint32_t interleaveLog = 0;
  uint32_t extensionLog = 0;
  /// Phases, indexed [box][slot]. If there is only one box, it fills them all.
  std::span<const uint64_t> table = {};
  /// Used if `table` is empty: the result of a pack that fills its boxes.
  ConstGlwe encryptedTable = {};
  /// The result, for `extract`.
  Glwe accumulator = {};
  /// If set, the table turns by the input's mask alone, and this receives the
  /// coefficient that the body would have brought to the front. No other job
  /// may have the same input.
  uint32_t *deferredShift = nullptr;
};

/// Threads that one call may keep busy. Its pieces may also run one after
/// another, since none waits for a piece that has not started.
struct ThreadBudget {
  /// How many it has from the start.
  uint32_t threads = 1;
  ParallelFor parallelFor = serialFor;
  /// Whether one more would take a piece now.
  std::function<bool()> hasIdleThread = [] { return false; };
};

/// Key switch, modulus switch and blind rotation by parameters.smallKeys[key],
/// for at most model::chunkSize jobs. They share one pass over each key, except
/// that a job rotates alone if it is extended or goes by automorphisms. Unless
/// the budget's threads share the work from the start, a thread that falls idle
/// takes some of the jobs over, or under a key in blocks, half of the last one.
///
/// Jobs with the very same input span share its key switch. On an unfolded key,
/// if their precision and interleave are equal too, they share the sums of its
/// Ggsws; and if all the jobs do, the budget's threads make those sums ahead of
/// them.
void bootstrap(std::span<const BootstrapJob> jobs, size_t key,
               const EvaluationKeys &keys, Workspace &workspace,
               const ThreadBudget &budget = {});

/// out = the sum of weight · T[m + box][slot], from the accumulator of a job at
/// this precision. Noise: model::extractionGain on model::rotationVariance.
void extract(Lwe out, ConstGlwe accumulator, uint32_t precision,
             std::span<const model::Tap> taps, const EvaluationKeys &keys);

/// Picks the encryption of zero that a rotation starts from. The count starts
/// at random, so that whoever crafts an input cannot foresee the roundings and
/// steer them.
uint64_t nextRotationSerial();

// A sanitising bootstrap's result shows the key holder its message and nothing
// else. It is an ordinary one between the two calls below (Sanitization.cpp).

/// What a sanitising job points to while it runs.
struct SanitizingScratch {
  Array<uint64_t> input;
  uint32_t deferredShift = 0;
};

/// The job has a clear table of one slot and no extension, and its key does not
/// rotate by automorphisms. Its input gains model::rerandomizationVariance.
void prepareSanitizing(BootstrapJob &job, SanitizingScratch &scratch,
                       size_t key, const EvaluationKeys &keys);

/// out = T[m], once the job has run. Noise: model::sanitizedVariance, at the
/// model::precisionOf its table.
void extractSanitized(Lwe out, const BootstrapJob &job, size_t key,
                      const EvaluationKeys &keys);

} // namespace lutsmith::crypto
