// A selector of a bit that the server knows: the gadget itself, or zeros. It
// takes no rotation and no key.
#pragma once

#include "runtime/ops/Op.h"

namespace lutsmith::ops {

struct ClearSelector {
  /// So that `true_for` has a bit for each message.
  static constexpr uint32_t maxPrecision = 5;
  /// It is transformed as a client's selector is.
  static constexpr Step make{
      Primitive::Cmux, Spread::ByStep, [](const model::Parameters &p) {
        return model::directSelectorCost(p.ring, p.selectors->gadget);
      }};

  static Work work(uint32_t lanes) {
    return {.lanes = lanes,
            .steps = {{{&make, lanes}}},
            .needs = {.selectorGadget = true}};
  }
  static Work work(const schema::ClearSelector &, const Operation &operation) {
    return work(operation.lanes);
  }

  /// It adds only the error of floating point, which a client's selector has
  /// too.
  static Variance selectorVariance() { return Variance::of(DirectSelector); }

  static void verify(const schema::ClearSelector &op, BufferVerifier &buffers,
                     const model::Parameters &parameters) {
    require(parameters.selectors.has_value(), "the keys make no selectors");
    requirePrecision(op.precision(), maxPrecision);
    buffers.write(op.result(), {Kind::Ggsw});
    buffers.read(op.operand(), {Kind::Plain});
  }

  static bool bitOf(const schema::ClearSelector &op, const Lane &lane) {
    return op.true_for() >>
               exactMessage(lane[op.operand()][0], op.precision(), lane) &
           1;
  }

  static void simulate(const schema::ClearSelector &op, const Lane &lane,
                       Simulator &simulator) {
    SimulatedSelector{bitOf(op, lane),
                      selectorVariance().under(simulator.sources)}
        .store(lane[op.result()]);
  }
};

} // namespace lutsmith::ops
