// What the ways to rotate share: how an accumulator starts and ends, and how
// rotations are handed over to idle threads.
#pragma once

#include "runtime/core/entities/KeyLayout.h"
#include "runtime/core/rotation/Bootstrap.h"

namespace lutsmith::crypto {

/// A job after the modulus switch.
struct Rotation {
  const BootstrapJob *job;
  /// The mask and the body, as powers of X in the job's ring. Rotations that
  /// share this span are neighbours.
  std::span<const uint32_t> exponents;
};

/// One small key, and what its rotations work with.
struct RotationContext {

  /// The same for another thread.
  RotationContext in(Workspace &other) const {
    return {index, keys, other, budget};
  }

  /// Sets an accumulator to X^-body times the table, or to one `part` of that
  /// in an extended ring.
  template <class Word>
  void start(Word *accumulator, Rotation rotation, size_t part = 0) const;
  template <class Word>
  void finish(Rotation rotation, const Word *accumulator) const;

  /// Room for `count` accumulators, back to back.
  template <class Word> Word *accumulators(size_t count) const {
    if constexpr (sizeof(Word) == sizeof(uint32_t))
      return workspace.narrowGlwes.take(count * words).data();
    else
      return workspace.glwes.take(count * words).data();
  }

  size_t index;
  const EvaluationKeys &keys;
  Workspace &workspace;
  const ThreadBudget &budget;
  const simd::Transform &transform = keys.transform;
  model::Ring ring = keys.parameters.ring;
  const model::SmallKey &key = keys.parameters.smallKeys[index];
  const double *matrices = keys.bootstrap[index].rotation.data();
  /// Of one Ggsw.
  simd::Shape shape = ggswShape(ring, key.rotation);
  size_t matrixSize = transform.matrixSize(shape);
  /// In an accumulator.
  size_t words = glweSize(ring);
  double *scratch = workspace.scratchFor(shape, keys);
};

/// Makes `product` prefetch part `index` of `count` of the next matrix.
template <class Word>
void fetchShare(simd::Product<Word> &product, std::span<const double> upcoming,
                size_t index, size_t count) {
  product.upcomingSize = upcoming.size() / count;
  product.upcoming = upcoming.data() + index * product.upcomingSize;
}

/// The rotations from `first` on that one thread has, and its own context.
struct Share {
  const RotationContext &context;
  size_t first;
  size_t count;
};

using Step = std::function<void(Share share, size_t step)>;

/// Takes `count` rotations through every step, in order. They stay in one share
/// until a thread is idle, and then it is halved. A share of one goes instead
/// to `finishWithHelp`, if there is that, which takes all the steps that are
/// left.
void stepTogether(size_t count, size_t steps, const RotationContext &context,
                  const Step &take, const Step &finishWithHelp = {});

/// For rotations that gain nothing from going through the key together.
void rotateEach(std::span<const Rotation> rotations,
                const RotationContext &context,
                void (*rotate)(Rotation, const RotationContext &));

/// The ways to rotate. Each has a file of its own.
void rotateSingly(std::span<Rotation> rotations,
                  const RotationContext &context);
void rotateUnfolded(std::span<const Rotation> rotations,
                    const RotationContext &context);
void rotateInBlocks(std::span<Rotation> rotations,
                    const RotationContext &context);
void rotateByAutomorphisms(Rotation rotation, const RotationContext &context);

} // namespace lutsmith::crypto
