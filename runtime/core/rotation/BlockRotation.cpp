// Blind rotation by a key whose blocks of bits each hold at most one 1 (Lee,
// Min, Seo and Song, "Faster TFHE Bootstrapping with Block Binary Keys"). Then
//   X^⟨a, s⟩ = 1 + Σ_i s_i · (X^a_i - 1)
// within a block, so one set of transforms serves all its bits. Unlike an
// unfolded key, this one is no larger than a key that rotates singly.
#include "runtime/core/rotation/Rotation.h"

#include "runtime/core/rotation/Partners.h"
#include "runtime/model/Cost.h"
#include "runtime/model/Rotating.h"

#include <boost/scope/scope_exit.hpp>

#include <algorithm>

namespace lutsmith::crypto {
namespace {

static_assert(std::max<size_t>(model::chunkSize, 1 << model::maxExtensionLog) <=
              simd::maxAccumulators);

/// A polynomial of an extended ring is held as several of this one, by its
/// powers modulo their number.
class BlockRotator : RotationContext {
public:
  BlockRotator(const RotationContext &context, uint32_t partsLog)
      : RotationContext(context), partsLog(partsLog) {}

  void run(std::span<const Rotation> rotations) const {
    size_t count = rotations.size();
    double *all = workspace.accumulators.take(count * accumulatorSize).data();
    for (size_t r = 0; r < count; ++r)
      open(all + r * accumulatorSize, rotations[r]);
    auto onShare = [&](auto method) {
      return [=, this](Share share, size_t block) {
        (BlockRotator(share.context, partsLog).*
         method)(rotations.subspan(share.first, share.count),
                 all + share.first * accumulatorSize, block);
      };
    };
    stepTogether(count, blocks, *this, onShare(&BlockRotator::step),
                 onShare(&BlockRotator::finishWithHelp));
    for (size_t r = 0; r < count; ++r)
      for (size_t column = 0; column < shape.outputs; ++column)
        transform.closePolynomial(
            &rotations[r].job->accumulator[column * ring.polynomialSize],
            all + r * accumulatorSize + column * polynomialRoom);
  }

private:
  void open(double *polynomial, Rotation rotation) const {
    uint64_t *glwe = accumulators<uint64_t>(1);
    for (size_t part = 0; part < size_t{1} << partsLog; ++part) {
      start(glwe, rotation, part);
      for (size_t at = 0; at < words;
           at += ring.polynomialSize, polynomial += polynomialRoom)
        transform.openPolynomial(polynomial, glwe + at);
    }
  }

  void step(std::span<const Rotation> rotations, double *accumulators,
            size_t block) const {
    // Far enough for memory to answer, and near enough to stay in the cache.
    constexpr size_t doublesAhead = 4096;
    simd::BlockStep whole = stepOf(accumulators, block);
    whole.upcoming = whole.matrices + std::min(doublesAhead, blockSize);
    take(whole, rotations, block);
  }

  /// The helper keeps a copy of the accumulator, and reads half of the key.
  void finishWithHelp(std::span<const Rotation> lone, double *accumulator,
                      size_t block) const {
    Array<double> copy(accumulatorSize);
    Partners partners((words << partsLog) / 2);
    auto lead = [&] {
      // Even if it throws, since the helper may be waiting.
      boost::scope::scope_exit ending([&] { partners.end(); });
      for (; block < blocks; ++block) {
        if (partners.hasHelperWaiting()) {
          std::copy_n(accumulator, accumulatorSize, copy.begin());
          partners.startAt(block);
        }
        if (partners.areTogether())
          stepWith(partners, 0, lone, accumulator, block);
        else
          step(lone, accumulator, block);
      }
    };
    auto help = [&] {
      Workspace workspace;
      BlockRotator helper(in(workspace), partsLog);
      for (size_t at = partners.join().value_or(blocks);
           at < blocks && partners.areTogether(); ++at)
        helper.stepWith(partners, 1, lone, copy.data(), at);
    };
    std::atomic_flag begun;
    budget.parallelFor(2,
                       [&](size_t) { begun.test_and_set() ? help() : lead(); });
  }

  /// Computes one half of each spectrum, and trades it for the other. If the
  /// partner is late, it computes that half too.
  void stepWith(Partners &partners, uint32_t side,
                std::span<const Rotation> lone, double *accumulator,
                size_t block) const {
    simd::BlockStep half = stepOf(accumulator, block);
    half.upcoming =
        matrices + (block + 1) % blocks * blockSize + side * blockSize / 2;
    half.firstHalf = side, half.halves = 1;
    take(half, lone, block);

    size_t size = ring.polynomialSize / 2, count = shape.outputs << partsLog;
    auto halfOf = [&](size_t polynomial, uint32_t which) {
      return accumulator + polynomial * polynomialRoom + which * size;
    };
    for (size_t i = 0; i < count; ++i)
      std::copy_n(halfOf(i, side), size,
                  partners.bufferOf(side, block) + i * size);
    if (!partners.meet(side)) {
      half.firstHalf = 1 - side, half.hasDigits = true;
      return take(half, lone, block);
    }
    for (size_t i = 0; i < count; ++i)
      std::copy_n(partners.bufferOf(1 - side, block) + i * size, size,
                  halfOf(i, 1 - side));
  }

  simd::BlockStep stepOf(double *accumulators, size_t block) const {
    return {.block = blockShape(ring, key),
            .matrices = matrices + block * blockSize,
            .accumulators = accumulators,
            .partsLog = partsLog};
  }

  void take(simd::BlockStep step, std::span<const Rotation> rotations,
            size_t block) const {
    uint32_t exponents[model::chunkSize][simd::maxBlockBits] = {};
    for (Rotation rotation : rotations)
      std::copy_n(&rotation.exponents[block * key.blockLength()],
                  groupBits(key, block), exponents[step.count++]);
    step.exponents = exponents;
    transform.stepBlock(
        step, workspace.spectra.take(transform.scratchSize(step)).data());
  }

  uint32_t partsLog;
  size_t blocks = model::groupsOf(key);
  /// These are in doubles.
  size_t blockSize = transform.blockSize(blockShape(ring, key));
  size_t polynomialRoom = shape.levels * transform.spectrumSize();
  size_t accumulatorSize = shape.outputs * polynomialRoom << partsLog;
};

} // namespace

void rotateInBlocks(std::span<Rotation> rotations,
                    const RotationContext &context) {
  auto extended = std::ranges::partition(
      rotations, [](Rotation r) { return r.job->extensionLog == 0; });
  if (extended.size() < rotations.size())
    BlockRotator(context, 0).run({rotations.begin(), extended.begin()});
  rotateEach(
      extended, context, [](Rotation rotation, const RotationContext &own) {
        BlockRotator(own, rotation.job->extensionLog).run({&rotation, 1});
      });
}

} // namespace lutsmith::crypto
