// Noise, time and size of a blind rotation.
#include "runtime/model/Rotating.h"

#include "runtime/model/CostTerms.h"
#include "runtime/model/NoiseTerms.h"

namespace lutsmith::model {
namespace {

bool byAutomorphisms(const SmallKey &key) {
  return key.rotating == Rotating::ByAutomorphisms;
}

int64_t ggswsOf(const SmallKey &key) {
  uint32_t bits = key.groupSize();
  return key.dimension / bits * patternsOf(key, bits) +
         patternsOf(key, key.dimension % bits);
}

/// Whatever the mask: one for each key bit, one to end, and those that only
/// cross a gap wider than the window.
int64_t mostAutomorphisms(Ring ring, const SmallKey &key) {
  return key.dimension + 1 +
         ring.polynomialSize / 2 / automorphismWindow(ring, key);
}

/// Later automorphisms scatter the correlations, so it is all white.
double varianceByAutomorphisms(Ring ring, const SmallKey &key) {
  Gadget gadget = key.rotation;
  double product =
      productVariance(ring, gadget, ring.glweDimension + 1).total() +
      throughSecret(ring, roundingVariance(gadget.bits())).total();
  return key.dimension * product +
         mostAutomorphisms(ring, key) *
             automorphismVariance(ring, gadget).total();
}

/// Of the external products alone, with their matrices in the cache.
Duration chainCost(Ring ring, const SmallKey &key) {
  bool wide = byAutomorphisms(key) || !hasNarrowAccumulator(key.rotation);
  return groupsOf(key) * productCost(ring, key.rotation, columnsOf(ring), wide);
}

/// Of reading every Ggsw once, at this time for each entry.
Duration readingCost(Ring ring, const SmallKey &key, Picoseconds perEntry) {
  return rounded(ggswsOf(key) *
                 matrixSize(ring, key.rotation, columnsOf(ring)) * perEntry);
}

/// Of summing each group's Ggsws, times their monomials.
Duration combiningCost(Ring ring, const SmallKey &key) {
  int64_t bytes = 8 * patternsOf(key, key.groupSize()) *
                  matrixSize(ring, key.rotation, columnsOf(ring));
  // Ever more of a group is read from the third-level cache, then from memory.
  constexpr std::pair<int64_t, int64_t> perEntryUpToBytes[] = {
      {62, 512 << 10}, {85, 1 << 20}, {105, 4 << 20}, {135, 8 << 20}};
  for (auto [perEntry, mostBytes] : perEntryUpToBytes)
    if (bytes <= mostBytes)
      return readingCost(ring, key, Picoseconds(perEntry));
  return readingCost(ring, key, perEntryFromMemory);
}

/// Each bit of a block multiplies its matrix by its monomial.
Duration blocksCost(Ring ring, const SmallKey &key) {
  constexpr Picoseconds fromL2{107}, fromL3{135};
  constexpr int64_t l2Bytes = 640 << 10;
  int64_t rows = key.rotation.levels * columnsOf(ring);
  int64_t entries = matrixSize(ring, key.rotation, columnsOf(ring));
  bool fitsL2 = 8 * key.blockLength() * entries <= l2Bytes;
  Picoseconds bit = entries * (fitsL2 ? fromL2 : fromL3);
  return rounded(
      key.dimension * bit +
      groupsOf(key) *
          transformsTime(ring, rows, !hasNarrowAccumulator(key.rotation)));
}

Duration arithmeticCost(Ring ring, const SmallKey &key) {
  if (key.blockLength() > 1)
    return blocksCost(ring, key);
  Duration chain = chainCost(ring, key);
  if (byAutomorphisms(key))
    return chain +
           mostAutomorphisms(ring, key) * automorphismCost(ring, key.rotation);
  return key.unfolding() == 1 ? chain : chain + combiningCost(ring, key);
}

} // namespace

double modulusSwitchVariance(const SmallKey &key, uint32_t resolutionLog) {
  // Each rounding meets a key bit, less its mean.
  double mean = 1.0 / key.bitsPerOne();
  // Odd exponents are two steps apart.
  return key.dimension * mean * (1 - mean) *
         roundingVariance(resolutionLog - byAutomorphisms(key));
}

bool hasNarrowAccumulator(Gadget rotation) {
  return rotation.bits() <= 32 && rotation.baseLog >= 8;
}

PolynomialVariance rotationVariance(Ring ring, const SmallKey &key) {
  if (byAutomorphisms(key))
    return {varianceByAutomorphisms(ring, key), 0};
  Gadget gadget = key.rotation;
  // A group multiplies by X^e - 1 after the decomposition, not before it.
  double gain = key.groupSize() == 1 ? 1 : 2;
  // Only a group with a one among its bits passes the rounding on.
  double passed = gain * (1 - 1.0 / (1 + patternsOf(key, key.groupSize())));
  double rounding = passed * roundingVariance(gadget.bits());
  if (hasNarrowAccumulator(gadget)) {
    // Every product is rounded to 32 bits. Rounding those words again meets
    // ties, or is exact.
    double word = roundingVariance(32);
    rounding = word + (gadget.bits() == 32 ? 0 : rounding + 2 * passed * word);
  }
  PolynomialVariance product =
      productVariance(ring, gadget, ring.glweDimension + 1);
  PolynomialVariance ofRounding = throughSecret(ring, groupsOf(key) * rounding);
  double products = gain * ggswsOf(key);
  // A group's sum is rounded too. Fitted to the least accurate kernels.
  constexpr double perKeyBit = 0.1;
  double summing = key.groupSize() == 1 ? 1 : 1 + perKeyBit * key.groupSize();
  return {products * product.white + ofRounding.white,
          summing * products * product.coloured + ofRounding.coloured};
}

Cost rotationCost(Ring ring, const SmallKey &key, uint32_t extensionLog) {
  int64_t extension = int64_t{1} << extensionLog;
  Duration arithmetic = arithmeticCost(ring, key) * extension;
  // Sorting single bits leaves 2/3 + 1/(3η²) of the η products for each.
  if (key.groupSize() == 1)
    arithmetic = arithmetic * (2 * extension * extension + 1) /
                 (3 * extension * extension);
  // Several parts take more products, and outgrow the first-level cache.
  else
    arithmetic = arithmetic * (8 + std::min(extensionLog, 2u)) / 8;
  // The key streams in behind the arithmetic, and slows it somewhat.
  constexpr Picoseconds perStreamedEntry{400};
  Duration streaming = readingCost(ring, key, perStreamedEntry);
  Duration stalls = std::max(streaming - arithmetic, streaming * 3 / 10);
  bool alone = extensionLog > 0 || byAutomorphisms(key);
  return alone ? Cost{arithmetic + stalls, 0ns} : Cost{arithmetic, stalls};
}

Duration spreadRotationCost(Ring ring, const SmallKey &key, uint32_t threads) {
  Cost cost = rotationCost(ring, key, 0);
  Duration alone = cost.perItem + cost.perPass;
  if (key.groupSize() == 1 || threads == 1)
    return alone;
  // A block's product is split in two at most.
  if (key.blockLength() > 1)
    threads = 2;
  // Memory limits it. Fitted to two threads, and assumed to level off for more.
  constexpr uint32_t serialPercent = 56, parallelPercent = 44;
  Duration spread = alone * (serialPercent + parallelPercent / threads) / 100;
  return std::min(alone, std::max(spread, chainCost(ring, key) * 5 / 4));
}

Duration sharedRotationCost(Ring ring, const SmallKey &key) {
  return key.unfolding() > 1 ? chainCost(ring, key)
                             : rotationCost(ring, key, 0).perItem;
}

ByteCount rotationKeyBytes(Ring ring, const SmallKey &key) {
  uint64_t rows = ggswsOf(key) * columnsOf(ring);
  if (byAutomorphisms(key))
    rows += automorphismKeys(ring, key) * ring.glweDimension;
  return ByteCount::ofWords(rows * key.rotation.levels * ring.polynomialSize);
}

} // namespace lutsmith::model
