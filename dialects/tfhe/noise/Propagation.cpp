#include "dialects/tfhe/noise/Propagation.h"

using namespace mlir;
using namespace lutsmith::tfhe;

namespace lutsmith::noise {

Propagation::Propagation(func::FuncOp function, const Keys &keys,
                         const NetworkPaths &paths, Bounds assumed)
    : keys(keys), paths(paths), routines(routinesOf(function)),
      assumed(std::move(assumed)) {
  for (Value argument : function.getArguments())
    values[argument.getImpl()] = {
        isPlain(argument)        ? Lanes()
        : keys.declared.boundary ? Lanes{{Form::ofBoundary()}}
                                 : independent(Variance::of(ops::FreshNoise)),
        argument.getNumUses()};
}

void Propagation::visit(RuntimeOp op) {
  for (Value result : op->getResults())
    values[result.getImpl()] = {Lanes(), result.getNumUses()};
  if (!llvm::all_of(op->getResults(), isPlain)) {
    laneCount = lanesOf(op->getResult(0));
    own.reset();
    tie.reset();
    op.propagateNoise(*this);
  }
  for (Value operand : op->getOperands())
    if (--values.at(operand.getImpl()).readers == 0)
      values.erase(operand.getImpl());
}

void Propagation::forEachVariance(
    Value value, function_ref<void(const Variance &)> use) const {
  for (const Form &form : (*this)[value].forms)
    use(form.variance(origins));
}

Variance Propagation::largestVariance(Value value) const {
  Variance bound;
  forEachVariance(value, [&](const Variance &own) { bound.raiseTo(own); });
  return bound;
}

Lanes Propagation::viewed(Value value, ArrayRef<int32_t> view) const {
  return viewed((*this)[value], view);
}

Lanes Propagation::viewed(const Lanes &source, ArrayRef<int32_t> view) {
  if (view.empty())
    return source;
  Lanes result{std::vector<Form>(view.size()), false};
  for (auto [form, lane] : llvm::zip(result.forms, view))
    form.add(source.form(lane), 1, source.offset(lane));
  return result;
}

Concatenation Propagation::concatenate(ValueRange operands) const {
  Concatenation all;
  for (Value operand : operands)
    all.append((*this)[operand], lanesOf(operand));
  return all;
}

Lanes Propagation::makeLanes(bool isUniform,
                             function_ref<void(Form &, uint32_t)> fill) const {
  // Memory stays linear in the lanes, at the price of some slack.
  constexpr size_t entriesInAll = 1 << 22, shortest = 8, longest = 1 << 10;
  size_t limit = std::clamp(entriesInAll / laneCount, shortest, longest);
  Lanes result{std::vector<Form>(isUniform ? 1 : laneCount), isUniform};
  for (auto [lane, form] : llvm::enumerate(result.forms)) {
    fill(form, lane);
    form.normalise();
    if (form.size() > limit)
      form.forgetOrigins(origins);
  }
  return result;
}

Lanes Propagation::anyOf(ArrayRef<Lanes> choices) const {
  // Two leaves are mostly a value and its update, with the same origins.
  size_t maxOrigins = choices.size() <= 2 ? SIZE_MAX : Form::usualMaxOrigins;
  return makeLanes(llvm::all_of(choices, std::mem_fn(&Lanes::isUniform)),
                   [&](Form &any, uint32_t lane) {
                     for (const Lanes &choice : choices)
                       any.either(choice.form(lane), choice.offset(lane),
                                  origins, maxOrigins);
                   });
}

Lanes Propagation::anyOf(const Concatenation &all,
                         ArrayRef<int32_t> columns) const {
  size_t each = columns.size() / laneCount;
  return makeLanes(false, [&](Form &any, uint32_t lane) {
    for (int32_t column : columns.slice(lane * each, each)) {
      auto [form, offset] = all[column];
      any.either(form, offset, origins);
    }
  });
}

uint32_t Propagation::ownOrigin(const Origin &origin) {
  if (!own) {
    own = origins.size();
    origins.push_back(origin);
  }
  return *own;
}

Lanes Propagation::independent(const Variance &variance) {
  origins.push_back({variance});
  return {{Form::ofOutput(origins.size() - 1, 0)}};
}

Lanes Propagation::sharedByResults(const Variance &variance) {
  if (!tie)
    return {{Form::ofOutput(ownOrigin({variance}), outputCount++)}};
  auto [entry, isNew] =
      originsOfSelectors.try_emplace(tie->first, origins.size());
  if (isNew)
    origins.push_back({variance});
  return viewed(Lanes{{Form::ofOutput(entry->second, outputCount++)}},
                tie->second);
}

Lanes Propagation::sharedByAll(const Variance &variance) const {
  return {{Form::ofUnknownOrigin(variance)}};
}

Lanes Propagation::extracted(const ops::RotationKind &kind,
                             std::span<const model::Tap> taps) {
  return {{Form::ofTaps(ownOrigin({{}, kind.boxes(), kind.key}),
                        {taps.data(), taps.size()})}};
}

static bool areUniform(Propagation::Terms terms) {
  return llvm::all_of(terms, [](auto term) { return term.noise.isUniform; });
}

Lanes Propagation::sum(Terms terms) const {
  return makeLanes(areUniform(terms), [&](Form &total, uint32_t lane) {
    for (const auto &[noise, weight] : terms)
      if (weight)
        total.add(noise.form(lane), weight, noise.offset(lane));
  });
}

Lanes Propagation::correlatedSum(Terms terms) const {
  return makeLanes(areUniform(terms), [&](Form &total, uint32_t lane) {
    for (const auto &[noise, weight] : terms) {
      Form form = noise.form(lane);
      form.forgetOrigins(origins);
      total.add(form, weight);
    }
  });
}

Lanes Propagation::unknownMultiple(Lanes noise, double largestFactor) const {
  for (Form &form : noise.forms)
    form.scaleByUnknown(largestFactor, origins);
  return noise;
}

} // namespace lutsmith::noise
