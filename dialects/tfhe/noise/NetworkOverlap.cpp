// The noise that a CMux adds depends only on its selector and on the difference
// of its operands. So networks that share selectors may gain the same noise,
// even where their tables differ: by an offset, a sign, or bits that are lost.
// Their sum then has more than the sum of their variances.
//
// To find such CMuxes, this runs the networks on fingerprints: polynomials
// evaluated at a root of unity modulo a prime, so that sums and rotations carry
// over. They ignore lanes, and a collision only overstates the noise.
#include "dialects/tfhe/noise/NetworkPaths.h"

#include "dialects/tfhe/Cmuxes.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith::noise {
namespace {

constexpr int64_t prime = (int64_t{1} << 61) - (1 << 21) + 1;
/// Not a square modulo the prime, so its powers include the roots of unity.
constexpr int64_t generator = 13;

/// For |x| < 2^124. Modulo the prime, 2^61 is small.
int64_t reduce(__int128 x) {
  constexpr int64_t power = int64_t{1} << 61;
  for (int round = 0; round < 2; ++round)
    x = (x >> 61) * (power - prime) + (x & (power - 1));
  int64_t rest = int64_t(x) % prime;
  return rest < 0 ? rest + prime : rest;
}
int64_t times(int64_t a, int64_t b) { return reduce(__int128(a) * b); }

int64_t power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent; exponent /= 2, base = times(base, base))
    if (exponent % 2)
      result = times(result, base);
  return result;
}

/// The same for all rotations of a polynomial, its negative among them.
int64_t upToRotation(int64_t fingerprint) {
  for (uint32_t order = 2 * model::maxPolynomialSize; order > 1; order /= 2)
    fingerprint = times(fingerprint, fingerprint);
  return fingerprint;
}

/// The fingerprints of leaves. A sum's is the sum of its terms', so that a CMux
/// of x and x + d is seen to gain the same noise as one of y and y + d.
class LeafFingerprints {
public:
  explicit LeafFingerprints(func::FuncOp function) {
    for (CombineOp op : function.getOps<CombineOp>()) {
      int64_t sum = 0;
      for (auto [term, weight] : llvm::zip(op.getInputs(), op.getWeights()))
        if (!isPlain(term))
          sum = reduce(sum + times(of(term), reduce(weight)));
      sums[op] = sum;
    }
  }

  int64_t of(Value value) const {
    return sums.lookup_or(value, reduce(size_t(hash_value(value))));
  }

private:
  DenseMap<Value, int64_t> sums;
};

/// What depends only on a network's diagram, which many networks may share.
class DiagramFingerprints {
public:
  static auto identityOf(NetworkOp op) {
    return std::tuple(Attribute(op.getCmuxesAttr()),
                      Attribute(op.getValuesAttr()), op.getLeaves().size(),
                      op.getSlots(), op.getPrecision());
  }

  explicit DiagramFingerprints(NetworkOp op) : op(op) {
    int64_t root = power(generator, (prime - 1) / (2 * slots));
    while (roots.size() < 2 * slots)
      roots.push_back(times(roots.back(), root));
    for (const Cmux &cmux : cmuxesOf(op))
      for (const Edge &edge : {cmux.if_false(), cmux.if_true()})
        ++readers[edge.node() + 1];
    for (const Cmux &cmux : cmuxesOf(op)) {
      Phases base = follow(cmux.if_false()), other = follow(cmux.if_true());
      __int128 sum = 0;
      for (uint32_t i = 0; i < slots; ++i)
        sum += __int128(int32_t(other[i] - base[i])) * roots[i];
      clearDifferences.push_back(reduce(sum));
      nodes.push_back(std::move(base));
    }
    nodes.clear();
  }

  /// The fingerprint of each power of Y.
  std::vector<int64_t> roots{1};
  /// For each CMux, of the clear parts of its operands.
  std::vector<int64_t> clearDifferences;

private:
  /// The top halves of the phases, which wrap as a fingerprint would not.
  using Phases = std::vector<uint32_t>;

  Phases follow(const Edge &edge) {
    Phases result(slots);
    // The terms are at most as many as the slots, so they wrap at most once.
    auto add = [&](uint32_t position, auto terms, int shift) {
      uint32_t sign = position & slots ? -1 : 1, start = position % slots;
      size_t unwrapped = std::min<size_t>(terms.size(), slots - start);
      for (size_t i = 0; i < unwrapped; ++i)
        result[start + i] += sign * shifted(terms[i], shift);
      for (size_t i = unwrapped; i < terms.size(); ++i)
        result[i - unwrapped] -= sign * shifted(terms[i], shift);
    };
    Phases &node = nodes[edge.node() + 1];
    add(edge.rotation(), ArrayRef(node), 32);
    ArrayRef<int16_t> values = op.getValues();
    add(edge.position(),
        values.drop_front(std::min<size_t>(edge.begin(), values.size()))
            .take_front(std::min(edge.length(), slots)),
        64 - op.getPrecision());
    if (--readers[edge.node() + 1] == 0)
      node = Phases();
    return result;
  }

  template <class Word> static uint32_t shifted(Word word, int shift) {
    return uint64_t{std::make_unsigned_t<Word>(word)} << shift >> 32;
  }

  NetworkOp op;
  uint32_t slots = op.getSlots();
  /// Of the node -1, the leaves and the CMuxes, in that order.
  std::vector<Phases> nodes = std::vector<Phases>(op.getLeaves().size() + 1);
  std::vector<uint32_t> readers =
      std::vector<uint32_t>(nodes.size() + op.getCmuxCount());
};

/// For each CMux. Those that may gain equal noise get equal keys.
std::vector<size_t> keysOf(NetworkOp op, const DiagramFingerprints &diagram,
                           const LeafFingerprints &leaves) {
  // Of the leaves and the external products in each node, from the node -1 on.
  std::vector<int64_t> nodes{0};
  for (Value leaf : op.getLeaves())
    nodes.push_back(leaves.of(leaf));
  auto follow = [&](const Edge &edge) {
    return times(nodes[edge.node() + 1],
                 diagram.roots[edge.rotation() % diagram.roots.size()]);
  };
  std::vector<size_t> keys;
  for (auto [cmux, clear] : llvm::zip(cmuxesOf(op), diagram.clearDifferences)) {
    Value selector = op.getSelectors()[cmux.selector()];
    int64_t base = follow(cmux.if_false()), other = follow(cmux.if_true());
    int64_t difference = reduce(other - base + clear);
    int64_t kind = upToRotation(difference);
    size_t factor = llvm::hash_combine(selector, kind);
    // Any selector rounds an encrypted difference alike. A clear one gains next
    // to no noise, and counts only as part of a subdiagram that is repeated.
    keys.push_back(
        other != base ? size_t(kind)
                      : size_t(llvm::hash_combine(factor, upToRotation(base))));
    nodes.push_back(reduce(base + times(difference, reduce(factor))));
  }
  return keys;
}

/// Whether its noise may be added to another's before a rotation removes it.
bool mayMeetOtherNoise(Operation *op) {
  // It is seldom rescaled or moved more often, and the search is recursive.
  constexpr int maxSteps = 3;
  auto meets = [](auto &self, Operation *source, int steps) -> bool {
    return llvm::any_of(source->getUses(), [&](OpOperand &use) {
      Operation *user = use.getOwner();
      if (isa<func::ReturnOp>(user) ||
          (rotates(user) && use.getOperandNumber() == 0))
        return false;
      auto map = dyn_cast<MapOp>(user);
      bool onlyMoves =
          map ? !map.getStarts()
              : isa<CombineOp>(user) && user->getNumOperands() == 1;
      return !onlyMoves || steps == maxSteps || self(self, user, steps + 1);
    });
  };
  return meets(meets, op, 0);
}

} // namespace

DenseMap<Operation *, uint32_t> overlapDepths(func::FuncOp function) {
  // Where each lane has its own table, that may equal any other.
  DenseSet<Value> onAnyTable;
  for (NetworkOp op : function.getOps<NetworkOp>())
    if (op.getBeginOfLane())
      onAnyTable.insert_range(op.getSelectors());

  LeafFingerprints leaves(function);
  DenseMap<decltype(DiagramFingerprints::identityOf({})), DiagramFingerprints>
      diagrams;
  DenseMap<Operation *, std::vector<size_t>> keys;
  // Null for a key that several networks have.
  DenseMap<uint64_t, Operation *> holders;
  for (NetworkOp op : function.getOps<NetworkOp>()) {
    if (llvm::all_of(op.getSelectors(), std::mem_fn(&Value::hasOneUse)) ||
        !mayMeetOtherNoise(op))
      continue;
    const DiagramFingerprints &diagram =
        diagrams.try_emplace(DiagramFingerprints::identityOf(op), op)
            .first->second;
    keys[op] = keysOf(op, diagram, leaves);
    for (auto [cmux, key] : llvm::zip(cmuxesOf(op), keys[op])) {
      if (Value selector = op.getSelectors()[cmux.selector()];
          onAnyTable.contains(selector))
        key = hash_value(selector);
      // The map reserves the largest keys.
      key /= 2;
      if (Operation *&holder = holders.try_emplace(key, op).first->second;
          holder != op)
        holder = nullptr;
    }
  }

  DenseMap<Operation *, uint32_t> depths;
  for (const auto &[op, ofCmux] : keys)
    depths[op] = longestPath(cast<NetworkOp>(op), [&](size_t i, const Cmux &) {
      return !holders.at(ofCmux[i]);
    });
  return depths;
}

} // namespace lutsmith::noise
