// Arguments and results, and how their integers lie in ciphertexts.
#pragma once

#include "runtime/format/Integers.h"
#include "runtime/model/Transport.h"
#include "schema/program_generated.h"

namespace lutsmith::format {

inline constexpr uint32_t maxLanes = 1 << 28;
inline constexpr uint32_t maxRank = 32;

/// See `Limb` in program.fbs.
struct Limb {
  uint32_t shift = 0;
  uint32_t width = 0;
  uint32_t precision = 0;
  int64_t low = 0;
  /// Its bit travels as a Ggsw, and also at precision 1 for decryption to read.
  bool selector = false;

  bool operator==(const Limb &) const = default;
};

/// The part of a port that travels with an encrypted value.
struct Layout {
  std::vector<uint32_t> shape;
  schema::NumberKind kind = schema::NumberKind::Integer;
  uint32_t fractionBits = 0;
  WideInteger low{0};
  WideInteger high{0};
  std::vector<Limb> limbs;
  WideInteger offset{0};
  uint32_t wrapBits = 0;
  /// See Port in program.fbs.
  std::string encoding{}, field{};

  bool operator==(const Layout &) const = default;

  /// Whether a value holds what that port does, in whatever limbs. Those of
  /// version 1 name no field.
  bool hasTypeOf(const Layout &port) const {
    return shape == port.shape && kind == port.kind &&
           fractionBits == port.fractionBits && low == port.low &&
           high == port.high && encoding == port.encoding &&
           (field.empty() || field == port.field);
  }
  /// Throws std::invalid_argument unless the numbers stand for themselves.
  void requireNumbers() const;

  uint32_t elementCount() const;
  /// Over all limbs and elements.
  uint64_t selectorCount() const;
  uint64_t ciphertextCount() const {
    return uint64_t{elementCount()} * limbs.size();
  }
  /// How many words hold every integer of the range.
  uint32_t wordsEach() const { return std::max(low.size(), high.size()); }
  /// For messages, as in "[-8, 7]".
  std::string rangeText() const;
  /// For messages, as in "(3, 4)".
  std::string shapeText() const;
};

struct Port {
  std::string name;
  bool clear = false;
  Layout layout;
  /// One for each limb.
  std::vector<uint32_t> buffers;
  model::Compression compression;
  bool inferred = false;

  /// Of an argument: whether the client encrypts it as polynomials.
  bool isPackedArgument() const { return compression.packed; }
  /// What to add to a message about a value outside the range.
  std::string_view adviceOnRange() const;
};

/// Throws FormatError. The buffers are left for the function to check.
Port readPort(const schema::Port &stored);

/// Omits the buffers, which mean nothing outside the program.
flatbuffers::Offset<schema::Port>
writePort(flatbuffers::FlatBufferBuilder &builder, const Port &port);

/// Throws FormatError unless the limbs are the digits that `boundary` asks for.
void requireBoundaryDigits(const Layout &layout, model::Boundary boundary);

} // namespace lutsmith::format
