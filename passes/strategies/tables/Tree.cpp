// A table over several digits as a tree of bootstraps (Guimarães, Borin and
// Aranha, "Revisiting the functional bootstrap in TFHE"). The first digit is
// looked up in every subtable at once; each further digit rotates a table
// packed from the level below. The builder merges repeated subtrees and folds
// constant ones, and trees that start from one digit share its rotation.
//
// Two variants share the rotations of the later levels too (Guimarães, Borin
// and Aranha, "MOSFHET: Optimized Software for FHE over the Torus").
#include "passes/strategies/tables/Selection.h"

namespace lutsmith::plan {
namespace {

using ops::Sharing;

/// Beyond this, a tree takes thousands of rotations.
constexpr unsigned maxTreeBits = 16;
/// The widest trees are only for tables that the user wrote.
constexpr unsigned maxFusedTreeBits = 12;
/// One bootstrap wins below these, and selectors above.
constexpr unsigned leastUsefulBits = 5, mostUsefulBits = 8;
constexpr unsigned maxLevelBits = 6;
/// Tabulating so many takes as long as emitting a node.
constexpr uint64_t entriesPerNode = 16;

struct Level {
  Wire digit;
  size_t input;
  unsigned shift;
};

std::vector<Level> levelsOf(const Table &table, Operands inputs) {
  // The input that most others read is the likeliest to start their trees too.
  auto order = llvm::to_vector(llvm::seq(inputs.size()));
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return table.inputs[i]->uses; });
  Builder &builder = inputs[0]->builder;
  // A small table is cut in two, or there would be no tree.
  unsigned width = std::min(builder.lookupBits(), (table.bits() + 1) / 2);
  std::vector<Level> levels;
  for (size_t i : order)
    for (Field field :
         inputs[i]->partition({0, spanBits(table.inputs[i]->range)}, width))
      levels.push_back({inputs[i]->field(field), i, field.shift});
  return levels;
}

/// `bits` has the digits that the levels above have fixed, for each input.
Wire subtree(Builder &builder, const Table &table, Field field,
             llvm::ArrayRef<Level> levels, llvm::SmallVector<uint64_t> bits) {
  const Level &level = levels.back();
  auto with = [&](int64_t digit) {
    auto result = bits;
    result[level.input] |= digit << level.shift;
    return result;
  };
  if (levels.size() == 1)
    return builder.lookup(
        level.digit, table.variants, [&](uint32_t t, int64_t x) {
          return field.of(table.at(t, table.indexOfBits(with(x))),
                          table.site().range);
        });
  std::vector<Wire> entries;
  for (int64_t x = level.digit.range.low; x <= level.digit.range.high; ++x)
    entries.push_back(
        subtree(builder, table, field, levels.drop_back(), with(x)));
  return builder.encryptedLookup(level.digit, entries);
}

template <Sharing sharing> bool sharesBy(const Node &node) {
  auto *encrypted = node.as<EncryptedLookup>();
  return encrypted && encrypted->sharing == sharing;
}

struct Tree final : OpLowering, TableLowering {
  explicit constexpr Tree(Sharing sharing) : sharing(sharing) {}
  Sharing sharing;

  bool appliesTo(const Table &table) const override {
    return table.bits() >= 2 && table.bits() <= maxTreeBits;
  }

  bool competesFor(const Table &table) const override {
    return table.bits() >= leastUsefulBits && table.bits() <= mostUsefulBits;
  }

  bool suits(const Table &table) const override {
    return table.bits() <= maxFusedTreeBits || table.isWritten();
  }

  EncodedRef emit(const Table &table, Operands inputs) const override {
    Builder &builder = inputs[0]->builder;
    builder.scope.sharing = sharing;
    auto make = [&builder, &table,
                 levels = levelsOf(table, inputs)](Field field) {
      if (builder.scope.methods & Mvb && table.variants.count == 1)
        builder.scope.methods =
            (builder.scope.methods & ~EitherManyLut) | MustShare;
      // Subtrees that fold or merge leave no node to be charged for.
      builder.netlist.preparation += table.allEntries() / entriesPerNode;
      return subtree(builder, table, field, levels,
                     llvm::SmallVector<uint64_t>(table.inputs.size()));
    };
    return fromFields(builder, std::move(make), table.site().range,
                      table.site().lanes);
  }

  /// A private table that one rotation can take is a tree of one level.
  bool appliesTo(const Site &site) const override {
    return site.kind == Kind::Pick && !site.operands[1]->isPoint() &&
           spanBits(site.operands[1]->range) <= maxLevelBits;
  }

  EncodedRef emit(const Site &site, Operands x) const override {
    Builder &builder = x[0]->builder;
    builder.scope.sharing = sharing;
    Wire index = x[1]->word();
    unsigned bits = spanBits(x[1]->range);
    int64_t start = index.range.low;
    // The index may be constant though its range has several values.
    if (index.isConstant())
      return gather(
          x[0],
          site.matrix->derivedGather(start, site.lanes, [&](uint32_t lane) {
            return laneOfEntry(site, site.matrix->columns[lane],
                               x[1]->range.low + start);
          }));
    MatrixRef columns = site.matrix->derivedGather(
        start, rowCount(site) << bits, [&](uint32_t i) {
          return laneOfEntry(site, i >> bits,
                             x[1]->range.low + start + i % (1u << bits));
        });
    auto make = [&builder, &site, entries = x[0], index, bits,
                 columns](Field field) {
      Wire wire = entries->field(field);
      if (wire.isConstant())
        return wire;
      NodeId table = builder.pack(wire, entries->lanes, bits, columns, true);
      return builder.encryptedLookup(index, table, site.matrix);
    };
    return fromFields(builder, std::move(make), x[0]->range, site.lanes);
  }
};

} // namespace

extern const Strategy treeStrategy{
    .name = "tree",
    .needs = "a table over several digits",
    .ops = &instance<Tree, Sharing::None>,
    .tables = &instance<Tree, Sharing::None>,
};

extern const Strategy ggswBootstrapStrategy{
    .name = "ggsw-bootstrap",
    .needs = "a table over several digits",
    .traits = Speculative,
    .ops = &instance<Tree, Sharing::Ggsw>,
    .tables = &instance<Tree, Sharing::Ggsw>,
    .showsIn = sharesBy<Sharing::Ggsw>,
};

extern const Strategy unfoldedMvbStrategy{
    .name = "unfolded-mvb",
    .needs = "a table over several digits",
    .traits = Speculative,
    .ops = &instance<Tree, Sharing::Unfolded>,
    .tables = &instance<Tree, Sharing::Unfolded>,
    .prerequisite = parameters::Technique::Unfolded,
    .showsIn = sharesBy<Sharing::Unfolded>,
};

} // namespace lutsmith::plan
