// The builder's lookups in public tables.
//
// A rotation computes only negacyclic tables, in which f(x + half) = c - f(x).
// Any other needs a padding bit above its input. So each table is first
// simplified, and then read at the least precision that it allows. If the input
// has no bit to spare, it is refreshed or the table is split.
#include "passes/netlist/Builder.h"

#include <numeric>

namespace lutsmith::plan {

Builder::Tabulation::Tabulation(const Wire &input,
                                const TableVariants &variants, Functions f)
    : input(input), variants(variants) {
  // One more bit is for tables that turn out negacyclic.
  if (input.range.bits() > maxLookupBits + 1)
    throw Unsuitable("a value is too wide for one bootstrap");
  values.reserve(variants.count * input.size());
  for (uint32_t table = 0; table < variants.count; ++table)
    for (int64_t x = input.range.low; x <= input.range.high; ++x)
      values.push_back(f(table, x));
}

Interval Builder::Tabulation::range() const {
  auto [low, high] = std::ranges::minmax(values);
  return {low, high};
}

unsigned Builder::Tabulation::precision() const {
  unsigned bits = input.range.bits();
  int64_t size = input.size(), half = int64_t{1} << (bits - 1);
  for (uint32_t table = 0; table < variants.count; ++table)
    for (int64_t i = table * size; i + half < (table + 1) * size; ++i)
      if (values[i] + values[i + half] != values[0] + values[half])
        return bits + 1;
  return bits;
}

std::optional<Wire> Builder::Tabulation::asAffine() const {
  int64_t size = input.size(), slope = size > 1 ? values[1] - values[0] : 0;
  for (auto [i, value] : llvm::enumerate(values))
    if (value != values[0] + slope * (int64_t(i) % size))
      return std::nullopt;
  return (input - input.range.low) * slope + values[0];
}

Wire Builder::lookup(const Wire &x, Function f) {
  return lookup(x, {}, [&](uint32_t, int64_t value) { return f(value); });
}

Wire Builder::lookup(const Wire &x, const TableVariants &variants,
                     Functions f) {
  Tabulation table(x, variants, f);
  if (auto affine = table.asAffine())
    return *affine;
  table = onPrimitiveInput(table);
  if (auto affine = table.asAffine())
    return *affine;
  return bootstrap(table);
}

Wire Builder::fullDomainLookup(const Wire &x, const TableVariants &variants,
                               Functions f) {
  Wire input = x.size() <= 2 ? x : widen(x, x.range.bits());
  return input.size() <= 2 ? lookup(input, variants, f)
                           : splitDomain({input, variants, f});
}

Wire Builder::refresh(const Wire &x) {
  return bootstrap({x, {}, [](uint32_t, int64_t value) { return value; }},
                   /*refreshes=*/true);
}

Wire Builder::refreshAlone(const Wire &x) {
  Tabulation identity(x, {}, [](uint32_t, int64_t value) { return value; });
  if (x.size() == 1 || isPlain(x))
    return widen(x, identity.precision());
  // A multiple of one bit, such as a digit of a sign, is read as that bit.
  identity = onPrimitiveInput(identity);
  Wire input = widen(identity.input, identity.precision());
  return recordAlone({materialise(input, lanesOf(input)),
                      identity.input.range,
                      identity.values,
                      {},
                      identity.precision(),
                      Pbs | (scope.methods & ExtendedPbs)},
                     input, x.range);
}

Wire Builder::roughShift(const Wire &x, unsigned bits) {
  Interval range{(x.range.low >> bits) - 1, (x.range.high >> bits) + 1};
  std::vector<int64_t> identity(range.size());
  std::iota(identity.begin(), identity.end(), range.low);
  unsigned precision = range.bits() + 1;
  // Half a step turns rounding to the nearest into rounding down.
  Wire centred = widen(x, precision + bits) - ((int64_t{1} << bits) / 2);
  NodeId input = materialise(centred, lanesOf(x));
  return recordAlone(
      {input, range, identity, {}, precision, scope.methods, bits}, x, range);
}

Wire Builder::recordAlone(Lookup lookup, const Wire &input, Interval range) {
  Node node{std::move(lookup), range, lanesOf(input)};
  node.depth = depth(input) + 1;
  node.gain = 1;
  return {append(std::move(node)), range};
}

/// The same function of a wire with no constant and no common factor, so that
/// tables of x, 3 - x and 4x share a rotation, and the smallest one.
Builder::Tabulation Builder::onPrimitiveInput(const Tabulation &table) const {
  const Wire &x = table.input;
  Interval natural = Interval::between(x.constant, x.constant);
  for (auto [node, weight] : x.terms)
    natural = natural + (*this)[node].range * weight;
  // Past 64 bits the form is only congruent to its value.
  if (x.isConstant() || !natural.isKnown())
    return table;

  int64_t factor = 0;
  for (Term term : x.terms)
    factor = std::gcd(factor, term.weight);
  int64_t sign = x.terms.front().weight < 0 ? -1 : 1;
  Wire y = (x.within(natural) - x.constant) * sign;
  if (y.isConstant())
    return {x.within(natural), table.variants,
            [&](uint32_t t, int64_t value) { return table.at(t, value); }};
  for (Term &term : y.terms)
    term.weight /= factor;
  y.range = {llvm::divideCeilSigned(y.range.low, factor),
             llvm::divideFloorSigned(y.range.high, factor)};
  y.range.low = std::min(y.range.low, y.range.high);
  return {y, table.variants, [&](uint32_t t, int64_t value) {
            return table.at(t, value * factor * sign + x.constant);
          }};
}

/// Where the input is a refresh or a residue of a wire that can be looked up,
/// the table can read that wire instead.
std::optional<Builder::Tabulation>
Builder::onEarlierInput(const Tabulation &table, bool refreshes) const {
  if (!table.input.isNode())
    return std::nullopt;
  const Node &node = (*this)[table.input.terms[0].node];
  auto isPadded = [&](const Wire &x) { return limit(x) > x.range.bits(); };

  if (auto *inner = node.as<Lookup>(); inner && inner->refreshes) {
    Wire x(inner->input, inner->domain);
    if (isPadded(x) && x.size() <= std::max(capacity(), table.input.size()))
      return Tabulation(x, table.variants, [&](uint32_t t, int64_t value) {
        return table.at(t, inner->values[value - inner->domain.low]);
      });
  }
  if (auto *inner = node.as<Sum>(); inner && inner->modulusBits) {
    bool lacksPadding = node.limit < table.precision();
    if ((lacksPadding || refreshes) && inner->input.size() <= capacity() &&
        isPadded(inner->input))
      return Tabulation(
          inner->input, table.variants, [&](uint32_t t, int64_t x) {
            return table.at(t, x & Interval::ofBits(inner->modulusBits).high);
          });
  }
  return std::nullopt;
}

Wire Builder::bootstrap(const Tabulation &given, bool refreshes) {
  Tabulation table = onPrimitiveInput(given);
  if (Interval range = table.range(); range.size() == 1)
    return range.low;
  if (table.input.size() == 1)
    return constants(table.variants.tableOfLane->size(), table.range(),
                     [table](uint32_t lane) {
                       return table.values[(*table.variants.tableOfLane)[lane]];
                     });
  if (auto earlier = onEarlierInput(table, refreshes))
    return bootstrap(*earlier, refreshes);

  unsigned precision = table.precision();
  if (table.input.isNode() && limit(table.input) == precision - 1 &&
      precision > table.input.range.bits() && table.input.size() > 2) {
    // Widening these would come back here; any other is better widened.
    const Node &node = (*this)[table.input.terms[0].node];
    auto *inner = node.as<Sum>();
    if (inner ? inner->modulusBits
              : !node.as<Map>() && !node.as<Product>() && !node.as<Take>())
      return splitDomain(table);
  }
  Wire input = widen(table.input, precision);
  // What it was refreshed into may cancel.
  if (input.isConstant())
    return bootstrap({input, table.variants,
                      [&](uint32_t t, int64_t x) { return table.at(t, x); }});
  table.input = input;
  return record(table, refreshes);
}

/// f = (odd + even) / 2, where odd(x) = f(x) - f(x + half) is negacyclic, and
/// even(x) = f(x) + f(x + half) is blind to the top bit, which a sign removes.
Wire Builder::splitDomain(const Tabulation &table) {
  if (!allowsFullDomain)
    throw Unsuitable("a value with no padding bit needs fdfb-chain");
  const Wire &x = table.input;
  int64_t low = x.range.low, half = int64_t{1} << (x.range.bits() - 1);
  auto lower = [&](uint32_t t, int64_t i) { return table.at(t, low + i); };
  auto upper = [&](uint32_t t, int64_t i) {
    return table.at(t, low + i + half);
  };

  Wire top = bootstrap(
      {x, {}, [&](uint32_t, int64_t value) { return value - low >= half; }});
  for (Term term : top.terms)
    if (auto *sign = std::get_if<Lookup>(&netlist.nodes[term.node].action))
      sign->splitsDomain = true;
  Wire odd = bootstrap({x, table.variants, [&](uint32_t t, int64_t value) {
                          int64_t i = (value - low) % half;
                          int64_t difference = lower(t, i) - upper(t, i);
                          return value - low < half ? difference : -difference;
                        }});
  Wire rest = (x - low - top * half).within({0, half - 1});
  Wire even = bootstrap({rest, table.variants, [&](uint32_t t, int64_t i) {
                           return lower(t, i) + upper(t, i);
                         }});
  return divide((odd + even).within(table.range() * 2), 1);
}

Wire Builder::record(const Tabulation &table, bool refreshes) {
  // Tables that differ by an offset, a sign or a power of two share a node,
  // and none of these adds noise.
  std::vector<int64_t> values = table.values;
  int64_t offset = values[0], bits = 0, leading = 0;
  for (int64_t &value : values) {
    bits |= value -= offset;
    leading = leading ? leading : value;
  }
  int64_t factor = (bits & -bits) * (leading < 0 ? -1 : 1);
  for (int64_t &value : values)
    value /= factor;

  const Wire &x = table.input;
  Lookup lookup{materialise(x, lanesOf(x)), x.range,
                std::move(values),          table.variants,
                table.precision(),          scope.methods};
  lookup.refreshes = refreshes;
  auto hash =
      llvm::hash_combine(lookup.input, llvm::hash_combine_range(lookup.values));
  auto [low, high] = std::ranges::minmax(lookup.values);
  Node node{std::move(lookup), {low, high}, lanesOf(x)};
  node.plain = isPlain(x);
  node.depth = depth(x) + !node.plain;
  node.gain = !node.plain;
  NodeId id = intern<Lookup>(hash, std::move(node));
  return Wire(id, {low, high}) * factor + offset;
}

} // namespace lutsmith::plan
