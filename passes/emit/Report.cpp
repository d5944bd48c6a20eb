#include "passes/emit/Emit.h"

#include "dialects/fhe/Fhe.h"
#include "runtime/ops/Lift.h"
#include "runtime/ops/Network.h"

using namespace mlir;
namespace json = llvm::json;

namespace lutsmith {
namespace {

/// A function, or one of its source lines.
struct Part {
  std::vector<Operation *> ops;
  std::map<std::string, int64_t> strategies;
};

json::Value logOrNull(double value) {
  return std::isfinite(value) ? json::Value(value) : nullptr;
}

SmallVector<StringRef> strategiesOf(tfhe::BootstrapOp op) {
  SmallVector<StringRef> names;
  if (auto given = op->getAttrOfType<ArrayAttr>(tfhe::strategiesAttrName))
    llvm::append_range(names, given.getAsValueRange<StringAttr>());
  if (op.getExtension())
    names.push_back("extended-pbs");
  else if (op.getNumResults() == 1 && op.getTables() &&
           llvm::none_of(names, [](StringRef name) {
             return name == "mvb" || name == "validate" || name == "sanitize";
           }))
    names.push_back("pbs");
  return names;
}

class Reporter {
public:
  Reporter(const noise::NoiseAnalysis &analysis,
           const model::Parameters &parameters, const plan::Options &options)
      : analysis(analysis), parameters(parameters), options(options),
        logs(analysis.log2FailureProbabilities(parameters)) {}

  double worstLog() const {
    return logs.empty() ? -INFINITY : *llvm::max_element(logs);
  }

  json::Object describe(func::FuncOp function) const {
    Part whole;
    std::map<SourceLine, Part> lines;
    auto note = [&](Location location, StringRef name, int64_t count) {
      whole.strategies[name.str()] += count;
      lines[lineOf(location)].strategies[name.str()] += count;
    };
    auto include = [&](Operation *op) {
      whole.ops.push_back(op);
      lines[lineOf(op->getLoc())].ops.push_back(op);
    };
    if (auto sites =
            function->getAttrOfType<ArrayAttr>(tfhe::strategiesAttrName))
      for (auto site : sites.getAsRange<ArrayAttr>())
        note(cast<LocationAttr>(site[0]), cast<StringAttr>(site[1]),
             cast<IntegerAttr>(site[2]).getInt());
    for (const noise::ResultPort &port : noise::resultPorts(function))
      if (port.compression.packed && whole.ops.empty())
        include(function.front().getTerminator());
    if (!tfhe::givenSelectors(function).empty())
      include(function);
    for (Operation &op : function.front().without_terminator()) {
      include(&op);
      if (auto bootstrap = dyn_cast<tfhe::BootstrapOp>(op);
          bootstrap && tfhe::rotates(&op))
        for (StringRef name : strategiesOf(bootstrap))
          note(op.getLoc(), name,
               analysis.turnsOf(&op) * tfhe::lanesOf(bootstrap.getInput()));
    }

    json::Object result = describe(whole);
    result["wall_seconds"] =
        timeOf(analysis.work(whole.ops, options.threads)).wallSeconds();
    result["primitives"] = primitivesOf(analysis.work(whole.ops, 1));
    addFailureProbabilities(result, function);
    addChecks(result, function);
    json::Array entries;
    for (const auto &[line, part] : lines) {
      json::Object entry = describe(part);
      entry["file"] = json::fixUTF8(line.first);
      entry["line"] = line.second;
      entries.push_back(std::move(entry));
    }
    result["lines"] = std::move(entries);
    json::Array stages;
    for (const Stage &stage : stagesOf(function))
      stages.push_back(describe(stage));
    result["stages"] = std::move(stages);
    result["checkpoints"] = describeCheckpoints(
        function, analysis, parameters, options.limits.log2FailureProbability);
    return result;
  }

private:
  json::Object primitivesOf(const parameters::Demand &demand) const {
    json::Object seconds;
    for (auto [index, name] : llvm::enumerate(ops::primitiveNames)) {
      parameters::Calibration only;
      only.factors = {};
      only.factors[index] = options.limits.calibration.factors[index];
      seconds[StringRef(name)] = timeOf(demand, &only).totalSeconds();
    }
    return seconds;
  }

  parameters::Time
  timeOf(const parameters::Demand &demand,
         const parameters::Calibration *speeds = nullptr) const {
    parameters::Choice choice{parameters, {}};
    for (const parameters::RotationGroup &group : demand.groups)
      choice.extensionLogs.push_back(group.kind.minExtensionLog);
    return parameters::timeOf(demand, choice,
                              speeds ? *speeds : options.limits.calibration);
  }

  json::Object describe(const Part &part) const {
    parameters::Demand demand = analysis.work(part.ops, 1);
    using parameters::Technique;
    int64_t rotations = 0, switches = 0;
    std::map<std::string, int64_t> counts = part.strategies;
    auto note = [&](std::optional<Technique> technique, int64_t count) {
      if (technique && count)
        counts[std::string(nameOf(*technique))] += count;
    };
    for (const parameters::RotationGroup &group : demand.groups) {
      const model::SmallKey &key = parameters.smallKeys[group.kind.key];
      int64_t inputs = std::llround(group.items.total);
      int64_t rotated =
          group.kind.sharing == ops::Sharing::Unfolded
              ? std::llround(group.tables.total)
              : inputs * accumulatorsOf(group.kind, parameters, 1);
      switches += inputs;
      rotations += rotated;
      note(parameters::techniqueOf(key.switching), inputs);
      note(parameters::techniqueOf(key.rotating), rotated);
    }
    if (parameters.switchesPrivately())
      note(Technique::ClassicCircuitBootstrap,
           demand.countOf(ops::Lift::lift) +
               demand.countOf(ops::Lift::liftArgument));
    json::Object strategies;
    for (const auto &[name, count] : counts)
      strategies[name] = count;
    return json::Object{
        {"blind_rotations", rotations},
        {"key_switches", switches},
        {"cmuxes", int64_t(demand.countOf(ops::Network::cmux))},
        {"direct_selectors",
         int64_t(demand.countOf(ops::GivenSelector::expand))},
        {"packed_selectors",
         int64_t(demand.countOf(ops::GivenSelector::unpack))},
        {"lifted_selectors", int64_t(demand.countOf(ops::Lift::liftArgument))},
        {"strategies", std::move(strategies)},
        {"seconds", timeOf(demand).totalSeconds()}};
  }

  json::Object describe(const Stage &stage) const {
    json::Object entry{{"kind", stage.kind},
                       {"count", stage.count},
                       {"sources", json::Array(stage.sources)}};
    if (stage.ops.empty()) {
      entry["name"] = json::fixUTF8(stage.name);
      return entry;
    }
    entry["file"] = json::fixUTF8(stage.line.first);
    entry["line"] = stage.line.second;
    entry["seconds"] = timeOf(analysis.work(stage.ops, 1)).totalSeconds();
    return entry;
  }

  void addChecks(json::Object &result, func::FuncOp function) const {
    auto ports = tfhe::portsOf(function, tfhe::resultsAttrName);
    ArrayAttr exceptions =
        ports.empty()
            ? nullptr
            : ports.back().getUser().getAs<ArrayAttr>(fhe::statusAttrName);
    if (!exceptions)
      return;
    std::vector<Operation *> checks;
    for (Operation &op : function.front())
      if (auto named = dyn_cast<NameLoc>(op.getLoc());
          named && named.getName() == fhe::checkLocationName)
        checks.push_back(&op);
    json::Array listed;
    for (auto fields : exceptions.getAsRange<ArrayAttr>())
      listed.push_back(json::Array(llvm::map_range(
          fields.getAsValueRange<StringAttr>(), json::fixUTF8)));
    result["exceptions"] = std::move(listed);
    result["check_seconds"] = timeOf(analysis.work(checks, 1)).totalSeconds();
  }

  void addFailureProbabilities(json::Object &result,
                               func::FuncOp function) const {
    // The sum is kept relative to the worst, which a double could not hold.
    double worst = -INFINITY, sum = 0;
    for (auto [checkpoint, log] : llvm::zip(analysis.checkpoints, logs))
      if (checkpoint.op->getParentOp() == function && std::isfinite(log)) {
        double next = std::max(worst, log);
        sum = sum * std::exp2(worst - next) +
              std::exp2(log - next) * tfhe::lanesOf(checkpoint.value) *
                  analysis.turnsOf(checkpoint.op);
        worst = next;
      }
    result["log2_p_fail"] = logOrNull(worst);
    result["log2_p_fail_total"] =
        logOrNull(std::min(worst + std::log2(sum), 0.0));
  }

  const noise::NoiseAnalysis &analysis;
  const model::Parameters &parameters;
  const plan::Options &options;
  std::vector<double> logs;
};

} // namespace

std::string reportOn(ModuleOp module, const noise::NoiseAnalysis &analysis,
                     const model::Parameters &parameters,
                     const plan::Options &options) {
  Reporter reporter(analysis, parameters, options);
  json::Object functions;
  for (auto function : module.getOps<func::FuncOp>())
    if (!function->hasAttr(fhe::mergesStatusesAttrName))
      functions[json::fixUTF8(function.getName())] =
          reporter.describe(function);
  std::string text;
  llvm::raw_string_ostream(text) << json::Value(
      json::Object{{"log2_p_fail", logOrNull(reporter.worstLog())},
                   {"threads", options.threads},
                   {"functions", std::move(functions)}});
  return text;
}

} // namespace lutsmith
