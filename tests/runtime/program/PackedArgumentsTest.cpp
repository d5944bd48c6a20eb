// Arguments that the client encrypts as polynomials.
#include "tests/runtime/program/Builder.h"

#include <numeric>

namespace lutsmith::test {
namespace {

class PackedArguments : public testing::Test {
protected:
  static constexpr uint32_t lanes = 3000, precision = 16;

  /// The sum of all lanes, and three times the last less the first.
  PackedArguments() {
    uint32_t argument = b.argument(lanes, 0, 3, precision);
    port().packed = true;
    auto &map = b.add<schema::MapT>();
    map.packed = true;
    map.operands = {argument};
    map.columns.resize(lanes);
    std::iota(map.columns.begin(), map.columns.end(), 0);
    map.weights.assign(lanes, 1);
    map.columns.insert(map.columns.end(), {lanes - 1, 0});
    map.weights.insert(map.weights.end(), {3, -1});
    map.row_starts = {0, lanes, lanes + 2};
    b.result(map.result = b.buffer(Kind::Lwe, 2), precision);
  }

  schema::PortT &port() { return *b.function().arguments[0]; }

  Builder b{linearParameters()};
};

TEST_F(PackedArguments, AreSummedByProductsOfPolynomials) {
  expectResults(b, {counting(lanes, 4)}, {{lanes / 4 * 6, 9}});
}

TEST_F(PackedArguments, AreReadByNothingButPackedMaps) {
  b.combine({0}, {1});
  EXPECT_THAT([&] { b.program(); },
              refusedWith<FormatError>("cannot be packed"));
}

TEST_F(PackedArguments, AreAllThatPackedMapsRead) {
  port().packed = false;
  EXPECT_THAT([&] { b.program(); },
              refusedWith<FormatError>("not a limb of a packed argument"));
}

TEST_F(PackedArguments, AreNeverClear) {
  port().clear = true;
  EXPECT_THAT([&] { b.program(); }, refusedWith<FormatError>("can be packed"));
}

} // namespace
} // namespace lutsmith::test
