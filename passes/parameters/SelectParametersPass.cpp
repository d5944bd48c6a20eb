#include "passes/Passes.h"
#include "passes/analysis/NoiseAnalysis.h"
#include "passes/parameters/LimitsIr.h"

using namespace mlir;

namespace lutsmith {

#define GEN_PASS_DEF_SELECTPARAMETERSPASS
#include "passes/Passes.h.inc"

namespace {

using namespace parameters;

struct SelectParameters : impl::SelectParametersPassBase<SelectParameters> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(select()))
      signalPassFailure();
  }

  LogicalResult select() {
    ModuleOp module = getOperation();
    FailureOr<Limits> limits = limitsOf(module.getLoc(), log2FailureProbability,
                                        maxKeyBytes, compatibleWith);
    auto analysis = noise::NoiseAnalysis::of(module);
    if (failed(limits) || failed(analysis))
      return failure();
    Demand demand = analysis->demand(std::max(1u, threads.getValue()));
    auto outcome = search(demand, *limits, analysis->keys.boundary());
    if (auto *failure = std::get_if<Failure>(&outcome)) {
      auto [cause, advice] = explain(*failure, *limits);
      return reject(analysis->locationOf(failure->origin), cause, advice);
    }

    const Choice &choice = std::get<Solution>(outcome).choice;
    analysis->keys.setParameters(choice.parameters);
    std::map<RotationKind, int32_t> extensions;
    for (auto [load, extension] : llvm::zip(demand.loads, choice.extensionLogs))
      extensions[load.kind] = extension;
    for (const noise::Checkpoint &checkpoint : analysis->checkpoints)
      if (auto op = dyn_cast<tfhe::BootstrapOp>(checkpoint.op)) {
        if (int32_t extension = extensions[*checkpoint.kind])
          op.setExtension(ArrayRef{extension, extension});
        else
          op.removeExtensionAttr();
      }
    return success();
  }
};

} // namespace
} // namespace lutsmith
