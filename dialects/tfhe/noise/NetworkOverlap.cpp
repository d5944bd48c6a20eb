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
  return power(fingerprint, 2 * model::maxPolynomialSize);
}

/// A ciphertext, as the sum of two parts.
struct Fingerprint {
  /// The fingerprint of the leaves and the external products in it.
  int64_t encrypted = 0;
  /// The top halves of the phases, which wrap as a fingerprint would not.
  std::vector<uint32_t> clear;
};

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

class Fingerprinter {
public:
  Fingerprinter(NetworkOp op, const LeafFingerprints &leaves)
      : op(op), slots(op.getSlots()), precision(op.getPrecision()),
        values(op.getValues()) {
    int64_t root = power(generator, (prime - 1) / (2 * slots));
    while (roots.size() < 2 * slots)
      roots.push_back(times(roots.back(), root));
    for (Value leaf : op.getLeaves())
      nodes.push_back({leaves.of(leaf)});
    readers.resize(nodes.size() + op.getCmuxCount());
    for (const Cmux &cmux : cmuxesOf(op))
      for (const Edge &edge : {cmux.if_false(), cmux.if_true()})
        ++readers[edge.node() + 1];
  }

  /// Takes the CMuxes in order. Those that may gain equal noise get equal keys.
  size_t keyOf(const Cmux &cmux) {
    Value selector = op.getSelectors()[cmux.selector()];
    Fingerprint base = follow(cmux.if_false()), other = follow(cmux.if_true());
    __int128 sum = other.encrypted - base.encrypted;
    for (uint32_t i = 0; i < slots; ++i)
      sum += __int128(int32_t(other.clear[i] - base.clear[i])) * roots[i];
    int64_t difference = reduce(sum), kind = upToRotation(difference);
    size_t factor = llvm::hash_combine(selector, kind);
    // Any selector rounds an encrypted difference alike. A clear one gains next
    // to no noise, and counts only as part of a subdiagram that is repeated.
    size_t key =
        other.encrypted != base.encrypted
            ? size_t(kind)
            : size_t(llvm::hash_combine(factor, upToRotation(base.encrypted)));
    base.encrypted = reduce(base.encrypted + times(difference, reduce(factor)));
    nodes.push_back(std::move(base));
    return key;
  }

private:
  Fingerprint follow(const Edge &edge) {
    Fingerprint &node = nodes[edge.node() + 1];
    Fingerprint result{
        times(node.encrypted, roots[edge.rotation() % (2 * slots)]),
        std::vector<uint32_t>(slots)};
    auto add = [&](uint32_t position, uint32_t phase) {
      result.clear[position & (slots - 1)] += position & slots ? -phase : phase;
    };
    for (uint32_t position = edge.rotation(); uint32_t phase : node.clear)
      add(position++, phase);
    ArrayRef<int16_t> rest =
        values.drop_front(std::min<size_t>(edge.begin(), values.size()));
    for (uint32_t position = edge.position();
         uint16_t value : rest.take_front(edge.length()))
      add(position++, uint64_t{value} << (64 - precision) >> 32);
    if (--readers[edge.node() + 1] == 0)
      node = Fingerprint();
    return result;
  }

  NetworkOp op;
  uint32_t slots, precision;
  ArrayRef<int16_t> values;
  /// The fingerprint of each power of Y.
  std::vector<int64_t> roots{1};
  /// Of the node -1, the leaves and the CMuxes, in that order.
  std::vector<Fingerprint> nodes{Fingerprint()};
  std::vector<uint32_t> readers;
};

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
  DenseMap<Operation *, std::vector<size_t>> keys;
  // Null for a key that several networks have.
  DenseMap<uint64_t, Operation *> holders;
  for (NetworkOp op : function.getOps<NetworkOp>()) {
    if (llvm::all_of(op.getSelectors(), std::mem_fn(&Value::hasOneUse)) ||
        !mayMeetOtherNoise(op))
      continue;
    Fingerprinter fingerprinter(op, leaves);
    for (const Cmux &cmux : cmuxesOf(op)) {
      size_t key = fingerprinter.keyOf(cmux);
      if (Value selector = op.getSelectors()[cmux.selector()];
          onAnyTable.contains(selector))
        key = hash_value(selector);
      // The map reserves the largest keys.
      keys[op].push_back(key /= 2);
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
