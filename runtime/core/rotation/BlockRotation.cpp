// Blind rotation by a key whose blocks of bits each hold at most one 1 (Lee,
// Min, Seo and Song, "Faster TFHE Bootstrapping with Block Binary Keys"). Then
//   X^⟨a, s⟩ = 1 + Σ_i s_i · (X^a_i - 1)
// within a block, so one set of transforms serves all its bits. Unlike an
// unfolded key, this one is no larger than a key that rotates singly.
#include "runtime/core/rotation/Rotation.h"

#include "runtime/core/rotation/Partners.h"
#include "runtime/model/Rotating.h"

#include <boost/scope/scope_exit.hpp>

#include <algorithm>

namespace lutsmith::crypto {
namespace {

/// In accumulators of `Word`s. A polynomial of an extended ring is held as
/// several of this one, by its powers modulo their number.
template <class Word> class BlockRotator : RotationContext {
public:
  explicit BlockRotator(const RotationContext &context)
      : RotationContext(context) {}

  /// They all have one extension.
  void run(std::span<const Rotation> rotations) {
    size_t count = rotations.size();
    size_t parts = size_t{1} << rotations[0].job->extensionLog;
    Word *all = accumulators<Word>(count * parts);
    for (size_t r = 0; r < count; ++r)
      for (size_t part = 0; part < parts; ++part)
        start(all + (r * parts + part) * words, rotations[r], part);
    auto onShare = [&](auto method) {
      return [=, this](Share share, size_t block) {
        (BlockRotator(share.context).*
         method)(rotations.subspan(share.first, share.count),
                 all + share.first * parts * words, block);
      };
    };
    stepTogether(count, blocks, *this, onShare(&BlockRotator::step),
                 onShare(&BlockRotator::finishWithHelp));
    for (size_t r = 0; r < count; ++r)
      finish(rotations[r], all + r * parts * words);
  }

private:
  /// The last few products fetch the next block's matrices.
  void step(std::span<const Rotation> rotations, Word *accumulator,
            size_t block) const {
    constexpr size_t maxPrefetchingProducts = 8;
    size_t count = rotations.size();
    size_t fetchers = std::min(count, maxPrefetchingProducts);
    for (size_t r = 0; r < count; ++r) {
      simd::Product<Word> product = productOf(rotations[r], accumulator, block);
      if (count == 1)
        fetchShare(product, aheadOf(block), 0, 1);
      else if (r + fetchers >= count)
        fetchShare(product, keyOf((block + 1) % blocks), r + fetchers - count,
                   fetchers);
      multiply(product);
      accumulator += words << product.block.partsLog;
    }
  }

  /// The helper keeps a copy of the accumulator, and reads half of the key.
  void finishWithHelp(std::span<const Rotation> lone, Word *accumulator,
                      size_t block) const {
    size_t size = words << lone[0].job->extensionLog;
    Array<Word> copy(size);
    Partners partners(size / 2);
    auto lead = [&] {
      // Even if it throws, since the helper may be waiting.
      boost::scope::scope_exit ending([&] { partners.end(); });
      for (; block < blocks; ++block) {
        if (partners.hasHelperWaiting()) {
          std::copy_n(accumulator, size, copy.begin());
          partners.startAt(block);
        }
        if (partners.areTogether())
          stepHalf(lone[0], accumulator, block, partners.halving(0, block));
        else
          step(lone, accumulator, block);
      }
    };
    auto help = [&] {
      Workspace workspace;
      BlockRotator helper(in(workspace));
      for (size_t at = partners.join().value_or(blocks);
           at < blocks && partners.areTogether(); ++at)
        helper.stepHalf(lone[0], copy.data(), at, partners.halving(1, at));
    };
    std::atomic_flag begun;
    budget.parallelFor(2,
                       [&](size_t) { begun.test_and_set() ? help() : lead(); });
  }

  void stepHalf(Rotation rotation, Word *accumulator, size_t block,
                simd::Halving halving) const {
    simd::Product<Word> product = productOf(rotation, accumulator, block);
    product.halving = halving;
    fetchShare(product, keyOf((block + 1) % blocks), halving.side, 2);
    multiply(product);
  }

  simd::Product<Word> productOf(Rotation rotation, Word *accumulator,
                                size_t block) const {
    uint32_t partsLog = rotation.job->extensionLog;
    simd::Product<Word> product{shape, keyOf(block).data(), accumulator,
                                accumulator, accumulator};
    product.shape.inputs = product.shape.outputs = shape.inputs << partsLog;
    product.block = {groupBits(key, block), partsLog,
                     &rotation.exponents[block * key.blockLength()]};
    return product;
  }

  void multiply(const simd::Product<Word> &product) const {
    transform.multiply(product, workspace.scratchFor(product.shape, keys));
  }

  std::span<const double> keyOf(size_t block) const {
    return {matrices + block * key.blockLength() * matrixSize,
            groupBits(key, block) * matrixSize};
  }

  /// A lone rotation waits for memory, and fetches only a quarter of a block
  /// ahead. That was a tenth faster than a whole block, on Zen 5.
  std::span<const double> aheadOf(size_t block) const {
    std::span own = keyOf(block);
    if (block + 1 == blocks)
      return own.subspan(own.size() / 4);
    return {own.data() + own.size() / 4, own.size()};
  }

  size_t blocks = model::groupsOf(key);
};

void rotateAlike(std::span<const Rotation> rotations,
                 const RotationContext &context) {
  if (model::hasNarrowAccumulator(context.key.rotation))
    BlockRotator<uint32_t>(context).run(rotations);
  else
    BlockRotator<uint64_t>(context).run(rotations);
}

} // namespace

void rotateInBlocks(std::span<Rotation> rotations,
                    const RotationContext &context) {
  auto extended = std::ranges::partition(
      rotations, [](Rotation r) { return r.job->extensionLog == 0; });
  if (extended.size() < rotations.size())
    rotateAlike({rotations.begin(), extended.begin()}, context);
  rotateEach(extended, context,
             [](Rotation rotation, const RotationContext &own) {
               rotateAlike({&rotation, 1}, own);
             });
}

} // namespace lutsmith::crypto
