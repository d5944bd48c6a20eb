// The builder's operations on polynomials: encrypted tables and networks.
#include "passes/netlist/Builder.h"

namespace lutsmith::plan {

NodeId Builder::pack(Packing packing, uint32_t lanes) {
  Node node{packing, (*this)[packing.operands[0]].range, lanes};
  for (NodeId id : packing.operands) {
    node.inherit((*this)[id]);
    node.range = node.range.hull((*this)[id].range);
  }
  auto hash = llvm::hash_combine_range(packing.operands);
  return intern<Packing>(hash, std::move(node));
}

/// The columns, once `gather` has given way to its operand at lane `start`.
static MatrixRef readThrough(const Matrix &columns, const MatrixRef &gather,
                             uint32_t start, uint32_t lanesOfOperand) {
  int64_t key = llvm::hash_combine(gather.get(), start, lanesOfOperand);
  return columns.derived(key, [&] {
    MatrixRef result = Matrix::gather(columns.rows(), [&](uint32_t row) {
      uint32_t lane = columns.columns[row];
      if (lane < start)
        return lane;
      return lane - start < gather->rows()
                 ? start + gather->columns[lane - start]
                 : lane - gather->rows() + lanesOfOperand;
    });
    // It keeps the gather alive, so that no other takes the key's address.
    return MatrixRef(
        std::make_shared<std::pair<MatrixRef, MatrixRef>>(result, gather),
        result.get());
  });
}

void Builder::readThroughMoves(Packing &packing) const {
  std::vector<NodeId> &operands = packing.operands;
  uint32_t start = 0;
  for (size_t at = 0; at < operands.size();) {
    const Node &node = (*this)[operands[at]];
    const Map *map = node.as<Map>();
    if (map && !map->matrix) {
      operands.insert(operands.erase(operands.begin() + at),
                      map->operands.begin(), map->operands.end());
    } else if (map && map->matrix->isGather() && map->operands.size() == 1) {
      operands[at] = map->operands[0];
      packing.columns = readThrough(*packing.columns, map->matrix, start,
                                    (*this)[operands[at]].lanes);
    } else {
      start += node.lanes;
      ++at;
    }
  }
}

NodeId Builder::pack(const Wire &entries, uint32_t lanesOfEntries,
                     unsigned countLog, const MatrixRef &columns, bool fills) {
  // With a padding bit, what is read from the table can be refreshed.
  Wire padded = widen(entries, entries.range.bits() + 1);
  Packing packing{
      {materialise(padded, lanesOfEntries)}, countLog, columns, fills};
  readThroughMoves(packing);
  NodeId id = pack(std::move(packing), columns->rows() >> countLog);
  Interval &range = netlist.nodes[id].range;
  range = range.within(entries.range);
  return id;
}

Wire Builder::encryptedLookup(const Wire &index, llvm::ArrayRef<Wire> entries) {
  if (llvm::all_equal(entries))
    return entries.front();
  if (llvm::all_of(entries, [](const Wire &x) { return x.isConstant(); }))
    return lookup(index, [&](int64_t i) {
      return entries[i - index.range.low].constant;
    });
  return encryptedLookup(
      index, packTable(entries, index.range.bits(), lanesOf(index)), nullptr);
}

Wire Builder::encryptedLookup(const Wire &index, NodeId table,
                              const MatrixRef &view) {
  return rotate(index, table, view, (*this)[table].range);
}

Wire Builder::negacyclicEncryptedLookup(const Wire &index,
                                        llvm::ArrayRef<Wire> entries,
                                        Interval range) {
  return rotate(index,
                packTable(entries, ceilLog2(entries.size()), lanesOf(index)),
                nullptr, range);
}

NodeId Builder::packTable(llvm::ArrayRef<Wire> entries, unsigned countLog,
                          uint32_t lanes) {
  Interval range = entries.front().range;
  for (const Wire &entry : entries)
    range = range.hull(entry.range);
  Packing packing{{}, countLog, nullptr, /*fills=*/true};
  for (const Wire &entry : entries)
    packing.operands.push_back(
        materialise(widen(entry, range.bits() + 1), lanes));
  NodeId table = pack(std::move(packing), lanes);
  netlist.nodes[table].range = (*this)[table].range.within(range);
  return table;
}

Wire Builder::rotate(const Wire &index, NodeId table, const MatrixRef &view,
                     Interval range) {
  uint32_t lanes = lanesOf(index);
  unsigned precision = (*this)[table].as<Packing>()->countLog + 1;
  NodeId input = materialise(widen(index - index.range.low, precision), lanes);
  Node node{EncryptedLookup{input, table, view, scope.sharing, precision},
            range, lanes};
  node.inherit((*this)[table]);
  node.depth = std::max(node.depth, (*this)[input].depth) + 1;
  node.gain += 1;
  NodeId id = intern<EncryptedLookup>(llvm::hash_combine(input, table),
                                      std::move(node));
  return {id, (*this)[id].range};
}

Wire Builder::multiply(const Wire &x, const Wire &y) {
  if (isPlain(y))
    return scale(x, y);
  if (isPlain(x))
    return scale(y, x);
  Interval range = x.range * y.range;
  // With a padding bit, the product can be refreshed.
  unsigned precision = range.bits() + 1;
  if (precision > maxTensorPrecision)
    throw Unsuitable("a product is too wide for one ciphertext");
  // It magnifies noise too much to take an argument's, or a long sum's.
  constexpr double magnification = 1 << 12, tolerableGain = 64;
  auto operand = [&](const Wire &factor) {
    Wire wide = widen(factor, precision);
    NodeId id = materialise(wide, lanesOf(factor));
    bool isNoisy = (*this)[id].inherited || (*this)[id].gain > tolerableGain;
    return isNoisy ? materialise(refresh(factor), lanesOf(factor)) : id;
  };
  TensorProduct product{operand(x), operand(y)};
  Node node{product, range, lanesOf(x)};
  node.limit = maxTensorPrecision;
  node.inherit((*this)[product.left]);
  node.inherit((*this)[product.right]);
  node.gain = magnification * std::max(node.gain, 1.0);
  auto hash = llvm::hash_combine(product.left, product.right);
  auto hasRange = [&](const Node &old) { return old.range == range; };
  return {intern<TensorProduct>(hash, std::move(node), hasRange), range};
}

NodeId Builder::pack(llvm::ArrayRef<Wire> coefficients, uint32_t lanes) {
  Packing packing{{}, ceilLog2(coefficients.size()), nullptr, /*fills=*/false};
  for (const Wire &coefficient : coefficients)
    packing.operands.push_back(materialise(coefficient, lanes));
  return pack(std::move(packing), lanes);
}

std::vector<View> Builder::selectors(const Wire &x, uint32_t lanes,
                                     unsigned bits) {
  Selectors made{materialise(widen(x, bits), lanes), bits};
  bool isClear = (*this)[made.input].plain;
  Node node{isClear ? Action(ClearSelectors{made}) : made, {0, 1}, lanes};
  node.depth = (*this)[made.input].depth + !isClear;
  size_t hash = llvm::hash_combine(made.input, bits);
  NodeId id = isClear ? intern<ClearSelectors>(hash, node)
                      : intern<Selectors>(hash, node);
  std::vector<View> views;
  for (unsigned bit = 0; bit < bits; ++bit)
    views.push_back({id, bit, nullptr});
  return views;
}

View Builder::selectorOfBit(const Wire &bit, uint32_t lanes) {
  // A table that steps once is the top bit of its input, shifted. So the
  // circuit bootstrap can take the place of the table's own rotation.
  auto *step =
      bit.terms.size() == 1 ? (*this)[bit.terms[0].node].as<Lookup>() : nullptr;
  if (step && step->guard == Guard::None && !step->roundedBits &&
      step->variants.count == 1 &&
      step->precision <= profile[Setting::SelectorBits]) {
    auto valueAt = [&](int64_t i) {
      return step->values[i] * bit.terms[0].weight + bit.constant;
    };
    int64_t size = step->values.size(), half = 1 << (step->precision - 1);
    int64_t rise = 1;
    while (rise < size && valueAt(rise) == valueAt(0))
      ++rise;
    if (rise < size && rise <= half && size - rise <= half &&
        llvm::all_equal(llvm::drop_begin(step->values, rise))) {
      // One side of the step may be no bit, if a fact rules it out.
      bool falls = valueAt(0) == 1 || valueAt(rise) == 0;
      int64_t start = falls ? 0 : half;
      return selectors(Wire(step->input, step->domain) +
                           (start - rise - step->domain.low),
                       lanes, step->precision)
          .back();
    }
  }
  return selectors(bit, lanes, 1)[0];
}

namespace {

struct TwoLeaves final : DiagramSource {
  Shape shape(llvm::ArrayRef<Output>) const override { return {1, 1, 1}; }
  Diagram build(llvm::ArrayRef<Output>) const override {
    return {.cmuxes = {{0, {0}, {1}}}, .readouts = {{{2}, 0}}};
  }
};

} // namespace

Wire Builder::choose(const View &selector, const Wire &ifTrue,
                     const Wire &ifFalse, uint32_t lanes) {
  if (ifTrue == ifFalse)
    return ifTrue;
  static const auto source = std::make_shared<TwoLeaves>();
  Interval range = ifTrue.range.hull(ifFalse.range);
  // A residue is made whole first, which its own rotation can often do.
  unsigned precision =
      netlist.boundaryPrecision ? netlist.boundaryPrecision : range.bits() + 1;
  auto leaf = [&](const Wire &x) {
    return View{
        materialise(widen(x, std::max(precision, range.bits())), lanes)};
  };
  NodeId node =
      network({{selector}, {leaf(ifFalse), leaf(ifTrue)}, source}, lanes);
  return readout(node, 0, range);
}

View Builder::selectorSum(std::vector<View> terms, uint32_t lanes) {
  Node node{SelectorSum{terms}, {0, 1}, lanes};
  node.limit = 1;
  for (const View &term : terms)
    node.depth = std::max(node.depth, (*this)[term.node].depth);
  return {append(std::move(node))};
}

NodeId Builder::network(Network network, uint32_t lanes) {
  Node node{network, {}, lanes};
  for (const View &leaf : network.leaves)
    node.inherit((*this)[leaf.node]);
  for (const View &selector : network.selectors)
    node.inherit((*this)[selector.node]);
  node.gain += 1;
  return append(std::move(node));
}

Wire Builder::readout(NodeId network, unsigned output, Interval range,
                      unsigned precision) {
  if (range.size() == 1)
    return range.low;

  Node node{Readout{network, output}, range, (*this)[network].lanes};
  // A bit can be refreshed as it is; more bits want padding for it.
  unsigned refreshable = range.size() == 2 ? 1 : range.bits() + 1;
  node.limit = range.size() > capacity()
                   ? maxNetworkPrecision
                   : std::max({refreshable, precision,
                               profile[Setting::ReadoutPrecision]});
  node.inherit((*this)[network]);
  return {append(std::move(node)), range};
}

} // namespace lutsmith::plan
