// Blind rotation by one external product for each group of key bits (Bourse,
// Minelli, Minihold and Paillier, "Fast Homomorphic Evaluation of Deep
// Discretized Neural Networks"). The key encrypts, for each pattern p of a
// group but zeros, whether its bits are p, and so
//   X^⟨a, s⟩ = 1 + Σ_p [s = p] · (X^⟨a, p⟩ - 1).
#include "runtime/core/rotation/Rotation.h"

#include "runtime/core/rotation/Lookahead.h"
#include "runtime/model/Rotating.h"

namespace lutsmith::crypto {
namespace {

bool haveOneSum(Rotation a, Rotation b) {
  return a.exponents.data() == b.exponents.data();
}

/// In accumulators of `Word`s.
template <class Word> class Rotator : RotationContext {
public:
  Rotator(std::span<const Rotation> rotations, const RotationContext &context)
      : Rotator(rotations, context.accumulators<Word>(rotations.size()),
                context) {}

  void run() {
    for (size_t r = 0; r < count; ++r)
      start(all + r * words, rotations[r]);
    if (budget.threads > 1 && count &&
        haveOneSum(rotations.front(), rotations.back()))
      sumAheadOnOtherThreads();
    else
      stepThroughGroups();
    for (size_t r = 0; r < count; ++r)
      finish(rotations[r], all + r * words);
  }

private:
  Rotator(std::span<const Rotation> rotations, Word *all,
          const RotationContext &context)
      : RotationContext(context), rotations(rotations), all(all) {}

  void stepThroughGroups() const {
    stepTogether(count, groups, *this, [&](Share share, size_t group) {
      Rotator(rotations.subspan(share.first, share.count),
              all + share.first * words, share.context)
          .step(group, nullptr, keyOf((group + 1) % groups));
    });
  }

  /// The first thread to arrive multiplies, and the others sum ahead of it.
  void sumAheadOnOtherThreads() {
    // A sum streams each Ggsw from memory in about the time of a product.
    size_t lead = 2 + 3 * patterns / 2;
    size_t threads = std::min<size_t>(budget.threads, lead);
    size_t slots = lead + 2 * threads;
    std::span<double> sums = workspace.groupSums.take((slots + 1) * matrixSize);
    ownSum = sums.data();
    Lookahead ahead(groups, lead, slots, sums.subspan(matrixSize));
    std::atomic_flag begun;
    budget.parallelFor(threads, [&](size_t) {
      if (!begun.test_and_set())
        return stepThroughGroups(ahead);
      ahead.fillAhead(
          [&](size_t group, double *sum) { sumGroup(sum, group, 0); });
    });
  }

  void stepThroughGroups(Lookahead &ahead) const {
    for (size_t group = 0; group < groups; ahead.reach(++group)) {
      const double *next = ahead.find(group + 1);
      step(group, ahead.find(group),
           next ? std::span(next, matrixSize) : keyOf((group + 1) % groups));
    }
  }

  /// Takes every accumulator through one group, whose sum for the first of them
  /// may be known. The last few products fetch what the next step will read.
  void step(size_t group, const double *sum,
            std::span<const double> upcoming) const {
    constexpr size_t maxPrefetchingProducts = 8;
    size_t fetchers = std::min(count, maxPrefetchingProducts);
    for (size_t r = 0; r < count; ++r) {
      if (r > 0 && !haveOneSum(rotations[r], rotations[r - 1]))
        sum = nullptr;
      if (!sum && r + 1 < count && haveOneSum(rotations[r], rotations[r + 1])) {
        sumGroup(ownSum, group, r);
        sum = ownSum;
      }
      Word *accumulator = all + r * words;
      simd::Product<Word> product{shape, sum ? sum : keyOf(group).data(),
                                  accumulator, accumulator, accumulator};
      product.group = {groupBits(key, group),
                       sum ? nullptr : exponentsOf(group, r)};
      if (r + fetchers >= count)
        fetchShare(product, upcoming, r + fetchers - count, fetchers);
      transform.multiply(product, scratch);
    }
  }

  void sumGroup(double *sum, size_t group, size_t r) const {
    transform.sumGroup(shape, {groupBits(key, group), exponentsOf(group, r)},
                       keyOf(group).data(), sum);
  }

  const uint32_t *exponentsOf(size_t group, size_t r) const {
    return &rotations[r].exponents[group * key.unfolding()];
  }

  std::span<const double> keyOf(size_t group) const {
    return {matrices + group * patterns * matrixSize,
            model::patternsOf(key, groupBits(key, group)) * matrixSize};
  }

  std::span<const Rotation> rotations;
  Word *all;
  size_t count = rotations.size();
  size_t groups = model::groupsOf(key);
  size_t patterns = model::patternsOf(key, key.unfolding());
  double *ownSum = workspace.groupSums.take(matrixSize).data();
};

} // namespace

void rotateUnfolded(std::span<const Rotation> rotations,
                    const RotationContext &context) {
  if (model::hasNarrowAccumulator(context.key.rotation))
    Rotator<uint32_t>(rotations, context).run();
  else
    Rotator<uint64_t>(rotations, context).run();
}

} // namespace lutsmith::crypto
