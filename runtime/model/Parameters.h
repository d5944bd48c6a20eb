// The numbers that define a key set. Variances everywhere are in turns of the
// torus, squared; keys are binary, and uniform unless they rotate in blocks.
#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace lutsmith::model {

/// A decomposition into `levels` balanced digits of `baseLog` bits.
struct Gadget {
  uint32_t baseLog = 0;
  uint32_t levels = 0;

  uint32_t bits() const { return baseLog * levels; }
  auto operator<=>(const Gadget &) const = default;
};

/// GLWE ciphertexts of k + 1 polynomials modulo X^N + 1.
struct Ring {
  uint32_t glweDimension = 0;
  uint32_t polynomialSize = 0;
  /// log2 of its noise's standard deviation; 0 follows the security curve.
  double log2Noise = 0;

  /// The dimension of the LWE ciphertexts that programs compute on.
  uint32_t lweDimension() const { return glweDimension * polynomialSize; }
  auto operator<=>(const Ring &) const = default;
};

/// How a key switch holds its key.
enum class Switching : uint8_t {
  /// As LWE ciphertexts.
  Expanded,
  /// The same key, whose masks are drawn from their seed at every use.
  Seeded,
  /// As ciphertexts of a small ring, whose size divides the dimension.
  InRing,
};

/// How a blind rotation takes the bits of its key.
enum class Rotating : uint8_t {
  /// A CMux for each.
  Singly,
  /// Unfolded: one external product for a group of them.
  InPairs,
  InTriples,
  InQuadruples,
  /// A product by X^s for each, between automorphisms. Every exponent is odd,
  /// so tables cannot be interleaved.
  ByAutomorphisms,
  /// One external product for a block of them. The key is drawn so that a block
  /// has at most one 1, and it needs more noise to be as secure.
  InBlocksOf2,
  InBlocksOf3,
  InBlocksOf4,
  /// The same key, which a server with AVX-512 holds in fewer bits. It is then
  /// a little noisier, and faster wherever rotations wait for memory.
  InCompactBlocksOf4,
};
inline constexpr size_t rotatingCount =
    size_t(Rotating::InCompactBlocksOf4) + 1;

/// 1 for a key that is not unfolded.
inline uint32_t unfoldingOf(Rotating way) {
  return way < Rotating::ByAutomorphisms ? uint32_t(way) + 1 : 1;
}
/// 1 for a uniform key.
inline uint32_t blockLengthOf(Rotating way) {
  return way < Rotating::InBlocksOf2
             ? 1
             : std::min(uint32_t(way) - uint32_t(Rotating::InBlocksOf2) + 2,
                        4u);
}
/// Whether several accumulators can emulate a larger ring.
inline bool canExtend(Rotating way) {
  return way == Rotating::Singly || blockLengthOf(way) > 1;
}

/// A short LWE key, with the key switch into it and the bootstrap out of it.
struct SmallKey {
  uint32_t dimension = 0;
  Gadget keySwitch;
  Gadget rotation;
  /// log2 of its noise's standard deviation; 0 follows the security curve.
  double log2Noise = 0;
  Switching switching = Switching::Expanded;
  Rotating rotating = Rotating::Singly;

  uint32_t unfolding() const { return unfoldingOf(rotating); }
  uint32_t blockLength() const { return blockLengthOf(rotating); }
  bool isCompact() const { return rotating == Rotating::InCompactBlocksOf4; }
  /// How many key bits one external product takes.
  uint32_t groupSize() const { return unfolding() * blockLength(); }
  /// The mean of a key bit is 1 over this.
  uint32_t bitsPerOne() const { return blockLength() + 1; }
  auto operator<=>(const SmallKey &) const = default;
};

/// How selectors (GGSW encryptions of bits) are made.
struct Selectors {
  Gadget gadget;
  /// Of the key that tensor products need, and selectors made by the trace. A
  /// key that is absent has no levels.
  Gadget schemeSwitch;
  /// Of the private functional key switch, which makes them in the classic way.
  Gadget privateSwitch = {};
  /// Whether the levels of a selector go through one trace together, which is
  /// about twice as fast and a few times noisier.
  bool sharedTrace = false;
  /// How many selectors of an argument the client puts in one polynomial, as a
  /// coefficient for each level. With 0, it sends each whole.
  uint32_t packed = 0;

  /// One rotation gives all levels of a selector, interleaved.
  uint32_t interleaveLog() const { return std::bit_width(gadget.levels - 1); }
  /// log2 of how many ciphertexts go through one trace.
  uint32_t tracedTogetherLog() const {
    return sharedTrace ? interleaveLog() : 0;
  }
  /// log2 of how many coefficients such a polynomial has room for.
  uint32_t packedLog() const {
    return std::bit_width(packed * gadget.levels - 1);
  }
  auto operator<=>(const Selectors &) const = default;
};

/// The one format of a composable program's arguments and results.
struct Boundary {
  uint32_t digitBits = 0;
  /// A digit d has the phase d / 2^precision.
  uint32_t precision = 0;
  /// No digit's noise exceeds this.
  double variance = 0;

  /// The least at which one bootstrap can refresh a digit.
  uint32_t paddedPrecision() const { return digitBits + 1; }
  auto operator<=>(const Boundary &) const = default;
};

struct Parameters {
  Ring ring;
  std::vector<SmallKey> smallKeys;
  /// Of the automorphism keys, which packing and lifting need.
  std::optional<Gadget> trace;
  std::optional<Selectors> selectors;
  std::optional<Boundary> boundary;
  /// Whether arguments may be encrypted under a public key, which is noisier.
  bool publicKey = false;

  bool switchesScheme() const {
    return selectors && selectors->schemeSwitch != Gadget{};
  }
  bool switchesPrivately() const {
    return selectors && selectors->privateSwitch != Gadget{};
  }
  /// Whether the server has the keys to make selectors. The private key switch
  /// makes them if it is there.
  bool liftsSelectors() const {
    return switchesScheme() || switchesPrivately();
  }
  bool operator==(const Parameters &) const = default;
};

inline constexpr uint32_t minPolynomialSize = 256;
inline constexpr uint32_t maxPolynomialSize = 65536;
inline constexpr uint32_t maxGlweDimension = 8;
inline constexpr uint32_t maxExtensionLog = 6;
inline constexpr uint32_t maxSmallKeys = 3;
inline constexpr uint32_t minSmallDimension = 16;
inline constexpr uint32_t maxSmallDimension = 4096;
/// Digits are 32-bit words. A gadget's bits() may reach the modulus.
inline constexpr uint32_t maxBaseLog = 30;
/// Of a ring's LWE dimension, for tensor products.
inline constexpr uint32_t maxTensorDimension = 4096;
/// A tensor product reads its operands as real numbers, with this many bits
/// for whole turns.
inline constexpr uint32_t tensorTurnBits = 8;
/// It cuts those of one operand into these digits.
inline constexpr Gadget tensorGadget{14, 4};
/// Small keys and their ciphertexts live modulo 2^32, all else modulo 2^64.
inline constexpr uint32_t smallModulusLog = 32;
inline constexpr uint32_t modulusLog = 64;

/// The M of X^M + 1 for Switching::InRing. It is part of the format of keys.
inline constexpr uint32_t smallRingSize = 16;

/// A small key's dimension must be a multiple of this.
inline uint32_t dimensionStep(Switching switching) {
  return switching == Switching::InRing ? smallRingSize : 1;
}

/// Throws std::invalid_argument, naming the cause, unless the runtime supports
/// these parameters and the curve covers each key whose noise is left to it.
void checkParameters(const Parameters &parameters);

} // namespace lutsmith::model
