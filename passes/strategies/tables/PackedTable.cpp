#include "passes/strategies/tables/PackedTable.h"

namespace lutsmith::plan {

using Edge = Diagram::Edge;

Edge pickPolynomial(Diagram &diagram, size_t leaves, unsigned first,
                    unsigned count,
                    llvm::function_ref<Edge(uint32_t)> polynomial,
                    uint32_t index) {
  if (count == 0)
    return polynomial(index);
  // Depth first, so that few are alive at a time.
  Edge low =
      pickPolynomial(diagram, leaves, first, count - 1, polynomial, 2 * index);
  Edge high = pickPolynomial(diagram, leaves, first, count - 1, polynomial,
                             2 * index + 1);
  diagram.cmuxes.push_back({first + count - 1, low, high});
  return {int32_t(leaves + diagram.cmuxes.size() - 1)};
}

Edge rotateToFront(Diagram &diagram, size_t leaves, Edge edge, unsigned count,
                   uint32_t stride, unsigned first) {
  for (unsigned bit = 0; bit < count; ++bit) {
    Edge turned = edge;
    if (edge.node >= 0) {
      turned.rotation = 2 * diagram.slots - (stride << bit);
    } else {
      // A clear polynomial turns by starting later.
      turned.begin += stride << bit;
      turned.length -= stride << bit;
    }
    diagram.cmuxes.push_back({first + bit, edge, turned});
    edge = {int32_t(leaves + diagram.cmuxes.size() - 1)};
  }
  return edge;
}

namespace {

class PackedTable final : public FieldSource {
public:
  PackedTable(TableContents table, std::vector<Address> addresses,
              unsigned bits, unsigned slotsLog)
      : table(std::move(table)), addresses(std::move(addresses)), bits(bits),
        slotsLog(slotsLog) {}

  Shape shape(llvm::ArrayRef<Output> outputs) const override {
    Shape result{0, bits, 1};
    for (llvm::ArrayRef<Output> group : groups(outputs)) {
      unsigned low = rotatedBits(group.size());
      result.cmuxes += (uint64_t{1} << (bits - low)) - 1 + low;
      result.slots =
          std::max<uint32_t>(result.slots, std::bit_ceil(group.size()) << low);
    }
    return result;
  }

  Diagram build(llvm::ArrayRef<Output> outputs) const override {
    Diagram diagram;
    diagram.slots = shape(outputs).slots;
    uint64_t perTable = outputs.size() << bits;
    if (perTable * table.variants.count > maxValues)
      throw Unsuitable("the table's entries are too many and too wide");
    diagram.values.resize(perTable * table.variants.count);
    if (table.variants.count > 1)
      for (uint32_t index : *table.variants.tableOfLane)
        diagram.beginOfLane.push_back(index * perTable);

    uint32_t begin = 0;
    for (llvm::ArrayRef<Output> group : groups(outputs)) {
      unsigned low = rotatedBits(group.size());
      uint32_t length = group.size() << low;
      Edge edge = pickPolynomial(diagram, 0, low, bits - low, [&](uint32_t i) {
        return Edge{-1, 0, 0, begin + i * length, length};
      });
      edge = rotateToFront(diagram, 0, edge, low, group.size());
      for (uint32_t position = 0; position < group.size(); ++position)
        diagram.readouts.push_back({edge, position});
      fill(diagram.values.data() + begin, perTable, group);
      begin += group.size() << bits;
    }
    return diagram;
  }

private:
  /// At two bytes each, half of what a program file can hold.
  static constexpr uint64_t maxValues = uint64_t{1} << 29;
  static constexpr unsigned smallTreeDepth = 5;

  unsigned rotatedBits(size_t outputs) const {
    return std::min(bits, slotsLog - ceilLog2(outputs));
  }

  /// Outputs that go through the network together. In a large table, only a
  /// power of two of them fills the polynomials.
  std::vector<llvm::ArrayRef<Output>>
  groups(llvm::ArrayRef<Output> rest) const {
    std::vector<llvm::ArrayRef<Output>> result;
    while (!rest.empty()) {
      size_t count = std::min(rest.size(), size_t{1} << (slotsLog - 1));
      if (bits > rotatedBits(count) + smallTreeDepth)
        count = std::bit_floor(count);
      result.push_back(rest.take_front(count));
      rest = rest.drop_front(count);
    }
    return result;
  }

  /// Writes [table][address][output].
  void fill(uint16_t *values, uint64_t perTable,
            llvm::ArrayRef<Output> group) const {
    std::vector<uint32_t> indices{0};
    for (auto [input, address] : llvm::enumerate(addresses)) {
      std::vector<uint32_t> lower = std::exchange(indices, {});
      for (uint32_t low : address.decode())
        for (uint64_t part = table.indexOfBits(input, low); uint32_t i : lower)
          indices.push_back(i + part);
    }
    for (uint32_t t = 0; t < table.variants.count; ++t) {
      uint16_t *next = values + t * perTable;
      for (uint32_t index : indices) {
        Integer entry = table.at(t, index);
        for (Output output : group)
          *next++ = fields[output.index].of(entry, range) << output.scaleLog;
      }
    }
  }

  TableContents table;
  std::vector<Address> addresses;
  unsigned bits, slotsLog;
};

} // namespace

TableContents contentsOf(const Table &table) {
  return {table.site().range, table.variants,
          [&](size_t input, uint64_t bits) {
            return table.indexOfBits(input, bits);
          },
          [&](uint32_t t, uint64_t index) { return table.at(t, index); }};
}

EncodedRef readPackedTable(Builder &builder, TableContents contents,
                           std::vector<Address> addresses, uint32_t lanes) {
  std::vector<View> selectors;
  for (const Address &address : addresses)
    llvm::append_range(selectors, address.selectors);
  Range range = contents.range;
  auto source = std::make_shared<PackedTable>(
      std::move(contents), std::move(addresses), selectors.size(),
      builder.profile[Setting::SlotsLog]);
  return readNetwork(builder, source, std::move(selectors), range, lanes);
}

} // namespace lutsmith::plan
