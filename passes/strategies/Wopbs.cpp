// Tables read by selectors, with no padding and no limit of one rotation: a
// tree of CMuxes picks a polynomial by the high bits, and further ones rotate
// it by the low bits. Entries lie side by side in a polynomial (vertical
// packing), and so do the fields of the result (horizontal packing).
#include "passes/strategies/PrivateTable.h"
#include "passes/strategies/Selection.h"

namespace lutsmith::plan {
namespace {

using Edge = Diagram::Edge;

/// Adds CMuxes that pick one of 2^count polynomials, by the selectors from
/// `first` on. Depth first, so that few are alive at a time.
Edge pickPolynomial(Diagram &diagram, size_t leaves, unsigned first,
                    unsigned count, uint32_t index,
                    llvm::function_ref<Edge(uint32_t)> polynomial) {
  if (count == 0)
    return polynomial(index);
  Edge low =
      pickPolynomial(diagram, leaves, first, count - 1, 2 * index, polynomial);
  Edge high = pickPolynomial(diagram, leaves, first, count - 1, 2 * index + 1,
                             polynomial);
  diagram.cmuxes.push_back({first + count - 1, low, high});
  return {int32_t(leaves + diagram.cmuxes.size() - 1)};
}

/// Adds CMuxes that bring the entry at the first `count` selectors to the
/// front.
Edge rotateToFront(Diagram &diagram, size_t leaves, Edge edge, unsigned count,
                   uint32_t stride) {
  for (unsigned bit = 0; bit < count; ++bit) {
    Edge turned = edge;
    if (edge.node >= 0) {
      turned.rotation = 2 * diagram.slots - (stride << bit);
    } else {
      // A clear polynomial turns by starting later.
      turned.begin += stride << bit;
      turned.length -= stride << bit;
    }
    diagram.cmuxes.push_back({bit, edge, turned});
    edge = {int32_t(leaves + diagram.cmuxes.size() - 1)};
  }
  return edge;
}

class PublicTable final : public DiagramSource {
public:
  PublicTable(const Table &table, std::vector<Address> addresses,
              unsigned slotsLog)
      : table(table), addresses(std::move(addresses)), slotsLog(slotsLog) {}

  std::vector<Field> fields;

  Shape shape(llvm::ArrayRef<Output> outputs) const override {
    Shape result{0, table.bits(), 1};
    for (llvm::ArrayRef<Output> group : groups(outputs)) {
      unsigned low = rotatedBits(group.size());
      result.cmuxes += (uint64_t{1} << (table.bits() - low)) - 1 + low;
      result.slots =
          std::max<uint32_t>(result.slots, std::bit_ceil(group.size()) << low);
    }
    return result;
  }

  Diagram build(llvm::ArrayRef<Output> outputs) const override {
    Diagram diagram;
    diagram.slots = shape(outputs).slots;
    uint64_t perTable = outputs.size() << table.bits();
    if (perTable * table.stack.count > maxValues)
      throw Unsuitable("the table's entries are too many and too wide");
    diagram.values.resize(perTable * table.stack.count);
    if (table.stack.count > 1)
      for (uint32_t index : *table.stack.tableOfLane)
        diagram.beginOfLane.push_back(index * perTable);

    uint32_t begin = 0;
    for (llvm::ArrayRef<Output> group : groups(outputs)) {
      unsigned low = rotatedBits(group.size());
      uint32_t length = group.size() << low;
      Edge edge = pickPolynomial(
          diagram, 0, low, table.bits() - low, 0, [&](uint32_t i) {
            return Edge{-1, 0, 0, begin + i * length, length};
          });
      edge = rotateToFront(diagram, 0, edge, low, group.size());
      for (uint32_t position = 0; position < group.size(); ++position)
        diagram.readouts.push_back({edge, position});
      fill(diagram.values.data() + begin, perTable, group);
      begin += group.size() << table.bits();
    }
    return diagram;
  }

private:
  static constexpr uint64_t maxValues = uint64_t{1} << 29;

  unsigned rotatedBits(size_t outputs) const {
    return std::min(table.bits(), slotsLog - ceilLog2(outputs));
  }

  /// Outputs that go through the network together. In a large table, only a
  /// power of two of them fills the polynomials.
  std::vector<llvm::ArrayRef<Output>>
  groups(llvm::ArrayRef<Output> rest) const {
    std::vector<llvm::ArrayRef<Output>> result;
    while (!rest.empty()) {
      size_t count = std::min(rest.size(), size_t{1} << (slotsLog - 1));
      if (table.bits() > rotatedBits(count) + 5)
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
      for (uint32_t bits : address.decode())
        for (uint64_t part = table.indexOfBits(input, bits); uint32_t i : lower)
          indices.push_back(i + part);
    }
    for (uint32_t t = 0; t < table.stack.count; ++t) {
      uint16_t *next = values + t * perTable;
      for (uint32_t index : indices) {
        Integer entry = table.at(t, index);
        for (Output output : group)
          *next++ = fields[output.index].of(entry, table.site().range)
                    << output.scaleLog;
      }
    }
  }

  const Table &table;
  std::vector<Address> addresses;
  unsigned slotsLog;
};

/// One field of the entries, packed 2^rotatedBits to a leaf.
struct PrivateTable final : DiagramSource {
  PrivateTable(unsigned bits, unsigned rotatedBits)
      : bits(bits), rotatedBits(rotatedBits) {}
  unsigned bits, rotatedBits;

  Shape shape(llvm::ArrayRef<Output>) const override {
    return {(uint64_t{1} << (bits - rotatedBits)) - 1 + rotatedBits, bits,
            1u << rotatedBits};
  }

  Diagram build(llvm::ArrayRef<Output>) const override {
    Diagram diagram;
    diagram.slots = 1u << rotatedBits;
    size_t leaves = size_t{1} << (bits - rotatedBits);
    Edge edge = pickPolynomial(diagram, leaves, rotatedBits, bits - rotatedBits,
                               0, [](uint32_t i) { return Edge{int32_t(i)}; });
    diagram.readouts.push_back(
        {rotateToFront(diagram, leaves, edge, rotatedBits, 1), 0});
    return diagram;
  }
};

// Addresses that tell the derived matrices apart.
constexpr char entriesKey = 0, leafKey = 0;

struct Wopbs final : Strategy {
  std::string_view name() const override { return "wopbs"; }
  bool appliesTo(const Table &) const override { return true; }

  Ref emit(const Table &table, Operands inputs) const override {
    Builder &builder = inputs[0]->builder;
    const Site &site = table.site();
    Network network;
    std::vector<Address> addresses;
    for (const Ref &input : inputs)
      llvm::append_range(network.selectors,
                         addresses.emplace_back(*input).selectors);
    auto source = std::make_shared<PublicTable>(
        table, std::move(addresses), builder.profile[Knob::SlotsLog]);
    network.source = source;
    NodeId node = builder.network(std::move(network), site.lanes);
    auto make = [&builder, &site, source, node](Field field) {
      source->fields.push_back(field);
      return builder.readout(node, source->fields.size() - 1,
                             field.rangeIn(site.range));
    };
    return fromFields(builder, std::move(make), site.range, site.lanes);
  }

  bool appliesTo(const Site &site) const override {
    return site.kind == Kind::Pick && !site.operands[1]->isPoint() &&
           uint64_t(rowCount(site))
                   << std::min(spanBits(site.operands[1]->range), 32u) <=
               maxElements;
  }

  Ref emit(const Site &site, Operands x) const override {
    Builder &builder = x[0]->builder;
    Address address(*x[1]);
    unsigned bits = address.selectors.size();
    unsigned low = std::min(bits, builder.profile[Knob::SlotsLog]);
    int64_t coding = llvm::hash_combine_range(address.widths);
    MatrixRef columns = site.matrix->derived({&entriesKey, coding}, [&] {
      std::vector<uint32_t> decoded = address.decode();
      return Matrix::gather(rowCount(site) << bits, [&](uint32_t i) {
        return laneOfEntry(site, i >> bits,
                           indexWithBits(site, decoded[i % decoded.size()]));
      });
    });
    auto make = [&builder, &site, entries = x[0], address, columns, bits,
                 low](Field field) {
      Wire wire = entries->field(field);
      if (wire.isConstant())
        return wire;
      NodeId packed = builder.pack(wire, entries->lanes, low, columns, false);
      Network network{
          address.selectors, {}, std::make_shared<PrivateTable>(bits, low)};
      uint32_t leaves = 1u << (bits - low);
      for (uint32_t leaf = 0; leaf < leaves; ++leaf)
        network.leaves.push_back(
            {packed, 0, site.matrix->derived({&leafKey, leaves + leaf}, [&] {
               return Matrix::gather(site.lanes, [&](uint32_t lane) {
                 return site.matrix->columns[lane] * leaves + leaf;
               });
             })});
      return builder.readout(builder.network(std::move(network), site.lanes), 0,
                             wire.range);
    };
    return fromFields(builder, std::move(make), x[0]->range, site.lanes);
  }
};

} // namespace

const Strategy &wopbsStrategy() {
  static const Wopbs strategy;
  return strategy;
}

} // namespace lutsmith::plan
