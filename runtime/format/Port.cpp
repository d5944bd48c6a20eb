#include "runtime/format/Port.h"

#include "runtime/format/Verify.h"

#include <algorithm>
#include <numeric>

namespace lutsmith::format {
namespace {

constexpr uint32_t maxLimbs = 8192;
/// Of any shift or count of bits in a port.
constexpr uint32_t maxBits = 2 * 64 * maxIntegerWords;

std::vector<uint32_t> readShape(std::span<const uint32_t> shape) {
  require(shape.size() <= maxRank, "the shape has ", shape.size(),
          " dimensions; the limit is ", maxRank);
  uint64_t elements = 1;
  for (uint32_t extent : shape) {
    elements *= extent;
    require(elements >= 1 && elements <= maxLanes,
            "the shape must have from 1 to ", maxLanes, " elements");
  }
  return {shape.begin(), shape.end()};
}

Limb readLimb(const schema::Limb &limb) {
  bool selector = limb.precision() == 0 && limb.width() == 1;
  uint32_t precision = selector ? 1 : limb.precision();
  require(precision >= 1 && precision <= 64, "a limb has precision ", precision,
          "; it must be 1 to 64");
  require(limb.width() <= maxBits && limb.shift() <= maxBits, "a limb has ",
          limb.width(), " bits at shift ", limb.shift(),
          "; the limit of both is ", maxBits);
  return {limb.shift(), limb.width(), precision, limb.low(), selector};
}

} // namespace

uint32_t Layout::elementCount() const {
  return std::reduce(shape.begin(), shape.end(), 1u, std::multiplies());
}

uint64_t Layout::selectorCount() const {
  return std::ranges::count(limbs, true, &Limb::selector) * elementCount();
}

void Layout::requireNumbers() const {
  if (!encoding.empty())
    fail<std::invalid_argument>(
        "this value holds ", encoding,
        ", so it decrypts only with all the other results of its call: choose "
        "the function that returned it, in a client of the same program");
}

std::string Layout::rangeText() const {
  return "[" + decimal(low) + ", " + decimal(high) + "]";
}

std::string Layout::shapeText() const {
  std::ostringstream text;
  text << "(";
  for (size_t i = 0; i < shape.size(); ++i)
    text << (i ? ", " : "") << shape[i];
  text << (shape.size() == 1 ? ",)" : ")");
  return text.str();
}

std::string_view Port::adviceOnRange() const {
  return inferred
             ? "; the inputset chose that type, so compile again with such "
               "a value among its samples, or give the argument a type"
             : "";
}

Port readPort(const schema::Port &stored) {
  Port port{stored.name()->str(),
            stored.clear(),
            {},
            {},
            {stored.compressed_bits(), stored.packed()},
            stored.inferred()};
  require(port.compression.bits <= model::modulusLog, "it is compressed to ",
          port.compression.bits, " bits, of 64");
  Layout &layout = port.layout;
  layout.shape = readShape(itemsOf(stored.shape()));
  layout.kind = stored.kind();
  require(layout.kind <= schema::NumberKind::MAX,
          "the kind of number is unknown");
  layout.fractionBits = stored.fraction_bits();
  layout.wrapBits = stored.wrap_bits();
  require(layout.fractionBits <= maxBits && layout.wrapBits <= maxBits,
          "the fraction or the wrap has more than ", maxBits, " bits");
  layout.low = parseDecimal(stored.low()->str());
  layout.high = parseDecimal(stored.high()->str());
  require(!isLess(layout.high, layout.low), "the range is empty");
  if (stored.offset() && stored.offset()->size() > 0)
    layout.offset = parseDecimal(stored.offset()->str());
  layout.encoding = flatbuffers::GetString(stored.encoding());
  layout.field = flatbuffers::GetString(stored.field());
  require(stored.limbs()->size() <= maxLimbs, "there are ",
          stored.limbs()->size(), " limbs; the limit is ", maxLimbs);
  for (const schema::Limb &limb : structsOf(stored.limbs())) {
    layout.limbs.push_back(readLimb(limb));
    port.buffers.push_back(limb.buffer());
  }
  return port;
}

flatbuffers::Offset<schema::Port>
writePort(flatbuffers::FlatBufferBuilder &builder, const Port &port) {
  const Layout &layout = port.layout;
  std::vector<schema::Limb> limbs;
  for (const Limb &limb : layout.limbs)
    limbs.emplace_back(0, limb.shift, limb.width,
                       limb.selector ? 0 : limb.precision, limb.low);
  auto unlessEmpty = [](const std::string &text) {
    return text.empty() ? nullptr : text.c_str();
  };
  return schema::CreatePortDirect(
      builder, port.name.c_str(), &layout.shape, layout.kind,
      layout.fractionBits, decimal(layout.low).c_str(),
      decimal(layout.high).c_str(), port.clear, &limbs,
      decimal(layout.offset).c_str(), layout.wrapBits, port.compression.bits,
      port.compression.packed, port.inferred, unlessEmpty(layout.encoding),
      unlessEmpty(layout.field));
}

void requireBoundaryDigits(const Layout &layout, model::Boundary boundary) {
  uint32_t bits =
      std::max(magnitudeBits(layout.low), magnitudeBits(layout.high));
  size_t digits = (bits + boundary.digitBits - 1) / boundary.digitBits +
                  isNegative(layout.low);
  require(layout.limbs.size() >= digits, "a composable value in ",
          layout.rangeText(), " needs ", digits, " digits, and has ",
          layout.limbs.size());
  require(layout.offset == WideInteger{0}, "a composable value has an offset");
  for (size_t i = 0; i < layout.limbs.size(); ++i)
    require(layout.limbs[i].shift == i * boundary.digitBits &&
                layout.limbs[i].precision == boundary.precision,
            "limb ", i, " is not a digit in the boundary's format");
}

} // namespace lutsmith::format
