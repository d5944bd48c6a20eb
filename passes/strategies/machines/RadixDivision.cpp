// Long division in which one decision diagram finds several bits of the
// quotient. It compares the remainder so far with multiples of the divisor, by
// bisection, and then subtracts the greatest that fits. So each step takes one
// round of circuit bootstraps, all at once, where a subtraction by lookups
// takes a chain of rotations for every bit.
#include "passes/strategies/arithmetic/Division.h"
#include "passes/strategies/machines/FormulaMachine.h"

namespace lutsmith::plan {
namespace {

/// Measured on 32 bits. With each further bit, a step has over twice the
/// CMuxes.
constexpr unsigned quotientBits = 2;
/// The CMuxes grow with the square of this, and each takes time to plan.
constexpr unsigned maxOperandBits = 64;

/// A step's sources, in order.
enum Source { NextBits, Remainder, Divisor };

/// Emits the new remainder in `width` bits, and the quotient's digit above it.
/// Each source has the number of bits that `widths` gives.
Machine stepMachine(llvm::ArrayRef<uint64_t> coding,
                    std::array<unsigned, 3> widths, unsigned width) {
  MachineWriter writer({}, coding);
  auto afterTaking = [&](int64_t multiple) {
    Heap heap;
    Integer weights[] = {1, powerOfTwo(widths[NextBits]), -multiple};
    for (Source source : {NextBits, Remainder, Divisor})
      for (unsigned bit = 0; bit < widths[source]; ++bit)
        heap.add(writer.gates.input(source, bit),
                 shiftLeft(weights[source], bit));
    heap.sortByColumn();
    return heap;
  };
  // Of the digits from `least` on, which differ in their low `bits`.
  auto bisect = [&](auto &self, int64_t least, unsigned bits) -> Machine::Arc {
    if (bits == 0) {
      Machine::Arc arc =
          writer.emitBits(afterTaking(least).reduced(width), width);
      arc.emitted += shiftLeft(least, width);
      return arc;
    }
    int64_t middle = least + (1 << (bits - 1));
    Machine::Arc lower = self(self, least, bits - 1);
    return writer.test(writer.gates.isNegative(afterTaking(middle)),
                       self(self, middle, bits - 1), lower);
  };
  return writer.finish(bisect(bisect, 0, widths[NextBits]));
}

struct RadixDivision final : DivisionLowering {
  bool appliesTo(const Site &site) const override {
    return DivisionLowering::appliesTo(site) && !site.operands[1]->isPoint() &&
           llvm::all_of(site.operands, [](const Site *operand) {
             return operand->range.width() <= maxOperandBits;
           });
  }

  Division divide(const Site &site, const EncodedRef &a,
                  const EncodedRef &b) const override {
    // The magnitude of ±1 is a constant, which has no selectors.
    if (b->range.isPoint())
      return divideByLookups(a, b);
    Builder &builder = a->builder;
    CarrySave quotient;
    EncodedRef remainder = constantLike(a, 0);
    for (unsigned shift = a->range.width(); shift > 0;) {
      unsigned bits = (shift - 1) % quotientBits + 1;
      shift -= bits;
      Integer greatest =
          std::min(shiftRight(a->range.high, shift), b->range.high - 1);
      unsigned width = std::max<unsigned>(bitLength(greatest), 1);
      EncodedRef sources[] = {unpack(a, shift, bits, {0, powerOfTwo(bits) - 1}),
                              remainder, b};
      std::array<unsigned, 3> widths;
      for (auto [own, source] : llvm::zip(widths, sources))
        own = source->range.isPoint() ? 0 : source->range.width();
      SourceSelectors selectors(sources);
      std::vector<uint64_t> key = selectors.coding;
      key.push_back(width);
      EncodedRef both = runMachine(
          builder,
          site.remembered<Machine>(
              key,
              [&] { return stepMachine(selectors.coding, widths, width); }),
          std::move(selectors.views), {0, powerOfTwo(width + bits) - 1},
          a->lanes);
      quotient.add(
          unpack(both, width, bits, {0, powerOfTwo(bits) - 1})->carrySave(), 1,
          shift);
      remainder = unpack(both, 0, width, {0, greatest});
    }
    return {fromCarrySave(builder, std::move(quotient),
                          {0, floorDiv(a->range.high, b->range.low)}, a->lanes),
            remainder};
  }
};

} // namespace

extern const Strategy radixDivisionStrategy{
    .name = "radix-division",
    .needs = "a division of up to 64 bits, by no constant",
    .traits = LeadsPlans | ReadsSelectors,
    .ops = &instance<RadixDivision>,
};

} // namespace lutsmith::plan
