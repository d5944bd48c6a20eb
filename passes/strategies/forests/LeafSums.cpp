// Adds up the leaves that the trees of a forest reach.
//
// A network's noise has a floor, so a leaf of 14 bits cannot come out as one
// ciphertext. It can come out in digits, but only a few trees' digits can be
// added before a lookup must split their sum, and 500 trees would then take a
// thousand rotations.
//
// A network gives many coefficients for the price of one, though. So each tree
// gives its leaf modulo 2, 4, 8 and so on, and whole groups of trees are added
// under each modulus. The sum modulo 2 is the total's lowest bit. The sum
// modulo 4, less that bit, is twice the next, and so on. Each step reads a
// single bit, which bears the most noise, and a group takes one rotation for
// each bit of its total.
#include "passes/strategies/forests/Trees.h"

namespace lutsmith::plan {
namespace {

/// One output of a tree, less the least that it can be.
struct Leaf {
  const MachineReader *tree;
  /// Where it starts in what the tree emits.
  unsigned shift;
  Integer largest;

  unsigned bits() const { return bitLength(largest); }
  Wire read(Field field, unsigned precision = 0) const {
    field.width = std::min(field.width, bits() - std::min(bits(), field.shift));
    if (field.width == 0)
      return 0;
    return tree->read({shift + field.shift, field.width}, precision)
        .within(field.rangeIn({0, largest}));
  }
};

/// The limbs of all outputs, by their shift and a number among those.
class Limbs {
public:
  explicit Limbs(uint32_t outputs) : outputs(outputs) {}

  void add(uint32_t output, unsigned shift, const Wire &limb) {
    unsigned number = counts[{shift, output}]++;
    auto entry =
        limbs.try_emplace({shift, number}, outputs, std::pair(Wire(), 1));
    entry.first->second[output].first = limb;
  }

  void addTo(CarrySave &total, Builder &builder) const {
    for (const auto &[place, wires] : limbs)
      total.add(outputs == 1 ? wires[0].first : builder.concat(wires),
                place.first);
  }

private:
  using Place = std::pair<unsigned, unsigned>;
  uint32_t outputs;
  std::map<Place, unsigned> counts;
  /// One wire of one lane for each output.
  std::map<Place, std::vector<std::pair<Wire, uint32_t>>> limbs;
};

/// Each sum of digits stays small enough for a lookup. It takes no rotation
/// unless the total's reader wants digits. The widest leaf comes first.
CarrySave sumOfDigits(Builder &builder, llvm::ArrayRef<Leaf> leaves) {
  CarrySave total;
  unsigned width = builder.profile[Setting::DigitBits];
  for (unsigned shift = 0; shift < leaves[0].bits(); shift += width) {
    Wire sum;
    for (const Leaf &leaf : leaves) {
      Wire digit = leaf.read({shift, width});
      if (!sum.isConstant() && (sum + digit).size() > builder.capacity())
        total.add(std::exchange(sum, 0), shift);
      sum = builder.compact(sum + digit);
    }
    total.add(sum, shift);
  }
  return total;
}

/// Adds the sum of one field of the leaves to `total`, a bit at a time.
void addBitByBit(Builder &builder, llvm::ArrayRef<Leaf> leaves, Field field,
                 CarrySave &total) {
  Wire found;
  for (unsigned bit = 0;; ++bit) {
    Wire sum;
    for (const Leaf &leaf : leaves)
      sum = builder.compact(sum + leaf.read(field, bit + 1));
    if (sum.range.high >> bit == 0)
      return;
    Wire rest = builder.divide((sum - found).within(sum.range), bit);
    Wire next = builder.residue(rest, 1);
    if (builder.limit(next) < unlimited)
      next = builder.refresh(next);
    total.add(next, field.shift + bit);
    found += next << bit;
  }
}

CarrySave sumOfGroups(Builder &builder, llvm::ArrayRef<Leaf> leaves,
                      unsigned treesLog) {
  CarrySave total;
  size_t groups = llvm::divideCeil(leaves.size(), size_t{1} << treesLog);
  for (; groups; --groups) {
    auto group = leaves.take_front(llvm::divideCeil(leaves.size(), groups));
    leaves = leaves.drop_front(group.size());
    // A coefficient must hold the sum of a field.
    unsigned bits = group[0].bits();
    unsigned fields =
        llvm::divideCeil(bits, maxNetworkPrecision - ceilLog2(group.size()));
    unsigned width = llvm::divideCeil(bits, fields);
    for (unsigned shift = 0; shift < bits; shift += width)
      addBitByBit(builder, group, {shift, width}, total);
  }
  return total;
}

CarrySave sumOfLeaves(Builder &builder, std::vector<Leaf> leaves) {
  if (leaves.empty())
    return {};
  std::ranges::stable_sort(leaves, std::greater(), &Leaf::largest);
  unsigned treesLog =
      leaves.size() > 1 ? builder.profile[Setting::SummedTreesLog] : 0;
  return treesLog ? sumOfGroups(builder, leaves, treesLog)
                  : sumOfDigits(builder, leaves);
}

} // namespace

EncodedRef
sumOfTrees(Builder &builder, const Site &site,
           const std::shared_ptr<const TreeDiagrams> &diagrams,
           llvm::function_ref<std::vector<View>(uint32_t)> selectorsOf) {
  unsigned leafBits = Trees(site).leafBits();
  std::map<uint32_t, std::vector<View>> ofFeature;
  std::deque<MachineReader> readers;
  // For each output: the least that it can be, and the rest.
  std::vector<Integer> least(site.lanes);
  std::vector<std::vector<Leaf>> leaves(site.lanes);
  for (const TreeDiagram &tree : *diagrams) {
    std::vector<View> selectors;
    for (uint32_t feature : tree.features) {
      if (!ofFeature.contains(feature))
        ofFeature[feature] = selectorsOf(feature);
      llvm::append_range(selectors, ofFeature[feature]);
    }
    bool isConstant = selectors.empty();
    if (!isConstant)
      readers.emplace_back(builder, MachineRef(diagrams, &tree.machine),
                           std::move(selectors));
    for (auto [output, range] : llvm::enumerate(tree.ranges)) {
      unsigned shift = output * leafBits;
      least[output] += range.low;
      if (isConstant)
        least[output] +=
            lowBits(shiftRight(tree.machine.root.emitted, shift), leafBits);
      else if (!range.isPoint())
        leaves[output].push_back(
            {&readers.back(), shift, range.high - range.low});
    }
  }

  Limbs limbs(site.lanes);
  for (auto [output, terms] : llvm::enumerate(leaves)) {
    CarrySave sum = sumOfLeaves(builder, terms);
    least[output] += sum.constant;
    for (const Limb &limb : sum.limbs)
      limbs.add(output, limb.shift, limb.wire);
  }
  auto [low, high] = std::ranges::minmax(least);
  CarrySave total = fromConstants(
                        builder, [least](uint32_t lane) { return least[lane]; },
                        {low, high}, site.lanes)
                        ->carrySave();
  limbs.addTo(total, builder);
  return fromCarrySave(builder, std::move(total), site.range, site.lanes);
}

} // namespace lutsmith::plan
