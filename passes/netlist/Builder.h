// What strategies emit through. It keeps every wire's value exact, and inserts
// the refreshes that precision and noise demand. Sums are free, so
// `builder.lookup(a + b, [](int64_t x) { return x >> 2; })` is one bootstrap.
#pragma once

#include "passes/netlist/Netlist.h"
#include "passes/netlist/Profile.h"

#include "llvm/ADT/DenseMap.h"

#include <unordered_map>

namespace lutsmith::plan {

class Builder {
public:
  /// What new nodes are charged to, and may use.
  struct Scope {
    SiteId site = 0;
    unsigned methods = AnyMethod;
    ops::Sharing sharing = ops::Sharing::None;
  };

  Builder(const Profile &profile, bool allowsFullDomain)
      : profile(profile), allowsFullDomain(allowsFullDomain) {}

  const Profile &profile;
  Scope scope;
  Netlist netlist;

  unsigned lookupBits() const { return profile[Setting::LookupBits]; }
  /// How many entries a table of a strategy's own making may have.
  int64_t capacity() const { return int64_t{1} << lookupBits(); }
  /// Of the digits that carries are propagated through.
  unsigned digitBits() const {
    return std::min(profile[Setting::DigitBits], lookupBits());
  }

  /// The last resort with existing keys, which promise only narrow lookups of
  /// quiet digits.
  bool isCautious() const { return profile[Setting::RefreshPorts] > 1; }

  const Node &operator[](NodeId id) const { return netlist.nodes[id]; }
  /// The finest precision at which `x` can be read with no refresh.
  unsigned limit(const Wire &x) const;
  bool isPlain(const Wire &x) const;
  unsigned depth(const Wire &x) const;

  // Sources.

  Wire input(Input input, Interval range, uint32_t lanes, bool clear);
  View givenSelector(GivenSelector selector, uint32_t lanes);
  Wire constants(uint32_t lanes, Interval range,
                 std::function<int64_t(uint32_t lane)> value);

  // Linear operations: all but free.

  /// `x`, which is known to lie in `fact`. Terms that cancel in value do not
  /// cancel in noise, so this is where noise is held in check.
  Wire bounded(const Wire &x, Interval fact);
  /// x mod 2^bits. It costs nothing until it is read at a finer precision.
  Wire residue(const Wire &x, unsigned bits);
  /// x / 2^bits, which must be exact.
  Wire divide(const Wire &x, unsigned bits);
  /// `x` as a single term, if it has many.
  Wire compact(const Wire &x);
  Wire map(const MatrixRef &matrix, const Wire &x, uint32_t lanesOfX);
  Wire concat(llvm::ArrayRef<std::pair<Wire, uint32_t>> wiresAndLanes);
  /// x · factor, where the server knows `factor`.
  Wire scale(const Wire &x, const Wire &factor);
  /// Lanes of `x` at an index that the server knows. `how` lacks its nodes.
  Wire take(const Wire &x, uint32_t lanesOfX, const Wire &index, Take how,
            uint32_t lanes);

  // Loops and calls.

  /// A value that starts as `initial`, and is in `range` in every turn.
  Wire carried(const Wire &initial, Loop loop, Interval range,
               unsigned precision, uint32_t lanes, bool clear);
  /// Hands `value` on to it. Returns the value after the last turn.
  Wire nextTurn(const Wire &carried, const Wire &value);

  /// These two add to the routine's lists.
  Wire parameter(Routine &routine, Interval range, unsigned precision,
                 uint32_t lanes, bool clear);
  void yield(Routine &routine, const Wire &value, unsigned precision,
             uint32_t lanes);
  NodeId call(std::shared_ptr<const Routine> routine,
              llvm::ArrayRef<Wire> arguments);
  Wire returned(NodeId call, NodeId yield);

  // Bootstraps.

  using Function = llvm::function_ref<int64_t(int64_t x)>;
  using Functions = llvm::function_ref<int64_t(uint32_t table, int64_t x)>;
  /// f(x). An affine f is free, and a negacyclic one needs no padding bit.
  Wire lookup(const Wire &x, Function f);
  Wire lookup(const Wire &x, const TableVariants &variants, Functions f);
  /// f(x) with no padding bit, whatever f is.
  Wire fullDomainLookup(const Wire &x, const TableVariants &variants,
                        Functions f);
  /// x >> bits, to within 1, from one rotation.
  Wire roughShift(const Wire &x, unsigned bits);
  /// `x` with the noise of one bootstrap, at any precision.
  Wire refresh(const Wire &x);
  /// By a rotation that no other reader shares. One that did might ask for a
  /// finer precision, from which this one would have to scale up its noise.
  Wire refreshAlone(const Wire &x);
  /// `x`, refreshed as far as it must be to be read at `precision`.
  Wire widen(const Wire &x, unsigned precision);
  /// entries[index - index.range.low].
  Wire encryptedLookup(const Wire &index, llvm::ArrayRef<Wire> entries);
  /// The same, for a table from `pack`, whose lanes `view` gathers.
  Wire encryptedLookup(const Wire &index, NodeId table, const MatrixRef &view);

  /// The same for 2^k entries, with no padding bit: from index 2^k on, it gives
  /// their negatives. The result is known to lie in `range`.
  Wire negacyclicEncryptedLookup(const Wire &index,
                                 llvm::ArrayRef<Wire> entries, Interval range);

  // Guards of ports.

  /// f(x), where anyone may have made the input `x`. If its phase is none of
  /// its range's, the result still lies between f's least and greatest values.
  Wire validate(const Wire &x, Function f);
  /// `x`, in a ciphertext that tells nothing else.
  Wire sanitize(const Wire &x);

  // Leveled operations.

  /// x · y, by a tensor product.
  Wire multiply(const Wire &x, const Wire &y);
  /// A polynomial of these 2^k coefficients, as precise as they are.
  NodeId pack(llvm::ArrayRef<Wire> coefficients, uint32_t lanes);

  /// Puts 2^countLog lanes of `entries` in each polynomial.
  NodeId pack(const Wire &entries, uint32_t lanesOfEntries, unsigned countLog,
              const MatrixRef &columns, bool fills);
  /// The bits of selectorCode(x mod 2^bits), lowest first.
  std::vector<View> selectors(const Wire &x, uint32_t lanes, unsigned bits);
  /// The selector of a wire that is 0 or 1.
  View selectorOfBit(const Wire &bit, uint32_t lanes);
  /// One of two wires, by one CMux.
  Wire choose(const View &selector, const Wire &ifTrue, const Wire &ifFalse,
              uint32_t lanes);
  /// A network on it gives its outputs modulo 2.
  View selectorSum(std::vector<View> terms, uint32_t lanes);
  NodeId network(Network network, uint32_t lanes);
  /// It needs no refresh to be read at `precision`, whatever the profile says.
  Wire readout(NodeId network, unsigned output, Interval range,
               unsigned precision = 0);

  /// A node whose value is `x`.
  NodeId materialise(const Wire &x, uint32_t lanes);

private:
  /// A function's values over the range of a wire, indexed as in Lookup.
  struct Tabulation {
    Wire input;
    TableVariants variants;
    std::vector<int64_t> values;

    Tabulation(const Wire &input, const TableVariants &variants, Functions f);
    int64_t at(uint32_t table, int64_t x) const {
      return values[table * input.size() + input.range.clamp(x) -
                    input.range.low];
    }
    Interval range() const;
    unsigned precision() const;
    std::optional<Wire> asAffine() const;
  };

  Wire bootstrap(const Tabulation &table, bool refreshes = false);
  Tabulation onPrimitiveInput(const Tabulation &table) const;
  std::optional<Tabulation> onEarlierInput(const Tabulation &table,
                                           bool refreshes) const;
  Wire splitDomain(const Tabulation &table);
  Wire record(const Tabulation &table, bool refreshes);
  Wire recordGuard(const Tabulation &table, unsigned precision, Guard guard);
  /// A lookup that no other may stand in for.
  Wire recordAlone(Lookup lookup, const Wire &input, Interval range);
  Wire widenNode(NodeId id, unsigned precision);
  Wire widenOneNode(NodeId id, unsigned precision);
  Wire refreshIfNoisy(const Wire &x);
  Wire sum(Sum sum, Interval range, uint32_t lanes);
  /// A node for the plain `x` that has this very range, which decodes it.
  NodeId decodable(const Wire &x, Interval range, uint32_t lanes);
  Wire applyMap(Map map, Interval range, uint32_t lanes);
  NodeId pack(Packing packing, uint32_t lanes);
  /// Takes the entries from before any gather or concatenation, which would
  /// copy them all.
  void readThroughMoves(Packing &packing) const;
  NodeId packTable(llvm::ArrayRef<Wire> entries, unsigned countLog,
                   uint32_t lanes);
  Wire rotate(const Wire &index, NodeId table, const MatrixRef &view,
              Interval range);

  /// `value`, as a loop or a call can take it for the node `receiver`.
  NodeId enterBody(const Wire &value, const Node &receiver);
  /// The same, with none of the noise that entered the body.
  NodeId leaveBody(const Wire &value, const Node &receiver);

  uint32_t lanesOf(const Wire &x) const;
  double gain(const Wire &x) const;
  NodeId append(Node node);
  /// An older node with the same action, that `suits`; or else the new one.
  template <class Action>
  NodeId intern(size_t hash, Node node,
                llvm::function_ref<bool(const Node &)> suits = {}) {
    for (auto [entry, end] = interned.equal_range(hash); entry != end; ++entry)
      if (const Node &old = (*this)[entry->second];
          old.lanes == node.lanes && old.as<Action>() &&
          *old.as<Action>() == *node.as<Action>() && (!suits || suits(old)))
        return entry->second;
    return interned.emplace(hash, append(std::move(node)))->second;
  }

  bool allowsFullDomain;
  std::unordered_multimap<size_t, NodeId> interned;
  llvm::DenseMap<std::pair<NodeId, unsigned>, Wire> widened;
};

} // namespace lutsmith::plan
