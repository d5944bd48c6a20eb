// The builder's sources and linear operations.
#include "passes/netlist/Builder.h"

#include <cmath>

namespace lutsmith::plan {

/// Longer forms become a node, so that a chain of sums takes linear time.
static constexpr size_t maxTerms = 16;

static unsigned trailingZeros(int64_t x) {
  return std::countr_zero(uint64_t(x));
}

unsigned Builder::limit(const Wire &x) const {
  unsigned result = unlimited;
  for (Term term : x.terms)
    result =
        std::min(result, (*this)[term.node].limit + trailingZeros(term.weight));
  return result;
}

bool Builder::isPlain(const Wire &x) const {
  return llvm::all_of(x.terms,
                      [&](Term term) { return (*this)[term.node].plain; });
}

unsigned Builder::depth(const Wire &x) const {
  unsigned result = 0;
  for (Term term : x.terms)
    result = std::max(result, (*this)[term.node].depth);
  return result;
}

double Builder::gain(const Wire &x) const {
  double result = 0;
  for (auto [node, weight] : x.terms)
    result += double(weight) * double(weight) * (*this)[node].gain;
  return result;
}

uint32_t Builder::lanesOf(const Wire &x) const {
  return (*this)[x.terms.front().node].lanes;
}

NodeId Builder::append(Node node) {
  node.site = scope.site;
  netlist.nodes.push_back(std::move(node));
  return netlist.nodes.size() - 1;
}

Wire Builder::input(Input input, Interval range, uint32_t lanes, bool clear) {
  Node node{input, range, lanes};
  node.plain = clear;
  if (netlist.boundaryPrecision && !clear) {
    node.limit = netlist.boundaryPrecision;
    node.gain = node.inherited = 1;
  }
  return Wire(append(std::move(node)), range).within(range);
}

View Builder::givenSelector(GivenSelector selector, uint32_t lanes) {
  return {append({selector, {0, 1}, lanes})};
}

Wire Builder::constants(uint32_t lanes, Interval range,
                        std::function<int64_t(uint32_t)> value) {
  Node node{Constant{std::move(value)}, range, lanes};
  node.plain = true;
  return Wire(append(std::move(node)), range).within(range);
}

Wire Builder::sum(Sum sum, Interval range, uint32_t lanes) {
  Node node{sum, range, lanes};
  if (unsigned ofInput = limit(sum.input); ofInput < unlimited)
    node.limit = ofInput - sum.dropped;
  if (sum.modulusBits)
    node.limit = sum.modulusBits;
  node.plain = isPlain(sum.input);
  node.depth = depth(sum.input);
  node.gain = gain(sum.input);
  for (auto [id, weight] : sum.input.terms)
    node.inherited += std::abs(double(weight)) * (*this)[id].inherited;
  auto hash = llvm::hash_combine(sum.input, sum.dropped, sum.modulusBits);
  // Equal constants of different functions must stay apart.
  NodeId id = intern<Sum>(hash, std::move(node), [&](const Node &old) {
    return !sum.input.isConstant() || old.site == scope.site;
  });
  return {id, range};
}

NodeId Builder::materialise(const Wire &x, uint32_t lanes) {
  return (x.isNode() ? x : sum({x}, x.range, lanes)).terms[0].node;
}

Wire Builder::compact(const Wire &x) {
  return x.terms.size() > maxTerms ? sum({x}, x.range, lanesOf(x)) : x;
}

Wire Builder::refreshIfNoisy(const Wire &x) {
  double size = x.size();
  bool noisy = gain(x) > size && size <= capacity() &&
               gain(x) > std::ldexp(size, profile[Setting::GainLog]);
  return noisy ? refresh(x) : x;
}

Wire Builder::bounded(const Wire &x, Interval fact) {
  Wire result = x.within(fact);
  return compact(result.size() < x.size() ? refreshIfNoisy(result) : result);
}

Wire Builder::residue(const Wire &x, unsigned bits) {
  Interval range = Interval::ofBits(bits);
  if (x.range.isKnown() && x.range.low >> bits == x.range.high >> bits)
    return x - (x.range.low & ~range.high);
  if (llvm::all_of(x.terms,
                   [&](Term term) { return (term.weight & range.high) == 0; }))
    return x.constant & range.high;

  // Looking through earlier residues lets a XOR network cancel. It loses the
  // range, which is of no use to a lookup anyway if there is no spare bit.
  Wire input = x;
  if (limit(x) <= bits) {
    input = x.constant;
    for (auto [id, weight] : x.terms) {
      auto *inner = (*this)[id].as<Sum>();
      bool opens = inner && inner->modulusBits >= bits &&
                   inner->input.terms.size() <= maxTerms;
      input += (opens ? inner->input : Wire(id, (*this)[id].range)) * weight;
    }
    for (Term &term : input.terms)
      term.weight = llvm::SignExtend64(term.weight, bits);
    llvm::erase_if(input.terms, [](Term term) { return term.weight == 0; });
    if (input.isConstant())
      return input.constant & range.high;
    input.range = Interval::unknown();
  }
  return refreshIfNoisy(sum({widen(input, bits), 0, bits}, range, lanesOf(x)));
}

Wire Builder::divide(const Wire &x, unsigned bits) {
  Interval range{-(-x.range.low >> bits), x.range.high >> bits};
  if (range.size() <= 1)
    return range.high;
  if (llvm::any_of(x.terms, [&](Term term) {
        return trailingZeros(term.weight) < bits;
      }))
    return sum({widen(x, bits + 1), bits}, range, lanesOf(x));
  Wire quotient = x;
  for (Term &term : quotient.terms)
    term.weight >>= bits;
  quotient.constant >>= bits;
  quotient.range = range;
  return quotient;
}

Wire Builder::applyMap(Map map, Interval range, uint32_t lanes) {
  Node node{map, range, lanes};
  node.plain = true;
  for (NodeId id : map.operands) {
    node.inherit((*this)[id]);
    node.plain &= (*this)[id].plain;
  }
  if (map.matrix) {
    node.gain *= map.matrix->squaredNorm;
    node.inherited *= map.matrix->absoluteSum;
  }
  auto hash = llvm::hash_combine(llvm::hash_combine_range(map.operands),
                                 map.matrix.get());
  return Wire(intern<Map>(hash, std::move(node)), range).within(range);
}

Wire Builder::map(const MatrixRef &matrix, const Wire &x, uint32_t lanesOfX) {
  if (!matrix->isGather())
    return applyMap({{materialise(x, lanesOfX)}, matrix},
                    matrix->image(x.range), matrix->rows());
  // Term by term, so that the result cancels and merges as `x` would.
  Wire result = x.constant;
  for (auto [id, weight] : x.terms)
    result +=
        applyMap({{id}, matrix}, (*this)[id].range, matrix->rows()) * weight;
  return result.within(x.range);
}

Wire Builder::concat(llvm::ArrayRef<std::pair<Wire, uint32_t>> parts) {
  Interval range = parts.front().first.range;
  for (const auto &[wire, lanes] : parts)
    range = range.hull(wire.range);
  if (range.size() == 1)
    return range.low;
  Map map;
  uint32_t total = 0;
  for (const auto &[wire, lanes] : parts) {
    map.operands.push_back(materialise(wire, lanes));
    total += lanes;
  }
  return applyMap(std::move(map), range, total);
}

NodeId Builder::decodable(const Wire &x, Interval range, uint32_t lanes) {
  Wire readable = widen(x, range.bits());
  Node node{Sum{readable}, range, lanes};
  node.plain = true;
  node.depth = depth(readable);
  return append(std::move(node));
}

Wire Builder::scale(const Wire &x, const Wire &factor) {
  if (factor.isConstant())
    return x * factor.constant;
  if (x.isConstant())
    return factor * x.constant;
  // A network encrypts even what the server knows.
  if (!isPlain(factor))
    throw Unsuitable("a clear factor was computed under encryption");
  uint32_t lanes = lanesOf(x);
  NodeId weights = decodable(factor, factor.range, lanes);
  NodeId operand = materialise(x, lanes);

  Node node = (*this)[operand];
  node.action = Product{operand, weights};
  node.depth = std::max(node.depth, (*this)[weights].depth);
  node.range = x.range * factor.range;
  double largest = std::max(-factor.range.low, factor.range.high);
  node.gain *= largest * largest;
  node.inherited *= largest;
  return {append(node), node.range};
}

Wire Builder::take(const Wire &x, uint32_t lanesOfX, const Wire &index,
                   Take how, uint32_t lanes) {
  if (x.isConstant())
    return x;
  if (!isPlain(index))
    throw Unsuitable("a clear index was computed under encryption");
  unsigned bits = std::max(1u, index.range.hull({}).bits());
  how.index = decodable(index, Interval::ofBits(bits), lanes);
  how.operand = materialise(x, lanesOfX);

  Node node = (*this)[how.operand];
  node.depth = std::max(node.depth, (*this)[how.index].depth);
  node.action = std::move(how);
  node.range = x.range;
  node.lanes = lanes;
  return {append(node), node.range};
}

Wire Builder::widen(const Wire &x, unsigned precision) {
  if (limit(x) >= precision)
    return x;
  if (precision >= unlimited)
    throw Unsuitable("a sum is too wide for one ciphertext");
  Wire result = x.constant;
  for (auto [id, weight] : x.terms) {
    unsigned needed = precision - std::min(precision, trailingZeros(weight));
    result += widenNode(id, needed) * weight;
  }
  if (!result.isConstant())
    result.range = x.range;
  return result;
}

Wire Builder::widenNode(NodeId root, unsigned rootPrecision) {
  if ((*this)[root].limit >= rootPrecision)
    return {root, (*this)[root].range};
  // Operands go first, so that a long chain of sums needs no deep stack.
  llvm::SmallVector<std::pair<NodeId, unsigned>> pending{{root, rootPrecision}};
  while (!pending.empty()) {
    auto [id, precision] = pending.back();
    size_t before = pending.size();
    auto need = [&](NodeId operand, int bits) {
      if (int((*this)[operand].limit) < bits && bits < int(unlimited) &&
          !widened.contains({operand, bits}))
        pending.emplace_back(operand, bits);
    };
    if (auto *inner = (*this)[id].as<Sum>(); inner && !inner->modulusBits) {
      for (auto [operand, weight] : llvm::reverse(inner->input.terms))
        need(operand, precision + inner->dropped - trailingZeros(weight));
    } else if (auto *inner = (*this)[id].as<Map>()) {
      for (NodeId operand : llvm::reverse(inner->operands))
        need(operand, precision);
    } else if (auto *inner = (*this)[id].as<Product>()) {
      need(inner->operand, precision);
    } else if (auto *inner = (*this)[id].as<Take>()) {
      need(inner->operand, precision);
    }
    if (pending.size() > before)
      continue;
    pending.pop_back();
    if (!widened.contains({id, precision})) {
      Wire wide = widenOneNode(id, precision);
      widened[{id, precision}] = std::move(wide);
    }
  }
  return widened[{root, rootPrecision}];
}

Wire Builder::widenOneNode(NodeId id, unsigned precision) {
  // A copy, since emitting moves the nodes.
  const Node node = (*this)[id];
  auto again = [&](NodeId operand) {
    return widenNode(operand, precision).within((*this)[operand].range);
  };
  Wire result;
  if (auto *inner = node.as<Sum>(); inner && !inner->modulusBits) {
    Wire input = widen(inner->input, precision + inner->dropped);
    result = inner->dropped ? divide(input, inner->dropped) : compact(input);
  } else if (auto *inner = node.as<Map>()) {
    llvm::SmallVector<std::pair<Wire, uint32_t>> parts;
    for (NodeId operand : inner->operands)
      parts.emplace_back(again(operand), uint32_t((*this)[operand].lanes));
    result = inner->matrix ? map(inner->matrix, parts[0].first, parts[0].second)
                           : concat(parts);
  } else if (auto *inner = node.as<Product>()) {
    result = scale(again(inner->operand),
                   {inner->factor, (*this)[inner->factor].range});
  } else if (auto *inner = node.as<Take>()) {
    result =
        take(again(inner->operand), (*this)[inner->operand].lanes,
             {inner->index, (*this)[inner->index].range}, *inner, node.lanes);
  } else {
    result = refresh({id, node.range});
  }
  return result.within(node.range);
}

} // namespace lutsmith::plan
