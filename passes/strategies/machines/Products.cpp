// No order of the bits keeps a diagram of a whole product small. So the factors
// are cut into blocks, each pair of blocks reads a table of products, and the
// partial products wait in their columns. Larger blocks take more CMuxes, and
// smaller ones more carries; Setting::ProductBits chooses.
//
// Most CMuxes go into picking the row of the table for a block y. That row
// holds x · y for every x, so all the other factor's blocks share it, and each
// only turns it to its own entry.
#include "passes/strategies/machines/Automaton.h"
#include "passes/strategies/tables/PackedTable.h"

#include <set>

namespace lutsmith::plan {
namespace {

/// A polynomial has room for a few fields of so many bits' products.
constexpr unsigned turnedBits = 8;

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

/// x · y · 2^offset, for one y and several x.
class ProductRow final : public DiagramSource {
public:
  ProductRow(Block y, unsigned slotsLog)
      : y(std::move(y)), slotsLog(slotsLog) {}

  struct Part {
    Block x;
    unsigned offset;
    uint32_t firstSelector;
  };
  std::vector<Part> parts;
  /// For each output, its part and its field.
  std::vector<std::pair<size_t, Field>> fields;

  Range rangeOf(const Part &part) const {
    Interval range = part.x.range() * y.range() * (int64_t{1} << part.offset);
    return {range.low, range.high};
  }

  bool hasOneScale() const override { return true; }

  Shape shape(llvm::ArrayRef<Output> outputs) const override {
    Shape shape{0, 0, 1u << slotsLog, std::vector<uint32_t>()};
    llvm::append_range(*shape.selectors, llvm::seq(y.bits()));
    std::set<size_t> read;
    for (const Sheet &sheet : sheetsFor(outputs)) {
      shape.cmuxes += (uint64_t{1} << y.bits()) - 1;
      for (size_t part : llvm::make_first_range(sheet.readers)) {
        shape.cmuxes += parts[part].x.bits();
        shape.depth = std::max(shape.depth, y.bits() + parts[part].x.bits());
        read.insert(part);
      }
    }
    for (size_t part : read)
      for (unsigned bit = 0; bit < parts[part].x.bits(); ++bit)
        shape.selectors->push_back(parts[part].firstSelector + bit);
    return shape;
  }

  Diagram build(llvm::ArrayRef<Output> outputs) const override {
    Diagram diagram{1u << slotsLog};
    diagram.readouts.resize(outputs.size());
    for (const Sheet &sheet : sheetsFor(outputs)) {
      uint32_t begin = diagram.values.size(), stride = sheet.columns.size();
      uint32_t length = stride << sheet.like->x.bits();
      fill(diagram.values, sheet);
      Diagram::Edge row =
          pickPolynomial(diagram, 0, 0, y.bits(), [&](uint32_t i) {
            return Diagram::Edge{-1, 0, 0, begin + i * length, length};
          });
      for (const auto &[part, reads] : sheet.readers) {
        Diagram::Edge entry =
            rotateToFront(diagram, 0, row, parts[part].x.bits(), stride,
                          parts[part].firstSelector);
        for (auto [output, column] : reads)
          diagram.readouts[output] = {entry, column};
      }
    }
    return diagram;
  }

private:
  /// As many columns as fit in one polynomial, for parts that are alike.
  struct Sheet {
    const Part *like;
    std::vector<Field> columns{};
    /// For each part, which outputs read which columns.
    std::map<size_t, std::vector<std::pair<size_t, uint32_t>>> readers{};
  };

  std::vector<Sheet> sheetsFor(llvm::ArrayRef<Output> outputs) const {
    using Form = std::tuple<std::vector<unsigned>, bool, unsigned>;
    std::map<Form, std::map<Field, std::vector<size_t>>> wanted;
    for (auto [place, output] : llvm::enumerate(outputs)) {
      auto [part, field] = fields[output.index];
      const Block &x = parts[part].x;
      wanted[{x.address.widths, x.isSigned, parts[part].offset}][field]
          .push_back(place);
    }
    auto partOf = [&](size_t place) {
      return fields[outputs[place].index].first;
    };
    std::vector<Sheet> sheets;
    for (const auto &columns : llvm::make_second_range(wanted))
      for (size_t count = 0; const auto &[column, places] : columns) {
        const Part &like = parts[partOf(places[0])];
        if (count++ % (size_t{1} << (slotsLog - like.x.bits())) == 0)
          sheets.push_back({&like});
        Sheet &sheet = sheets.back();
        for (size_t place : places)
          sheet.readers[partOf(place)].emplace_back(place,
                                                    sheet.columns.size());
        sheet.columns.push_back(column);
      }
    return sheets;
  }

  /// Appends [address of y][address of x][column].
  void fill(std::vector<uint16_t> &values, const Sheet &sheet) const {
    const Part &part = *sheet.like;
    int64_t low = int64_t(rangeOf(part).low);
    std::vector<uint32_t> xs = part.x.address.decode();
    for (uint32_t ofY : y.address.decode())
      for (uint32_t ofX : xs) {
        int64_t product = part.x.valueOf(ofX) * y.valueOf(ofY) << part.offset;
        for (Field field : sheet.columns) {
          int64_t high = product >> field.shift;
          values.push_back(field.width
                               ? high & Interval::ofBits(field.width).high
                               : high - (low >> field.shift));
        }
      }
  }

  Block y;
  unsigned slotsLog;
};

/// A square's blocks on the diagonal are tables of one block.
TableContents squaresOf(const Block &x, unsigned offset) {
  int64_t largest = std::max(-x.range().low, x.range().high);
  return {{0, largest * largest << offset},
          {},
          [](size_t, uint64_t bits) { return bits; },
          [x, offset](uint32_t, uint64_t index) {
            return x.valueOf(index) * x.valueOf(index) << offset;
          }};
}

} // namespace

EncodedRef multiplyByTables(const Site &site, Encoded &a, Encoded &b) {
  Builder &builder = a.builder;
  unsigned bits = builder.profile[Setting::ProductBits];
  bool isSquare = &a == &b;
  std::vector<Block> left = blocksOf(a, turnedBits);
  std::vector<Block> right = isSquare ? left : blocksOf(b, bits - turnedBits);
  CarrySave sum;
  for (const Block &y : right) {
    auto row =
        std::make_shared<ProductRow>(y, builder.profile[Setting::SlotsLog]);
    std::vector<View> selectors = y.address.selectors;
    std::vector<unsigned> shifts;
    for (const Block &x : left) {
      // A square has each mixed product twice.
      bool isDiagonal = isSquare && x.shift == y.shift;
      unsigned shift = x.shift + y.shift + (isSquare && !isDiagonal);
      // The table's digits then line up with the columns of the sum.
      unsigned offset = shift % builder.digitBits();
      if (isDiagonal) {
        sum.add(readPackedTable(builder, squaresOf(x, offset), {x.address},
                                site.lanes)
                    ->carrySave(),
                1, shift - offset);
        break;
      }
      row->parts.push_back({x, offset, uint32_t(selectors.size())});
      llvm::append_range(selectors, x.address.selectors);
      shifts.push_back(shift - offset);
    }
    NodeId network = builder.network({selectors, {}, row}, site.lanes);
    for (auto [part, shift] : llvm::enumerate(shifts)) {
      Range range = row->rangeOf(row->parts[part]);
      auto read = [&](Field field) {
        row->fields.emplace_back(part, field);
        return builder.readout(network, row->fields.size() - 1,
                               field.rangeIn(range));
      };
      sum.add(fromFields(builder, read, range, site.lanes)->carrySave(), 1,
              shift);
    }
  }
  return fromCarrySave(builder, std::move(sum), site.range, site.lanes);
}

} // namespace lutsmith::plan
