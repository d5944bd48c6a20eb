// No order of the bits keeps a diagram of a whole product small. So the factors
// are cut into blocks, each pair of blocks reads a table of products, and the
// partial products wait in their columns. Larger blocks take more CMuxes, and
// smaller ones more carries; Setting::ProductBits chooses.
#include "passes/strategies/machines/Automaton.h"
#include "passes/strategies/tables/PackedTable.h"

namespace lutsmith::plan {
namespace {

/// Neighbouring digits of a factor.
struct Block {
  Address address;
  unsigned shift = 0;
  bool isSigned = false;

  unsigned bits() const { return address.selectors.size(); }
  int64_t valueOf(uint64_t x) const {
    return isSigned ? llvm::SignExtend64(x, bits()) : x;
  }
  Interval range() const {
    int64_t half = int64_t{1} << (bits() - 1);
    return isSigned ? Interval{-half, half - 1} : Interval::ofBits(bits());
  }
};

std::vector<Block> blocksOf(Encoded &factor, unsigned blockBits) {
  std::vector<Block> blocks;
  for (const SelectorDigit &digit : binarySelectors(factor)) {
    if (blocks.empty() ||
        blocks.back().bits() + digit.selectors.size() > blockBits)
      blocks.push_back({{}, digit.shift});
    blocks.back().address.append(digit);
  }
  blocks.back().isSigned = factor.range.low < 0;
  return blocks;
}

/// Of x · y · 2^offset.
TableContents productsOf(const Block &x, const Block &y, unsigned offset) {
  Interval range = x.range() * y.range() * (int64_t{1} << offset);
  return {{range.low, range.high},
          {},
          [x](size_t input, uint64_t bits) { return bits << input * x.bits(); },
          [x, y, offset](uint32_t, uint64_t index) {
            return x.valueOf(index % (1u << x.bits())) *
                       y.valueOf(index >> x.bits())
                   << offset;
          },
          {x.isSigned, y.isSigned, offset}};
}

/// A square's blocks on the diagonal are tables of one block.
TableContents squaresOf(const Block &x, unsigned offset) {
  int64_t largest = std::max(-x.range().low, x.range().high);
  return {{0, largest * largest << offset},
          {},
          [](size_t, uint64_t bits) { return bits; },
          [x, offset](uint32_t, uint64_t index) {
            return x.valueOf(index) * x.valueOf(index) << offset;
          },
          {x.isSigned, offset}};
}

} // namespace

EncodedRef multiplyByTables(const Site &site, Encoded &a, Encoded &b) {
  Builder &builder = a.builder;
  unsigned bits = builder.profile[Setting::ProductBits];
  bool isSquare = &a == &b;
  unsigned narrower = bits / 4 * 2;
  std::vector<Block> left = blocksOf(a, bits - narrower);
  std::vector<Block> right = isSquare ? left : blocksOf(b, narrower);
  CarrySave sum;
  for (const Block &x : left)
    for (const Block &y : right) {
      // A square has each mixed product twice.
      if (isSquare && y.shift < x.shift)
        continue;
      bool isDiagonal = isSquare && x.shift == y.shift;
      unsigned shift = x.shift + y.shift + (isSquare && !isDiagonal);
      // The table's digits then line up with the columns of the sum.
      unsigned offset = shift % builder.digitBits();
      EncodedRef part =
          isDiagonal ? readPackedTable(builder, squaresOf(x, offset),
                                       {x.address}, site.lanes)
                     : readPackedTable(builder, productsOf(x, y, offset),
                                       {x.address, y.address}, site.lanes);
      sum.add(part->carrySave(), 1, shift - offset);
    }
  return fromCarrySave(builder, std::move(sum), site.range, site.lanes);
}

} // namespace lutsmith::plan
