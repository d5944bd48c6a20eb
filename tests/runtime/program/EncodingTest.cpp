#include "tests/runtime/program/Builder.h"

namespace lutsmith::test {
namespace {

const std::string twoTo255 = "578960446186580977117854925043439539266349923328"
                             "20282019728792003956564819968";

format::Port portOf(const std::string &low, const std::string &high,
                    std::vector<format::Limb> limbs) {
  format::Port port{"x", false, {}, {}, {}};
  port.layout.low = parseDecimal(low);
  port.layout.high = parseDecimal(high);
  port.layout.limbs = std::move(limbs);
  return port;
}

WideIntegers scalar(const std::string &text) {
  WideInteger value = parseDecimal(text);
  return {static_cast<uint32_t>(value.size()), value};
}

std::vector<uint64_t> encode(const format::Port &port,
                             const std::string &text) {
  return encodeArgument(port, scalar(text));
}

TEST(WideIntegers, ParseIntoTheFewestWords) {
  EXPECT_EQ(parseDecimal("-9223372036854775808"), WideInteger{1ull << 63});
  EXPECT_EQ(parseDecimal("9223372036854775808"), (WideInteger{1ull << 63, 0}));
  EXPECT_EQ(parseDecimal("-" + twoTo255), (WideInteger{0, 0, 0, 1ull << 63}));
  EXPECT_EQ(decimal(WideInteger{0, 0, 0, 1ull << 63, 0}), twoTo255);
  for (std::string text : {"", "-", "1e3", "0x10", " 1"})
    EXPECT_THAT([&] { parseDecimal(text); },
                refusedWith<FormatError>("not a decimal"));
  for (size_t digits : {330, 100000})
    EXPECT_THAT([&] { parseDecimal(std::string(digits, '9')); },
                refusedWith<FormatError>("too wide"));
}

TEST(Encoding, CutsDigitsAndKeepsTheSignOfTheTop) {
  format::Port port = portOf("-128", "127", {{0, 3, 5}, {3, 3, 5}, {6, 0, 5}});
  EXPECT_EQ(encode(port, "-75"), phasesOf({5, 6, -2}, 5));
}

TEST(Encoding, RestoresWideNumbersFromDigitsThatStraddleWords) {
  std::vector<format::Limb> limbs;
  for (uint32_t shift = 0; shift < 257; shift += 3)
    limbs.push_back({shift, 3, 4});
  format::Port port = portOf("-" + twoTo255, twoTo255, limbs);
  port.layout.wrapBits = 257;
  for (std::string text :
       {"-" + twoTo255, twoTo255, std::string("-1"), std::string("0"),
        "-" + twoTo255.substr(3), twoTo255.substr(0, 20)}) {
    std::vector phases = encode(port, text);
    EXPECT_EQ(decimal(decodeArgument(port.layout, phases)[0]), text);
    EXPECT_EQ(decimal(decodeResult(port.layout, phases)[0]), text);
  }
}

TEST(Encoding, AddsCarriesNegativeLimbsAndTheOffsetOfAResult) {
  format::Port port =
      portOf("-1000", twoTo255, {{0, 0, 4, -8}, {2, 0, 4, 3}, {63, 0, 4, -1}});
  port.layout.offset = parseDecimal("-100");
  std::vector phases = phasesOf({-5, 18, 2}, 4);
  phases[0] -= phaseOf(1, 6);
  phases[1] += phaseOf(1, 6);
  // 2^64 - 100 - 5 + 4 * 18
  EXPECT_EQ(decimal(decodeResult(port.layout, phases)[0]),
            "18446744073709551583");
}

TEST(Encoding, RestoresAnArgumentFromLimbsThatOverlap) {
  format::Port port = portOf("3", "18", {{1, 1, 1}, {0, 0, 3}, {2, 2, 4}});
  for (std::string text : {"3", "15", "16", "18"})
    EXPECT_EQ(decimal(decodeArgument(port.layout, encode(port, text))[0]),
              text);
  port.layout.limbs.pop_back();
  EXPECT_THAT([&] { decodeArgument(port.layout, encode(port, "3")); },
              refusedWith<std::invalid_argument>("only the bits"));
}

TEST(Encoding, NamesANumberOutsideItsType) {
  format::Port port = portOf("-4", "11", {{0, 0, 5}});
  for (std::string text : {std::string("-5"), std::string("12"), twoTo255})
    EXPECT_THAT(
        [&] { encode(port, text); },
        refusedWith<std::invalid_argument>("argument 'x' is " + text +
                                           ", outside its range [-4, 11]"));
  port.layout.shape = {2};
  EXPECT_THAT([&] { encodeArgument(port, integersOf({0, 12})); },
              refusedWith<std::invalid_argument>("element 1 of argument 'x'"));
  EXPECT_THAT([&] { encode(port, "0"); },
              refusedWith<std::invalid_argument>("takes 2 numbers, not 1"));
}

} // namespace
} // namespace lutsmith::test
