// The parts of the report that pictures and noise measurements are made from.
#include "passes/emit/Emit.h"

#include "dialects/fhe/Fhe.h"

#include "llvm/Support/Path.h"

using namespace mlir;
using namespace lutsmith::tfhe;
namespace json = llvm::json;

namespace lutsmith {
namespace {

class StageFinder {
public:
  std::vector<Stage> run(func::FuncOp function) {
    forEachPort(function, argumentsAttrName, function.getArguments(),
                [&](StringRef name, ValueRange limbs) {
                  for (Value limb : limbs)
                    origins[limb] = {uint32_t(stages.size())};
                  addPort("argument", name.str(), limbs);
                });
    depths = noise::rotationLevels(function);
    routines = routinesOf(function);
    for (Operation &op : function.front().without_terminator())
      visit(&op);
    unsigned index = 0;
    forEachPort(function, resultsAttrName,
                function.front().getTerminator()->getOperands(),
                [&](StringRef, ValueRange limbs) {
                  addPort("result", "#" + std::to_string(index++), limbs);
                  stages.back().sources.insert_range(originsOf(limbs));
                });
    return std::move(stages);
  }

private:
  using Origins = SmallVector<uint32_t, 2>;

  static void forEachPort(func::FuncOp function, StringRef attribute,
                          ValueRange values,
                          function_ref<void(StringRef, ValueRange)> visit) {
    for (PortAttr port : portsOf(function, attribute)) {
      auto name = port.getUser().getAs<StringAttr>(fhe::nameAttrName);
      size_t limbs = port.getLimbs().size();
      visit(name ? name.getValue() : "", values.take_front(limbs));
      values = values.drop_front(limbs);
    }
  }

  void addPort(std::string kind, std::string name, ValueRange limbs) {
    Stage &stage = stages.emplace_back();
    stage.kind = std::move(kind);
    stage.name = std::move(name);
    for (Value limb : limbs)
      stage.count += isPlain(limb) ? 0 : lanesOf(limb);
  }

  Origins originsOf(ValueRange values) {
    // A running sum would otherwise make the report quadratic in its length.
    constexpr size_t mostKept = 32;
    Origins all;
    for (Value value : values)
      llvm::append_range(all, origins[value]);
    llvm::sort(all, std::greater());
    all.erase(llvm::unique(all), all.end());
    all.truncate(std::min(all.size(), mostKept));
    return all;
  }

  /// A routine's stages stand where it is first called.
  Origins visitRoutine(CallOp call) {
    const auto &[parameters, yields] = routines.at(call.getRoutine());
    if (!origins.contains(yields[0])) {
      Operation *first = yields[0].getDefiningOp(), *last = first;
      for (Value end : llvm::concat<const Value>(parameters, yields)) {
        Operation *op = end.getDefiningOp();
        first = op->isBeforeInBlock(first) ? op : first;
        last = last->isBeforeInBlock(op) ? op : last;
      }
      for (auto [parameter, input] : llvm::zip(parameters, call.getInputs()))
        origins[parameter] = originsOf(input);
      for (Operation *op = first; op != last->getNextNode();
           op = op->getNextNode())
        visit(op);
    }
    return originsOf(yields);
  }

  void visit(Operation *op) {
    if (op->getNumResults() == 0 || origins.contains(op->getResult(0)))
      return;
    auto call = dyn_cast<CallOp>(op);
    Origins read = call ? visitRoutine(call) : originsOf(op->getOperands());
    if (hasAction(op) && !isPlain(op->getResult(0)) &&
        !isa<CombineOp, MapOp, ScaleOp, TakeOp, CarriedOp, NextTurnOp, YieldOp,
             ClearSelectorOp>(op)) {
      parameters::Level level = depths[op];
      uint32_t index = stageFor(op, level.index, read);
      Stage &stage = stages[index];
      auto network = dyn_cast<NetworkOp>(op);
      stage.ops.push_back(op);
      stage.count += int64_t(lanesOf(op->getResult(0))) * level.turns *
                     (network ? network.getCmuxCount() : 1);
      stage.sources.insert_range(read);
      stage.sources.remove(index);
      read = {index};
    }
    for (Value result : op->getResults())
      origins[result] = read;
  }

  /// No stage may read a later one, so that they form no cycle.
  uint32_t stageFor(Operation *op, uint32_t depth, const Origins &read) {
    SourceLine line = lineOf(op->getLoc());
    StringRef kind = op->getName().stripDialect();
    auto [entry, isNew] = latest.try_emplace({kind, line, depth});
    if (isNew || (!read.empty() && read.front() > entry->second)) {
      entry->second = stages.size();
      stages.emplace_back().kind = kind;
      stages.back().line = line;
    }
    return entry->second;
  }

  noise::Levels depths;
  Routines routines;
  std::vector<Stage> stages;
  DenseMap<Value, Origins> origins;
  std::map<std::tuple<StringRef, SourceLine, uint32_t>, uint32_t> latest;
};

} // namespace

SourceLine lineOf(Location location) {
  auto found = location->findInstanceOf<FileLineColLoc>();
  return found ? SourceLine(
                     llvm::sys::path::filename(found.getFilename().getValue()),
                     found.getLine())
               : SourceLine();
}

std::vector<Stage> stagesOf(func::FuncOp function) {
  return StageFinder().run(function);
}

json::Array describeCheckpoints(func::FuncOp function,
                                const noise::NoiseAnalysis &analysis,
                                const model::Parameters &parameters,
                                double log2FailureProbability) {
  noise::Levels depths = noise::rotationLevels(function);
  DenseMap<Operation *, uint32_t> places;
  // In the program, a Lift for each lifted argument comes first.
  uint32_t place = llvm::count_if(tfhe::givenSelectors(function),
                                  std::mem_fn(&GivenSelector::isLifted));
  for (Operation &op : function.front())
    if (hasAction(&op))
      places[&op] = place++;
  ops::SourceVariances sources = analysis.sourcesUnder(parameters);
  double tolerance = model::tolerableVariance(log2FailureProbability, 0);
  std::vector<double> logs = analysis.log2FailureProbabilities(parameters);

  json::Array entries;
  for (auto [index, checkpoint] : llvm::enumerate(analysis.checkpoints)) {
    if (checkpoint.op->getParentOp() != function)
      continue;
    auto [file, line] = lineOf(analysis.locationOf(index));
    json::Object entry{
        {"file", json::fixUTF8(file)},
        {"line", line},
        {"depth", depths.lookup(checkpoint.value.getDefiningOp()).index},
        {"variance",
         checkpoint.noise.worst(sources).variance +
             model::compressionVariance(parameters, checkpoint.compression)},
        {"budget", std::ldexp(tolerance, -2 * int(checkpoint.precision))}};
    if (const auto &kind = checkpoint.kind) {
      entry["operation"] = places[checkpoint.op];
      entry["log2_p_fail"] = logs[index];
      entry["switching"] =
          switchingNoise(*kind, parameters, kind->minExtensionLog).total();
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

} // namespace lutsmith
