// Noise, time and size of a blind rotation.
#include "runtime/model/Rotating.h"

#include "runtime/model/CostTerms.h"
#include "runtime/model/NoiseTerms.h"

#include <numbers>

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

/// A group multiplies by X^e - 1 after the decomposition, not before it.
double monomialGain(const SmallKey &key) {
  return key.groupSize() == 1 ? 1 : 2;
}

/// What the gadget adds to each coefficient at each group of bits.
double roundingOfStep(const SmallKey &key) {
  Gadget gadget = key.rotation;
  // A block rounds the accumulator itself.
  if (key.blockLength() > 1)
    return roundingVariance(gadget.bits());
  // Only a group with a one among its bits passes the rounding on.
  double passed =
      monomialGain(key) * (1 - 1.0 / (1 + patternsOf(key, key.groupSize())));
  double rounding = passed * roundingVariance(gadget.bits());
  if (!hasNarrowAccumulator(gadget))
    return rounding;
  // Every product is rounded to 32 bits. Rounding those words again meets
  // ties, or is exact.
  double word = roundingVariance(32);
  return word + (gadget.bits() == 32 ? 0 : rounding + 2 * passed * word);
}

/// What rounding one Ggsw's spectra adds to a product. The bits span the
/// largest of a block's m Gaussian values, whose square is on average less than
/// 2 ln m times their variance.
PolynomialVariance compactingVariance(Ring ring, const SmallKey &key) {
  if (!key.isCompact())
    return {};
  Gadget gadget = key.rotation;
  // No less than the logarithm, and much quicker.
  double logarithm =
      std::numbers::ln2 *
      std::bit_width<uint64_t>(
          key.blockLength() * matrixSize(ring, gadget, columnsOf(ring)) - 1);
  double squaredSpan = 8 * logarithm * roundingVariance(0);
  double gain = squaredSpan * digitMeanSquare(gadget) * gadget.levels *
                columnsOf(ring) * ring.polynomialSize;
  return {
      gain * roundingVariance(bodyWidth(key)),
      throughSecret(ring, gain * roundingVariance(maskWidth(key))).coloured};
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
  constexpr Picoseconds perEntry{82}, perCompactEntry{90};
  // The accumulator is never turned into words.
  Picoseconds transforms =
      (key.rotation.levels + 1) * columnsOf(ring) * transformTime(ring) * 4 / 5;
  return readingCost(ring, key, key.isCompact() ? perCompactEntry : perEntry) +
         rounded(groupsOf(key) * transforms);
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
  PolynomialVariance product =
      productVariance(ring, gadget, ring.glweDimension + 1);
  PolynomialVariance ofRounding =
      throughSecret(ring, groupsOf(key) * roundingOfStep(key));
  double products = monomialGain(key) * ggswsOf(key);
  // A group's sum is rounded too. Fitted to the least accurate kernels.
  constexpr double perKeyBit = 0.1;
  double summing = key.groupSize() == 1 ? 1 : 1 + perKeyBit * key.groupSize();
  PolynomialVariance ofCompacting = compactingVariance(ring, key);
  return {products * (product.white + ofCompacting.white) + ofRounding.white,
          products * (summing * product.coloured + ofCompacting.coloured) +
              ofRounding.coloured};
}

Cost rotationCost(Ring ring, const SmallKey &key, uint32_t extensionLog) {
  int64_t extension = int64_t{1} << extensionLog;
  Duration arithmetic = arithmeticCost(ring, key) * extension;
  // Sorting single bits leaves 2/3 + 1/(3η²) of the η products for each.
  if (key.groupSize() == 1)
    arithmetic = arithmetic * (2 * extension * extension + 1) /
                 (3 * extension * extension);
  // Each part has weights of its own for every row.
  else if (extensionLog > 0)
    arithmetic = arithmetic * 5 / 4;
  // The key streams in behind the arithmetic, and slows it somewhat.
  constexpr Picoseconds perStreamedEntry{400};
  int64_t widths = ring.glweDimension * maskWidth(key) + bodyWidth(key);
  Duration streaming = readingCost(ring, key, perStreamedEntry) * widths /
                       (64 * columnsOf(ring));
  Duration least = streaming * 3 / 10;
  Duration stalls = std::max(streaming - arithmetic, least);
  if (extensionLog > 0 || byAutomorphisms(key))
    return {arithmetic + stalls};
  // Two rotations in blocks have arithmetic enough to hide their key.
  if (key.blockLength() > 1)
    return {arithmetic, least, stalls - least};
  return {arithmetic, stalls};
}

Duration spreadRotationCost(Ring ring, const SmallKey &key, uint32_t threads) {
  Cost cost = rotationCost(ring, key, 0);
  Duration alone = cost.ofChunk(1);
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
