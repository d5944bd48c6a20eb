#include "runtime/hosts/common/Reading.h"

#include "runtime/hosts/common/Printing.h"
#include "runtime/platform/Errors.h"

#include <fast_float/fast_float.h>

#include <cmath>

namespace lutsmith::text {
namespace {

/// In digits. So many fit in maxIntegerWords.
constexpr size_t longestInteger = 300;

/// Without a plus sign, which the parsers do not take.
std::string_view withoutPlus(std::string_view text) {
  return text.substr(text.starts_with('+') && !text.starts_with("+-"));
}

/// The digits of text such as -12 or 12.00.
std::optional<std::string_view> wholeDigits(std::string_view text) {
  std::string_view whole = text.substr(0, text.find('.'));
  size_t sign = whole.starts_with('-');
  if (whole.size() == sign || whole.size() > longestInteger ||
      whole.find_first_not_of("0123456789", sign) != whole.npos ||
      text.find_first_not_of('0', whole.size() + 1) != text.npos)
    return std::nullopt;
  return whole;
}

} // namespace

std::optional<double> parseReal(std::string_view text) {
  text = withoutPlus(text);
  double value = 0;
  const char *last = text.data() + text.size();
  auto [end, error] = fast_float::from_chars(text.data(), last, value);
  if (error == std::errc::invalid_argument || end != last)
    return std::nullopt;
  // What overflows or underflows is a number still, and is refused as this.
  return error == std::errc() ? value : NAN;
}

void Numbers::addScaled(IntegerView value, uint32_t shift,
                        std::optional<double> real) {
  WideInteger scaled(value.size() + shift / 64 + 1);
  addShifted(scaled, value, shift);
  if (isLess(scaled, layout.low) || isLess(layout.high, scaled))
    fail<std::invalid_argument>(real ? printReal(*real) : decimal(value),
                                " is outside the range ", printRange(layout),
                                adviceOnRange);
  for (uint32_t i = 0; i < integers.wordsEach; ++i)
    integers.data.push_back(wordAt(scaled, i));
}

void Numbers::addInteger(IntegerView value) {
  addScaled(value, layout.fractionBits, std::nullopt);
}

void Numbers::addBlank() {
  WideInteger zero{0};
  addScaled(isLess(zero, layout.low)    ? layout.low
            : isLess(layout.high, zero) ? layout.high
                                        : zero,
            0, std::nullopt);
}

void Numbers::addReal(double value) {
  double scaled = std::nearbyint(std::ldexp(value, layout.fractionBits));
  if (!std::isfinite(scaled))
    fail<std::invalid_argument>(value, " is not a number in the range ",
                                printRange(layout));
  if (layout.kind != schema::NumberKind::Fixed && scaled != value)
    fail<std::invalid_argument>(printReal(value), " is not a whole number");
  int shift = std::abs(scaled) < 0x1p62 ? 0 : std::ilogb(scaled) - 61;
  uint64_t top = static_cast<int64_t>(std::ldexp(scaled, -shift));
  addScaled({&top, 1}, shift, value);
}

void Numbers::addText(std::string_view text) {
  if (auto digits = wholeDigits(withoutPlus(text)))
    return addInteger(parseDecimal(std::string(*digits)));
  std::optional<double> real = parseReal(text);
  if (!real || !std::isfinite(*real))
    fail<std::invalid_argument>("'", text.substr(0, 40),
                                "' is not a number; write digits and at most a "
                                "decimal point, as in 1234 or -0.5");
  if (layout.kind != schema::NumberKind::Fixed && std::abs(*real) >= 0x1p53)
    fail<std::invalid_argument>(
        text, " would be rounded; write all the digits of a wide integer");
  addReal(*real);
}

} // namespace lutsmith::text
