// A sum of many bits, added up in the exponent of X.
//
// Adding a bit turns a polynomial, which takes one CMux however large the sum
// is so far. The polynomial is a table of the sum's digits. A ring has room for
// a sum of about ten bits, so a wider one is done in *windows* of columns.
//
// No carry is passed from one window to the next. Instead each also adds a few
// guard columns below its own, less the digits of the result there, which are
// known by then. What is missing is only the carry into the guard columns. That
// is less than their span, so rounding up removes it. In decimal, with one
// guard column: 157 + 168 ends in 25, and 15 + 16 - 2 = 29 rounds up to the
// digit 3.
#include "passes/strategies/machines/FormulaMachine.h"

namespace lutsmith::plan {
namespace {

struct Window {
  /// It gives `width` bits from `shift` on.
  unsigned shift, width, guardBits;
  /// To be added to the terms, beside the formula's constant.
  Integer offset;
  /// Of the terms.
  Integer largest;
  MachineRef machine;
};

class WindowPlanner {
public:
  WindowPlanner(const Circuit &circuit, std::vector<uint64_t> coding,
                unsigned bits, unsigned digitBits, unsigned slotsLog)
      : circuit(circuit), carries(circuit.heap.carries()),
        ownSource(llvm::count(coding, 0)), bits(bits), digitBits(digitBits),
        slotsLog(slotsLog) {
    coding.insert(coding.end(), bits / digitBits, digitBits);
    writer.emplace(circuit.gates, coding);
  }

  std::vector<Window> run() {
    std::vector<Window> windows;
    for (unsigned shift = 0; shift < bits; shift += windows.back().width) {
      unsigned guard = 0, width = digitBits;
      while (carryInto(shift - guard) >> guard)
        ++guard;
      while (shift + width < bits && fits(shift, width + digitBits, guard))
        width += digitBits;
      Heap heap = termsOf(shift, std::min(width, bits - shift), guard);
      Integer offset = std::exchange(heap.constant, 0),
              largest = heap.range().high;
      if (bitLength(largest) > slotsLog + 1)
        throw Unsuitable("a sum has too many terms for the exponent");
      windows.push_back(
          {shift, width, guard, offset, largest,
           std::make_shared<Machine>(writer->writeWeights(heap))});
    }
    return windows;
  }

private:
  uint32_t carryInto(unsigned column) const {
    return carries[std::min<size_t>(column, carries.size() - 1)];
  }

  Heap termsOf(unsigned shift, unsigned width, unsigned guard) {
    unsigned first = shift - guard;
    Heap heap(carryInto(first));
    for (const auto &[bit, weight] : circuit.heap.terms)
      heap.add(bit, lowBits(shiftRight(weight, first), guard + width));
    for (unsigned i = 0; i < guard && carryInto(first); ++i)
      heap.add(writer->gates.input(ownSource, first + i), -powerOfTwo(i));
    return heap;
  }

  /// Whether one polynomial holds all the window's digits, for every sum.
  bool fits(unsigned shift, unsigned width, unsigned guard) {
    Heap heap = termsOf(shift, std::min(width, bits - shift), guard);
    return spanBits(heap.range()) + ceilLog2(width / digitBits) <= slotsLog;
  }

  const Circuit &circuit;
  std::vector<uint32_t> carries;
  /// The result's own digits follow the formula's sources.
  uint32_t ownSource;
  unsigned bits, digitBits, slotsLog;
  std::optional<MachineWriter> writer;
};

struct BitHeap final : FormulaLowering {
  Reach reach() const override { return Reach::Arithmetic; }

  bool appliesTo(const Formula &formula) const override {
    return formula.circuit->largestCarry > 1 || !formula.circuit->heap.asBits();
  }

  EncodedRef emit(const Formula &formula, Operands inputs) const override {
    Builder &builder = inputs[0]->builder;
    const Site &site = *formula.site;
    SourceSelectors selectors(formula, inputs);
    unsigned digitBits = builder.profile[Setting::SelectorBits];
    unsigned slotsLog = builder.profile[Setting::SlotsLog];
    std::vector<uint64_t> key = selectors.coding;
    key.insert(key.end(), {site.range.width(), digitBits, slotsLog});
    auto windows =
        formula.circuit->remembered<std::vector<Window>>(std::move(key), [&] {
          return WindowPlanner(*formula.circuit, selectors.coding,
                               site.range.width(), digitBits, slotsLog)
              .run();
        });

    // By the shift of each window, its sum from there on.
    std::map<unsigned, EncodedRef> sums;
    for (const Window &window : *windows) {
      Integer low =
          window.offset +
          lowBits(shiftRight(formula.constant, window.shift - window.guardBits),
                  window.guardBits + window.width);
      EncodedRef &sum = sums[window.shift] = dropLowBits(
          runMachineInExponent(builder, window.machine, selectors.views,
                               {low, low + window.largest}, site.lanes, low),
          window.guardBits);
      for (unsigned shift = 0; shift < window.width; shift += digitBits)
        llvm::append_range(selectors.views,
                           builder.selectors(sum->field({shift, digitBits}),
                                             site.lanes, digitBits));
    }
    auto digit = [&](Field field) {
      auto [shift, sum] = *std::prev(sums.upper_bound(field.shift));
      return sum->field({field.shift - shift, field.width});
    };
    return fromBits(builder, digitBits, digit, site.range, site.lanes);
  }
};

} // namespace

extern const Strategy bitHeapStrategy{
    .name = "bit-heap",
    .needs = "a sum of a few values, or of many bits",
    .traits = LeadsPlans | ReadsSelectors,
    .formulas = &instance<BitHeap>,
};

} // namespace lutsmith::plan
