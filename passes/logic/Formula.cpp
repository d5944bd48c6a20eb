// Reads the graph into formulas, one site after another.
//
// Each op is applied to the heaps of its operands. An operand that is a *leaf*
// is taken as its own bits instead, and gets a formula of its own. A site
// becomes a leaf if no heap spells it, if a reader needs its carries done, if
// it is shared and costly to repeat, or if its reader would grow too large.
#include "passes/logic/Formula.h"

#include "passes/logic/LaneViews.h"
#include "passes/logic/Spelling.h"
#include "passes/values/CarrySave.h"

#include "llvm/Support/SaveAndRestore.h"

namespace lutsmith::plan {
namespace {

/// A path through a diagram adds noise at each input that it reads. A longer
/// one would need a finer gadget for all the program's selectors.
constexpr uint32_t maxReadsOfGate = 512, maxReadsOfHeap = 4096;
/// Turning a bit into a selector costs about a hundred CMuxes. So a shared
/// value is repeated in each reader if it has at most so many reads a bit.
constexpr uint32_t repeatableReadsOfBit = 5, repeatableReadsOfSum = 16;
/// Far from zero, a value has many more bits than tell it apart.
constexpr unsigned maxExcessBits = 8;
/// These bound the stack, and the compile time in terms and lanes visited.
constexpr unsigned maxNesting = 64;
constexpr uint64_t maxFormulaWork = 1 << 21;

class FormulaFinder {
public:
  FormulaFinder(const Graph &graph, Reach reach)
      : graph(graph), reach(reach), isLeaf(graph.sites.size()), isRoot(isLeaf),
        needsCarries(isLeaf) {}

  std::map<SiteId, Formula> run() {
    markReaders();
    for (const Site &site : graph.sites) {
      const Spelling *whole = spell(site, nullptr);
      if (whole ? !fits(*whole) || !isWorthReadingThrough(site, *whole)
                : !dependsOnLane(site))
        isLeaf[site.id] = true;
      if (!whole)
        for (const Site *operand : site.operands)
          isRoot[operand->id] = true;
    }
    std::map<SiteId, Formula> formulas;
    for (const Site &site : graph.sites)
      if (const auto &whole = known[{site.id, nullptr}];
          isRoot[site.id] && whole && whole->costlyOps && !site.clear &&
          !whole->heap.terms.empty() && settles(site, *whole) && fits(*whole))
        formulas.emplace(site.id, formulaOf(site, *whole));
    return formulas;
  }

private:
  static bool compares(const Site &site) {
    return site.is(Operator::Less) || site.is(Operator::Equal);
  }
  static bool chooses(const Site &site) {
    return site.kind == Kind::Select || site.is(Operator::Min) ||
           site.is(Operator::Max);
  }
  /// Whether it may have a spelling under some views only.
  static bool dependsOnLane(const Site &site) {
    return site.kind == Kind::Concat || site.kind == Kind::Constant ||
           site.kind == Kind::Linear ||
           (site.kind == Kind::Binary &&
            site.operands[1]->kind == Kind::Constant);
  }
  /// Whether the heap and its modulus determine the value.
  static bool settles(const Site &site, const Spelling &spelling) {
    return spelling.isExact() ||
           (site.range.low >= 0 && site.range.width() <= spelling.exactBits);
  }

  void markReaders() {
    for (const Graph::Output &output : graph.outputs)
      isRoot[output.site->id] = needsCarries[output.site->id] = true;
    for (const Site &site : llvm::reverse(graph.sites)) {
      bool takesSums = site.isLinear() || compares(site) || chooses(site) ||
                       (site.kind == Kind::Unpack && site.shifts[0] == 0) ||
                       (site.onlyMoves() && !needsCarries[site.id]);
      for (const Site *operand : site.operands) {
        needsCarries[operand->id] |= !takesSums;
        // Other strategies may well serve these readers better.
        isRoot[operand->id] |= chooses(site);
      }
      isRoot[site.id] |= compares(site);
    }
  }

  bool isWorthReadingThrough(const Site &site, const Spelling &whole) const {
    bool isBinary = whole.isExact() && whole.heap.asBits();
    if (whole.nesting >= maxNesting || (!isBinary && needsCarries[site.id]))
      return false;
    if (site.lanesRead <= site.lanes || !whole.costlyOps)
      return true;
    uint64_t reads = gates.readsOf(whole.heap), bits = site.range.width();
    uint64_t repeats = (site.lanesRead - 1) / site.lanes;
    return reach == Reach::Arithmetic &&
           (isBinary ? reads <= repeatableReadsOfBit * bits
                     : reads * repeats <= repeatableReadsOfSum * bits);
  }

  // Operands.

  Spelling asLeaf(const Site &site, LaneView view) {
    isRoot[site.id] = true;
    auto [entry, isNew] = sourceIds.try_emplace({&site, view}, sources.size());
    if (isNew)
      sources.push_back(entry->first);
    bool isSigned = site.range.low < 0;
    auto bit = [&, source = entry->second](unsigned index) {
      Range above = shiftRight(site.range, index);
      return above.isPoint() ? Literal::ofConstant(above.low.lowWord() & 1)
                             : gates.input(source, index);
    };
    BitString bits;
    for (unsigned index = 0; index + isSigned < site.range.width(); ++index)
      bits.low.push_back(bit(index));
    bits.fill = isSigned ? bit(bits.low.size()) : Literal();
    return {Heap(bits)};
  }

  /// An operand as `reader` can use it.
  Spelling read(const Site &reader, const Site &operand, LaneView view) {
    if (operand.isPoint())
      return {operand.range.low};
    // A choice that the user made for one op must not be fused away.
    bool staysApart =
        (isLeaf[operand.id] && !isCarved(reader, operand, view)) ||
        operand.preferred != reader.preferred;
    const Spelling *own = operand.kind == Kind::Constant || !staysApart
                              ? spell(operand, view)
                              : nullptr;
    bool keepsCongruence =
        reader.isLinear() || reader.onlyMoves() ||
        (reader.kind == Kind::Unpack && reader.shifts[0] == 0);
    if (own && (own->isExact() ||
                (keepsCongruence && own->exactBits >= neededBy(reader))))
      return *own;
    return asLeaf(operand, view);
  }

  /// Sums read through fields that are carved, which may be carved again.
  bool isCarved(const Site &reader, const Site &operand, LaneView view) const {
    auto found = known.find({operand.id, view});
    return reader.isLinear() && found != known.end() && found->second &&
           found->second->isCarved && found->second->nesting < maxNesting;
  }

  static unsigned neededBy(const Site &reader) {
    return reader.onlyMoves() ? 0 : reader.demandOn(0);
  }

  // Ops.

  /// Null if the op is none that formulas know.
  const Spelling *spell(const Site &site, LaneView view) {
    auto found = known.find({site.id, view});
    if (found == known.end()) {
      if (nesting >= 2 * maxNesting)
        return nullptr;
      llvm::SaveAndRestore deeper(nesting, nesting + 1);
      found =
          known.emplace(std::pair(site.id, view), spellWithinLimits(site, view))
              .first;
    }
    return found->second ? &*found->second : nullptr;
  }

  /// Makes leaves of the operands, the largest first, until the result fits.
  std::optional<Spelling> spellWithinLimits(const Site &site, LaneView view) {
    if (work + views.work > maxFormulaWork || site.isPoint() ||
        llvm::any_of(site.operands, [](const Site *operand) {
          return !operand->isPoint() &&
                 operand->range.width() >
                     spanBits(operand->range) + maxExcessBits;
        }))
      return std::nullopt;
    for (;;) {
      Operands operands{*this, site};
      std::optional<Spelling> result = apply(site, view, operands);
      if (!result)
        return result;
      work += 1 + result->heap.terms.size();
      result->nesting = operands.nesting + 1;
      result->costlyOps += operands.costlyOps;
      if (fits(*result) ||
          (result->isCarved && result->heap.terms.size() <= maxReadsOfGate))
        return result;
      if (!operands.largest || isLeaf[operands.largest->id])
        return std::nullopt;
      isLeaf[operands.largest->id] = true;
    }
  }

  bool fits(const Spelling &spelling) const {
    const Heap &heap = spelling.heap;
    if (llvm::any_of(heap.terms,
                     [&](const WeightedBit &term) {
                       return gates[term.bit].reads > maxReadsOfGate;
                     }) ||
        gates.readsOf(heap) > maxReadsOfHeap)
      return false;
    if (spelling.isExact() && heap.asBits())
      return true;
    return reach == Reach::Arithmetic && canAddUp(heap);
  }

  /// Reads the operands of one op, and keeps count of what is in them.
  struct Operands {
    FormulaFinder &finder;
    const Site &reader;
    unsigned costlyOps = 0, nesting = 0;
    /// Of those that could still become leaves.
    const Site *largest = nullptr;
    uint32_t largestReads = 0;

    Spelling sum(size_t index, LaneView view) {
      const Site &operand = *reader.operands[index];
      Spelling result = finder.read(reader, operand, view);
      costlyOps += result.costlyOps;
      nesting = std::max(nesting, result.nesting);
      if (uint32_t reads = finder.gates.readsOf(result.heap);
          result.costlyOps && reads > largestReads)
        std::tie(largest, largestReads) = std::pair(&operand, reads);
      result.costlyOps = 0;
      return result;
    }

    BitString bits(size_t index, LaneView view) {
      Spelling result = sum(index, view);
      std::optional<BitString> own = result.heap.asBits();
      return own && result.isExact()
                 ? *own
                 : *finder.asLeaf(*reader.operands[index], view).heap.asBits();
    }

    /// Of the first operand, even if that is a leaf.
    std::optional<Spelling> carved(LaneView view, const Integer &mask,
                                   unsigned shift) {
      const Site &operand = *reader.operands[0];
      const Spelling *sum = operand.preferred == reader.preferred
                                ? finder.spell(operand, view)
                                : nullptr;
      if (!sum || sum->nesting >= maxNesting)
        return std::nullopt;
      std::optional<Spelling> part = carve(*sum, mask, shift);
      nesting = part ? sum->nesting : nesting;
      return part;
    }

    std::optional<Integer> constant(size_t index, LaneView view) {
      const Site &operand = *reader.operands[index];
      if (operand.isPoint())
        return operand.range.low;
      if (operand.kind != Kind::Constant)
        return std::nullopt;
      return finder.views.uniform(
          operand, view, [&](uint32_t lane) { return operand.data[lane]; });
    }
  };

  std::optional<Spelling> apply(const Site &site, LaneView view, Operands &x) {
    switch (site.kind) {
    case Kind::Constant:
      if (auto value = views.uniform(
              site, view, [&](uint32_t lane) { return site.data[lane]; }))
        return Spelling{*value};
      return std::nullopt;
    case Kind::Assume:
      return x.sum(0, view);
    case Kind::Gather:
      return x.sum(
          0, views.through(site, view, *site.operands[0], [&](uint32_t lane) {
            return site.matrix->columns[lane];
          }));
    case Kind::Concat:
      return onePart(site, view, x);
    case Kind::Unpack:
      return field(site.shifts[0], site.width, view, x);
    case Kind::Linear:
      return rows(site, view, x);
    case Kind::Pack: {
      Spelling total;
      for (auto [index, shift] : llvm::enumerate(site.shifts))
        total.add(x.sum(index, view), powerOfTwo(shift));
      return std::move(total).finished();
    }
    case Kind::Select: {
      Literal condition = x.bits(0, view)[0];
      Heap ifTrue = x.sum(1, view).heap;
      return choice(gates, condition, ifTrue, x.sum(2, view).heap);
    }
    case Kind::Binary:
      return binary(site, view, x);
    default:
      return std::nullopt;
    }
  }

  std::optional<Spelling> onePart(const Site &site, LaneView view,
                                  Operands &x) {
    if (!view)
      return std::nullopt;
    std::vector<uint32_t> starts{0};
    for (const Site *part : site.operands)
      starts.push_back(starts.back() + part->lanes);
    work += starts.size();
    auto part = views.uniform(site, view, [&](uint32_t lane) -> size_t {
      return llvm::upper_bound(starts, lane) - starts.begin() - 1;
    });
    if (!part)
      return std::nullopt;
    return x.sum(*part, views.through(site, view, *site.operands[*part],
                                      [&](uint32_t lane) {
                                        return lane - starts[*part];
                                      }));
  }

  Spelling field(unsigned shift, unsigned width, LaneView view, Operands &x) {
    if (shift == 0 && width)
      return x.sum(0, view).wrapped(width);
    if (auto part = x.carved(
            view, shiftLeft(width ? powerOfTwo(width) - 1 : -1, shift), shift))
      return *part;
    BitString all = x.bits(0, view), part{{}, width ? Literal() : all.fill};
    for (size_t i = shift; i < (width ? shift + width : all.low.size()); ++i)
      part.low.push_back(all[i]);
    return {Heap(part)};
  }

  /// Where all the viewed rows have the same weights.
  std::optional<Spelling> rows(const Site &site, LaneView view, Operands &x) {
    const Matrix &matrix = *site.matrix;
    constexpr uint32_t longestRow = 256, mostEntries = 1 << 14;
    if (matrix.longestRow > longestRow || matrix.columns.size() > mostEntries)
      return std::nullopt;
    auto weights = views.uniform(site, view, [&](uint32_t row) {
      return llvm::ArrayRef(matrix.weights)
          .slice(matrix.starts[row],
                 matrix.starts[row + 1] - matrix.starts[row]);
    });
    if (!weights)
      return std::nullopt;
    Spelling total;
    for (auto [place, weight] : llvm::enumerate(*weights))
      total.add(
          x.sum(0, views.through(
                       site, view, *site.operands[0],
                       [&](uint32_t row) {
                         return matrix.columns[matrix.starts[row] + place];
                       })),
          weight);
    return std::move(total).finished();
  }

  std::optional<Spelling> product(const Site &site, LaneView view,
                                  Operands &x) {
    for (size_t factor : {1, 0})
      if (std::optional<Integer> constant = x.constant(factor, view)) {
        Spelling total;
        total.add(x.sum(1 - factor, view), *constant);
        return std::move(total).finished();
      }
    for (size_t mask : {0, 1})
      if (site.operands[mask]->range == Range{0, 1}) {
        Literal condition = x.bits(mask, view)[0];
        return choice(gates, condition, x.sum(1 - mask, view).heap, {});
      }
    return std::nullopt;
  }

  std::optional<Spelling> binary(const Site &site, LaneView view, Operands &x) {
    using enum Operator;
    switch (site.op) {
    case Add:
    case Sub: {
      Spelling total = x.sum(0, view);
      total.add(x.sum(1, view), site.op == Add ? 1 : -1);
      return std::move(total).finished();
    }
    case Mul:
      return product(site, view, x);
    case Shr:
      if (std::optional<Integer> count = x.constant(1, view))
        return field(int64_t(Range{0, maxValueWidth}.clamp(*count)), 0, view,
                     x);
      return std::nullopt;
    case And:
    case Or:
    case Xor: {
      if (auto mask = site.op == And ? x.constant(1, view) : std::nullopt)
        if (auto part = x.carved(view, *mask, 0))
          return part;
      BitString first = x.bits(0, view);
      return bitwise(gates, first, x.bits(1, view), [&](Literal a, Literal b) {
        return site.op == And  ? gates.both(a, b)
               : site.op == Or ? gates.either(a, b)
                               : gates.differ(a, b);
      });
    }
    case Min:
    case Max:
    case Less:
    case Equal: {
      if (reach != Reach::Arithmetic)
        return std::nullopt;
      Heap first = x.sum(0, view).heap;
      return comparison(gates, site.op, first, x.sum(1, view).heap);
    }
    default:
      return std::nullopt;
    }
  }

  // Results.

  Formula formulaOf(const Site &site, Spelling spelling) {
    Formula formula{&site};
    formula.wrapBits = spelling.isExact() ? 0 : spelling.exactBits;
    formula.isCarved = spelling.isCarved;
    auto circuit = std::make_shared<Circuit>();
    llvm::SmallDenseMap<uint32_t, uint32_t> numbers;
    auto number = [&](uint32_t source) {
      auto [entry, isNew] = numbers.try_emplace(source, numbers.size());
      if (auto [input, view] = sources[source]; isNew) {
        size_t place =
            llvm::find(formula.inputs, input) - formula.inputs.begin();
        if (place == formula.inputs.size())
          formula.inputs.push_back(input);
        formula.sources.push_back({place, views.matrixOf(view)});
      }
      return entry->second;
    };
    spelling.heap.sortByColumn();
    circuit->heap =
        Gates::Copier{gates, circuit->gates, number}.copy(spelling.heap);
    formula.constant = std::exchange(circuit->heap.constant, 0);
    circuit->reads = circuit->gates.readsOf(circuit->heap);
    circuit->largestCarry = std::ranges::max(circuit->heap.carries());
    formula.circuit = *circuits.insert(std::move(circuit)).first;
    return formula;
  }

  struct ByContents {
    bool operator()(const std::shared_ptr<const Circuit> &a,
                    const std::shared_ptr<const Circuit> &b) const {
      return a->heap != b->heap ? a->heap < b->heap : a->gates < b->gates;
    }
  };

  const Graph &graph;
  const Reach reach;
  /// For each site. A root is read as a whole by something.
  std::vector<char> isLeaf, isRoot, needsCarries;

  Gates gates;
  std::map<std::pair<SiteId, LaneView>, std::optional<Spelling>> known;
  LaneViews views;
  std::vector<std::pair<const Site *, LaneView>> sources;
  llvm::DenseMap<std::pair<const Site *, LaneView>, uint32_t> sourceIds;
  std::set<std::shared_ptr<const Circuit>, ByContents> circuits;
  unsigned nesting = 0;
  uint64_t work = 0;
};

} // namespace

std::map<SiteId, Formula> findFormulas(const Graph &graph, Reach reach) {
  return FormulaFinder(graph, reach).run();
}

} // namespace lutsmith::plan
