#include "passes/plan/Lowering.h"

namespace lutsmith::plan {

unsigned boundaryDigits(const Range &range, unsigned digitBits) {
  bool isSigned = range.low < 0;
  unsigned magnitudeBits = range.width() - isSigned;
  return std::max(1u, llvm::divideCeil(magnitudeBits, digitBits)) + isSigned;
}

namespace {

/// The client encrypts whichever fields and selectors are asked for.
class FreshArgument final : public Encoded {
public:
  FreshArgument(Builder &builder, const Site &site)
      : Encoded(builder, site.range, site.lanes), site(site) {}
  bool isSliced() const override { return true; }

private:
  Wire makeField(Field field) override {
    uint64_t base =
        field.width ? 0 : shiftRight(range.low, field.shift).lowWord();
    return builder.input({site.id, field.shift, field.width, base},
                         field.rangeIn(range), lanes, site.clear);
  }

  std::vector<SelectorDigit> makeSelectors(Field whole) override {
    auto source =
        site.clear ? SelectorSource::Bootstrapped
                   : SelectorSource(builder.profile[Setting::SelectorSource]);
    if (source == SelectorSource::Bootstrapped)
      return Encoded::makeSelectors(whole);
    if (whole.width == 1)
      return {{0,
               {builder.givenSelector({site.id, whole.shift, formOf(source)},
                                      lanes)}}};
    std::vector<SelectorDigit> bits;
    for (unsigned bit = 0; bit < whole.width; ++bit)
      bits.push_back({bit, selectors(whole.shift + bit, 1)[0].selectors});
    return bits;
  }

  const Site &site;
};

} // namespace

void appendRefreshed(Builder &builder, Digits &digits, const Wire &digit,
                     unsigned width) {
  for (unsigned shift = 0; shift < width; shift += builder.digitBits()) {
    unsigned bits = std::min(builder.digitBits(), width - shift);
    Wire piece = builder.lookup(digit, [&](int64_t x) {
      return x >> shift & Interval::ofBits(bits).high;
    });
    digits.append(piece == digit ? builder.refresh(piece) : piece, bits);
  }
}

static EncodedRef composableArgument(Builder &builder, const Site &site) {
  unsigned width = builder.netlist.boundaryBits;
  bool isSigned = site.range.low < 0;
  Digits digits;
  auto next = [&] {
    Field field{digits.topShift(), width};
    return builder.input({site.id, field.shift, width, 0},
                         field.rangeIn(site.range), site.lanes, false);
  };
  bool refreshes = builder.isCautious();
  for (unsigned i = isSigned; i < boundaryDigits(site.range, width); ++i)
    if (refreshes)
      appendRefreshed(builder, digits, next(), width);
    else
      digits.append(next(), width);
  if (isSigned)
    digits.top = builder.lookup(
        next(), [&](int64_t fill) { return -(fill >> (width - 1)); });
  return fromDigits(builder, std::move(digits), site.range, site.lanes);
}

/// Valid digits can still spell a number outside the type, as 15 for [0, 9].
static EncodedRef heldToType(Builder &builder, Digits digits,
                             const Site &site) {
  unsigned shift = digits.topShift();
  Range spelled{shiftLeft(digits.base + digits.top.range.low, shift),
                shiftLeft(digits.base + digits.top.range.high + 1, shift) - 1};
  EncodedRef value =
      fromDigits(builder, std::move(digits), spelled, site.lanes);
  return site.range.contains(spelled) ? value : clamp(value, site.range);
}

static EncodedRef validatedFreshArgument(Builder &builder, const Site &site) {
  FreshArgument given(builder, site);
  Digits digits = given.digits();
  for (Digit &digit : digits.low)
    digit.wire = builder.validate(digit.wire, std::identity());
  digits.top = builder.validate(digits.top, std::identity());
  return heldToType(builder, std::move(digits), site);
}

/// Any value may be forged, even one that claims to be an earlier result.
static EncodedRef validatedComposableArgument(Builder &builder,
                                              const Site &site) {
  unsigned width = builder.netlist.boundaryBits;
  bool isSigned = site.range.low < 0;
  unsigned magnitudeBits = site.range.width() - isSigned;
  Digits digits;
  for (unsigned i = 0; i < boundaryDigits(site.range, width); ++i) {
    bool isSign = isSigned && i + 1 == boundaryDigits(site.range, width);
    unsigned bits = std::min(width, magnitudeBits - digits.topShift());
    // Only a negative number has ones above its magnitude.
    Wire given = builder.input({site.id, i * width, width, 0},
                               Interval::ofBits(isSigned ? width : bits),
                               site.lanes, false);
    if (isSign)
      digits.top = builder.validate(
          given, [&](int64_t fill) { return -(fill >> (width - 1)); });
    else if (bits)
      digits.append(builder.validate(given,
                                     [&](int64_t x) {
                                       return x & Interval::ofBits(bits).high;
                                     }),
                    bits);
  }
  return heldToType(builder, std::move(digits), site);
}

EncodedRef lowerArgument(Builder &builder, const Site &site) {
  bool isComposable = builder.netlist.boundaryBits && !site.clear;
  if (builder.netlist.validatesArguments && !site.clear && !site.isState)
    return isComposable ? validatedComposableArgument(builder, site)
                        : validatedFreshArgument(builder, site);
  return isComposable ? composableArgument(builder, site)
                      : std::make_shared<FreshArgument>(builder, site);
}

/// Pieces of a field, cut so that each can be sanitised by one rotation.
static std::vector<Digit> sanitizedPieces(Encoded &value, Field whole) {
  std::vector<Digit> pieces;
  for (Field piece :
       value.partition(whole, value.builder.profile[Setting::ResultBits]))
    pieces.push_back(
        {value.builder.sanitize(value.field(piece)), piece.shift, piece.width});
  return pieces;
}

static Wire boundaryDigit(Encoded &value, Field field, bool sanitizes) {
  if (!sanitizes)
    return value.field(field);
  Wire digit;
  for (const Digit &piece : sanitizedPieces(value, field))
    digit += piece.wire << (piece.shift - field.shift);
  return digit;
}

/// A result that is fed back must not be noisier than the argument that it
/// replaces. So it holds no noise of an argument, unless it is one.
static Wire fitForFeedback(Builder &builder, const Wire &digit) {
  bool inherits = false, isArgument = false;
  for (auto [id, weight] : digit.terms) {
    const Node &node = builder[id];
    inherits |= node.inherited > 0;
    isArgument = digit.terms.size() == 1 && std::abs(weight) == 1 &&
                 node.inherited == 1 && node.gain == 1;
  }
  unsigned precision = builder.netlist.boundaryPrecision;
  bool refreshes = builder.profile[Setting::RefreshPorts];
  if (builder.isPlain(digit))
    return builder.widen(digit, precision);
  if (builder.isCautious())
    return builder.refreshAlone(digit);
  if (refreshes || (inherits && !isArgument) ||
      builder.limit(digit) < precision) {
    // A full-domain refresh leaves the noise of two rotations.
    Wire clean = builder.refresh(digit);
    return refreshes && clean.terms.size() > 1 ? builder.refresh(clean) : clean;
  }
  return digit;
}

static Result composableResult(Encoded &value, const Range &declared,
                               bool sanitizes) {
  Builder &builder = value.builder;
  unsigned width = builder.netlist.boundaryBits;
  unsigned count = boundaryDigits(declared, width);
  Result result{{}, 0, declared.low < 0 ? count * width : 0};
  for (unsigned shift = 0; shift < count * width; shift += width) {
    Wire digit = fitForFeedback(
        builder, boundaryDigit(value, {shift, width}, sanitizes));
    result.limbs.push_back({builder.materialise(digit, value.lanes), shift,
                            builder.netlist.boundaryPrecision});
  }
  return result;
}

/// The client adds the limbs up, so carries and a final wrap are left to it.
static Result finalResult(EncodedRef value) {
  Builder &builder = value->builder;
  Result result;
  if (auto unreduced = value->unreduced())
    std::tie(value, result.wrapBits) = *unreduced;
  unsigned bits = builder.profile[Setting::ResultBits];
  CarrySave sum(value->range.low);
  if (value->isSliced() && spanBits(value->range) <= bits)
    sum.add(value->word(), 0);
  else
    sum = value->carrySave();
  sum.merge(builder, int64_t{1} << bits, bits);

  // Past this many, limbs cost more to send than to add up.
  constexpr size_t maxLimbs = 2048;
  if (sum.limbs.size() > maxLimbs)
    sum = value->digits().carrySave();

  result.offset = sum.constant;
  for (const Limb &limb : sum.limbs) {
    unsigned precision = limb.wire.range.bits();
    if (result.wrapBits)
      precision = std::min(
          precision, result.wrapBits - std::min(result.wrapBits, limb.shift));
    if (precision)
      result.limbs.push_back(
          {builder.materialise(builder.widen(limb.wire, precision),
                               value->lanes),
           limb.shift, precision});
  }
  return result;
}

/// The value's own low bits, with no carry or partial sum left to see.
static Result sanitizedResult(Encoded &value) {
  Result result{{}, 0, spanBits(value.range)};
  if (value.range.isPoint())
    result.offset = value.range.low;
  for (auto [wire, shift, width] : sanitizedPieces(value, {0, result.wrapBits}))
    if (wire.isConstant())
      result.offset += shiftLeft(wire.constant, shift);
    else
      result.limbs.push_back(
          {value.builder.materialise(value.builder.widen(wire, width),
                                     value.lanes),
           shift, width});
  return result;
}

Result lowerResult(const EncodedRef &value, const Graph::Output &output) {
  const Netlist &netlist = value->builder.netlist;
  bool sanitizes = netlist.sanitizesResults && !output.isState;
  return netlist.boundaryBits
             ? composableResult(*value, output.declared, sanitizes)
         : sanitizes ? sanitizedResult(*value)
                     : finalResult(value);
}

} // namespace lutsmith::plan
