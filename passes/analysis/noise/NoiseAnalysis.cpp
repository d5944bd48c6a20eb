#include "passes/analysis/noise/NoiseAnalysis.h"

#include "dialects/tfhe/noise/Propagation.h"
#include "passes/parameters/Levels.h"
#include "runtime/model/Charges.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith::noise {

using parameters::Demand;
using parameters::DemandBuilder;
using parameters::Level;

Levels rotationLevels(func::FuncOp function, unsigned threads) {
  parameters::Dependences graph;
  DenseMap<Operation *, uint32_t> numbers;
  DenseMap<Attribute, uint32_t> keys;
  // Number 0 stands for the arguments.
  graph.addOp({});
  for (auto [number, op] : llvm::enumerate(function.front())) {
    SmallVector<uint32_t> operands;
    for (Value operand : op.getOperands())
      operands.push_back(numbers.lookup(operand.getDefiningOp()));
    numbers[&op] = number + 1;
    if (auto carried = dyn_cast<CarriedOp>(op))
      graph.addEntry(operands[0], carried.getLoop(), carried.getTurns());
    else if (isa<NextTurnOp>(op))
      graph.addExit(operands[0], operands[1]);
    else if (auto parameter = dyn_cast<ParameterOp>(op))
      graph.addToRoutine(parameter.getRoutine(), {});
    else if (auto yield = dyn_cast<YieldOp>(op))
      graph.addToRoutine(yield.getRoutine(), operands);
    else if (auto call = dyn_cast<CallOp>(op))
      graph.addCall(call.getRoutine(), operands);
    else if (rotates(&op))
      graph.addRotation(
          operands,
          keys.try_emplace(op.getAttr("key"), keys.size()).first->second,
          lanesOf(op.getResult(0)));
    else
      graph.addOp(operands);
  }
  std::vector<Level> byNumber = graph.levels(threads);
  Levels levels;
  for (auto [op, number] : numbers)
    levels[op] = byNumber[number];
  return levels;
}

static LogicalResult verifySelectors(func::FuncOp function, const Keys &keys) {
  SmallVector<LimbAttr> limbs = limbsOf(function, argumentsAttrName);
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    if (!isa<GgswType>(type))
      continue;
    if (limbs.empty() || limbs[index].getWidth() != 1 ||
        limbs[index].getPrecision() > ops::GivenSelector::Packed)
      return function.emitOpError("has a selector as argument ")
             << index << ", whose limb needs width 1 and precision 0 to 2";
    if (keys.declared.boundary)
      return function.emitOpError("is composable, so argument ")
             << index << " cannot be a selector";
  }
  return success();
}

static LogicalResult verifyFunction(func::FuncOp function) {
  if (function.isExternal())
    return function.emitOpError("has no body");
  for (Operation &op : function.front().without_terminator())
    if (!isa<RuntimeOp>(op))
      return op.emitOpError("is not in the tfhe dialect; run --plan");
  for (auto [name, values] :
       {std::pair(argumentsAttrName, function.getNumArguments()),
        std::pair(resultsAttrName, function.getNumResults())})
    if (size_t limbs = limbsOf(function, name).size();
        limbs != values && function->hasAttr(name))
      return function.emitOpError() << "has " << values << " values for "
                                    << limbs << " limbs in " << name;
  return success();
}

FailureOr<NoiseAnalysis> NoiseAnalysis::of(ModuleOp module, bool classic) {
  FailureOr<Keys> keys = Keys::of(module);
  if (failed(keys))
    return failure();
  classic |= keys->declared.switchesPrivately();
  NoiseAnalysis analysis;
  analysis.keys = *keys;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (failed(verifyFunction(function)) || failed(verifyCalls(function)) ||
        failed(verifySelectors(function, *keys)) ||
        failed(verifyCompression(function, *keys)) ||
        failed(analysis.check(function, classic)))
      return failure();
    analysis.arguments.raiseTo(measureArguments(function));
    analysis.ops.push_back(function);
    for (Operation &op : function.front())
      analysis.ops.push_back(&op);
  }
  return analysis;
}

/// Loops and calls hand values to ops that come before them. So their noise is
/// assumed, from none upwards, until it is no less than what is handed.
LogicalResult NoiseAnalysis::check(func::FuncOp function, bool classic) {
  // Each pass settles one more of the hand-overs that follow one another.
  constexpr unsigned maxPasses = 32;
  NetworkPaths paths(function, keys, classic);
  Propagation::Bounds assumed;
  for (size_t pass = 1, before = checkpoints.size();; ++pass) {
    Propagation propagation(function, keys, paths, assumed);
    addCheckpoints(function, propagation);
    Operation *unsettled = nullptr;
    for (const auto &[receiver, handed] : propagation.handed)
      if (Variance &bound = assumed[receiver]; !bound.covers(handed)) {
        bound.raiseTo(handed);
        Operation *op = receiver.getDefiningOp();
        if (!unsettled || op->isBeforeInBlock(unsettled))
          unsettled = op;
      }
    if (!unsettled)
      return success();
    if (pass == maxPasses)
      return unsettled->emitOpError("gains noise with every ")
             << (isa<CarriedOp>(unsettled) ? "turn" : "call");
    checkpoints.erase(checkpoints.begin() + before, checkpoints.end());
  }
}

void NoiseAnalysis::addCheckpoints(func::FuncOp function,
                                   Propagation &propagation) {
  auto add = [&](Checkpoint checkpoint) {
    Variance added =
        checkpoint.kind ? checkpoint.kind->addedToInput() : Variance();
    propagation.forEachVariance(checkpoint.value, [&](Variance variance) {
      checkpoint.noise.add(variance.add(added), checkpoints.size());
    });
    checkpoints.push_back(std::move(checkpoint));
  };
  for (RuntimeOp op : function.getOps<RuntimeOp>()) {
    if (rotates(op)) {
      ops::RotationKind kind = *op.work(keys).rotation;
      add({op, op->getOperand(0), kind.precision, kind});
    }
    propagation.visit(op);
  }
  Operation *end = function.front().getTerminator();
  SmallVector<LimbAttr> limbs = limbsOf(function, resultsAttrName);
  for (size_t limb = 0; const ResultPort &port : resultPorts(function))
    for (size_t last = limb + port.limbs; limb < last; ++limb)
      add({end, end->getOperand(limb), limbs[limb].getPrecision(), std::nullopt,
           port.compression});
}

static void countResults(DemandBuilder &builder, func::FuncOp function,
                         const Keys &keys, Level level) {
  if (keys.declared.boundary)
    return;
  uint32_t size = keys.declared.ring.polynomialSize;
  for (const ResultPort &port : resultPorts(function)) {
    builder.addResult(port.ciphertexts, port.precision, port.clearBytes);
    if (port.compression.packed && size && port.ciphertexts)
      builder.add(level,
                  ops::Packing::work(llvm::divideCeil(port.ciphertexts, size),
                                     llvm::Log2_64_Ceil(std::min<uint64_t>(
                                         port.ciphertexts, size)),
                                     false));
  }
}

const Levels &NoiseAnalysis::levelsFor(unsigned threads) const {
  Levels &levels = levelsByThreads[threads];
  if (levels.empty())
    for (auto [index, op] : llvm::enumerate(ops))
      if (auto function = dyn_cast<func::FuncOp>(op))
        for (auto [inner, level] : rotationLevels(function, threads)) {
          level.index |= uint64_t(index) << 32;
          levels[inner] = level;
        }
  return levels;
}

void NoiseAnalysis::count(DemandBuilder &builder, Operation *op,
                          Level level) const {
  if (auto function = dyn_cast<func::FuncOp>(op))
    for (auto [value, form] : givenSelectors(function))
      builder.add({}, ops::GivenSelector::work(form, lanesOf(value)));
  if (auto end = dyn_cast<func::ReturnOp>(op))
    countResults(builder, end.getParentOp(), keys, level);
  if (auto known = dyn_cast<RuntimeOp>(op);
      known && !llvm::all_of(op->getResults(), isPlain))
    builder.add(level, known.work(keys));
}

Demand NoiseAnalysis::work(ArrayRef<Operation *> some, unsigned threads) const {
  DemandBuilder builder(threads);
  for (Operation *op : some)
    count(builder, op, levelsFor(threads).lookup(op));
  return builder.finish();
}

Demand NoiseAnalysis::demand(unsigned threads) const {
  DemandBuilder builder(threads, keys.declared.boundary);
  for (Operation *op : ops)
    count(builder, op, levelsFor(threads).lookup(op));
  if (keys.declared.boundary && !keys.small.empty())
    builder.reserveLookups();
  for (const Checkpoint &checkpoint : checkpoints)
    for (const auto &[noise, origin] : checkpoint.noise.all())
      if (checkpoint.kind)
        builder.requireAtRotation(*checkpoint.kind, noise, origin);
      else
        builder.requireAtResult(noise, checkpoint.precision, origin);
  Demand demand = builder.finish();
  demand.arguments = arguments;
  return demand;
}

std::vector<double> NoiseAnalysis::log2FailureProbabilities(
    const model::Parameters &parameters) const {
  ops::SourceVariances sources = sourcesUnder(parameters);
  std::vector<double> result;
  for (const Checkpoint &checkpoint : checkpoints) {
    double variance =
        model::ciphertextCharge(parameters.ring) *
            checkpoint.noise.worst(sources).variance +
        model::roundingCharge *
            model::compressionVariance(parameters, checkpoint.compression);
    if (checkpoint.kind)
      variance += switchingNoise(*checkpoint.kind, parameters,
                                 checkpoint.kind->minExtensionLog)
                      .charged;
    result.push_back(
        model::log2FailureProbability(variance, checkpoint.precision));
  }
  return result;
}

Location NoiseAnalysis::locationOf(uint32_t index) const {
  if (index >= checkpoints.size())
    return keys.ring->getLoc();
  const Checkpoint &checkpoint = checkpoints[index];
  return checkpoint.kind ? checkpoint.op->getLoc() : checkpoint.value.getLoc();
}

} // namespace lutsmith::noise
