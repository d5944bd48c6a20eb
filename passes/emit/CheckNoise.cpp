#include "passes/Passes.h"
#include "passes/analysis/noise/NoiseAnalysis.h"
#include "runtime/model/Security.h"

#include <format>

using namespace mlir;

namespace lutsmith {
namespace {

/// Whatever is computed from sanitised ciphertexts alone is as private as they
/// are. A clear value may be added to one, but it must not scale or pick one.
LogicalResult checkSanitized(ModuleOp module) {
  if (!module->hasAttr(tfhe::sanitizedAttrName))
    return success();
  for (auto function : module.getOps<func::FuncOp>()) {
    SetVector<Value> reached;
    ValueRange limbs = function.front().getTerminator()->getOperands();
    SmallVector<tfhe::PortAttr> ports =
        tfhe::portsOf(function, tfhe::resultsAttrName);
    for (tfhe::PortAttr port : ports) {
      size_t count = std::min(port.getLimbs().size(), limbs.size());
      if (!port.getUser().contains(fhe::stateAttrName))
        reached.insert_range(limbs.take_front(count));
      limbs = limbs.drop_front(count);
    }
    reached.insert_range(limbs);
    for (size_t i = 0; i < reached.size(); ++i) {
      Operation *op = reached[i].getDefiningOp();
      auto bootstrap = dyn_cast_if_present<tfhe::BootstrapOp>(op);
      if (tfhe::isPlain(reached[i]) || (bootstrap && bootstrap.getSanitizes()))
        continue;
      if (!op ||
          isa<tfhe::ScaleOp, tfhe::TakeOp, tfhe::CallOp, tfhe::ClearSelectorOp>(
              op))
        return function.emitError("has a result that is not sanitised");
      reached.insert_range(op->getOperands());
    }
  }
  return success();
}

LogicalResult checkKeys(const noise::NoiseAnalysis &analysis,
                        const model::Parameters &chosen, bool allowInsecure) {
  tfhe::RingKeyOp ring = analysis.keys.ring;
  try {
    model::checkParameters(chosen);
  } catch (const std::exception &error) {
    return ring.emitError(error.what());
  }
  if (!allowInsecure && !model::isSecure(chosen))
    return fhe::refuse(
        ring.getLoc(),
        std::format("the parameters are insecure: they give about {} bits",
                    int(model::securityBitsOf(chosen))),
        "leave out log2_noise or, for an experiment, pass "
        "allow_insecure=True");
  parameters::Demand demand = analysis.demand(1);
  if (!hasKeysFor(demand, chosen))
    return ring.emitOpError("lacks a key that the program uses");
  if (chosen.boundary &&
      chosen.boundary->variance < model::argumentVariance(chosen))
    return ring.emitOpError(
        "has a boundary that is quieter than a fresh argument");
  if (demand.needs.minPolynomialSize > chosen.ring.polynomialSize)
    return ring.emitOpError("needs a polynomial size of at least ")
           << demand.needs.minPolynomialSize;
  if (!demand.needs.fitIn(chosen.ring))
    return ring.emitOpError("has ops for which k N must be at most ")
           << demand.needs.maxLweDimension;
  return success();
}

LogicalResult checkBounds(const noise::NoiseAnalysis &analysis,
                          const model::Parameters &chosen, double bound) {
  ops::SourceVariances sources = analysis.sourcesUnder(chosen);
  std::vector<double> logs = analysis.log2FailureProbabilities(chosen);
  for (auto [index, checkpoint] : llvm::enumerate(analysis.checkpoints)) {
    Location location = analysis.locationOf(index);
    if (!(logs[index] <= bound))
      return emitError(
          location,
          std::format("this fails with probability 2^{:.1f}, and the bound "
                      "is 2^{:g}",
                      logs[index], bound));
    double variance = checkpoint.noise.worst(sources).variance;
    if (chosen.boundary && !checkpoint.kind &&
        variance > chosen.boundary->variance)
      return emitError(
          location,
          std::format("this result has the variance 2^{:.1f}, and arguments "
                      "may have 2^{:.1f}",
                      std::log2(variance),
                      std::log2(chosen.boundary->variance)));
  }
  return success();
}

} // namespace

LogicalResult checkNoise(ModuleOp module, const CompileOptions &options) {
  auto analysis = noise::NoiseAnalysis::of(module);
  if (failed(analysis))
    return failure();
  FailureOr<model::Parameters> chosen = analysis->keys.parameters();
  if (failed(chosen) ||
      failed(checkKeys(*analysis, *chosen, options.allowInsecure)) ||
      failed(checkBounds(*analysis, *chosen,
                         options.limits.log2FailureProbability)))
    return failure();
  return checkSanitized(module);
}

} // namespace lutsmith
