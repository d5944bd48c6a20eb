// A bit of an argument that the client hands over as a selector. The forms
// trade the argument's size against the server's work.
#pragma once

#include "runtime/ops/Lift.h"

namespace lutsmith::ops {

struct GivenSelector {
  /// The tfhe dialect stores these numbers.
  enum Form : uint32_t {
    /// A seeded Ggsw.
    Whole,
    /// An Lwe for each level, which a Lift reads.
    Lifted,
    /// A coefficient for each level, in a Glwe that it shares with others.
    Packed,
  };

  static constexpr Step expand{
      Primitive::Cmux, Spread::ByStep, [](const model::Parameters &p) {
        return model::directSelectorCost(p.ring, p.selectors->gadget);
      }};
  static constexpr Step unpack{
      Primitive::Trace, Spread::ByStep, [](const model::Parameters &p) {
        return model::packedSelectorCost(p.ring, *p.trace, *p.selectors);
      }};

  static Work work(Form form, uint32_t lanes) {
    if (form == Lifted)
      return Lift::work(lanes);
    return {.lanes = lanes,
            .steps = {{{form == Packed ? &unpack : &expand, lanes}}},
            .needs = {.selectorGadget = true,
                      .lifting = form == Packed,
                      .wholeSelectors = form == Whole,
                      .packedSelectors = form == Packed}};
  }

  /// What it adds to each CMux that reads it.
  static Variance selectorVariance(Form form) {
    return form == Lifted ? Lift::selectorVariance()
                          : Variance::of(DirectSelector);
  }

  /// The size of that source.
  static double varianceUnder(const model::Parameters &p) {
    double whole = model::directCmuxVariance(p.ring, p.selectors->gadget).keys;
    return p.selectors->packed
               ? std::max(whole, model::packedCmuxVariance(p.ring, *p.trace,
                                                           *p.selectors)
                                     .keys)
               : whole;
  }
};

} // namespace lutsmith::ops
