#include "passes/plan/Lowering.h"

namespace lutsmith::plan {

static EncodedRef lowerConstant(Builder &builder, const Site &site) {
  return fromConstants(
      builder, [&site](uint32_t lane) { return site.data[lane]; }, site.range,
      site.lanes);
}

static EncodedRef rearrange(Builder &builder, const Site &site,
                            Operands operands, BodyLowering &bodies) {
  switch (site.kind) {
  case Kind::Argument:
    return lowerArgument(builder, site);
  case Kind::Constant:
    return lowerConstant(builder, site);
  case Kind::Gather:
    return gather(operands[0], site.matrix, site.operands[0]->isMostlyRead());
  case Kind::Concat:
    return concat(operands.vec(), site.range);
  case Kind::Unpack:
    return unpack(operands[0], site.shifts[0], site.width, site.range);
  case Kind::Assume:
    return operands[0];
  default:
    return bodies.lower(site, operands);
  }
}

static EncodedRef emit(Builder &builder, const Site &site,
                       const Candidate &candidate, Operands inputs,
                       BodyLowering &bodies) {
  builder.scope = {site.id, candidate.methods};
  if (site.isPoint())
    return fromCarrySave(builder, site.range.low, site.range, site.lanes);
  EncodedRef result =
      !candidate.strategy ? rearrange(builder, site, inputs, bodies)
      : candidate.formula
          ? candidate.strategy->formulas->emit(*candidate.formula, inputs)
      : candidate.table
          ? candidate.strategy->tables->emit(*candidate.table, inputs)
          : candidate.strategy->ops->emit(site, inputs);
  result->cuts |= site.cuts;
  return narrow(result, site.range);
}

Layout lower(const CandidateTable &candidateTable, const Plan &plan) {
  const Graph &graph = candidateTable.graph;
  Builder builder(plan.profile, !candidateTable.forbids("fdfb-chain"));
  if (candidateTable.options.composable) {
    builder.netlist.boundaryBits = plan.profile[Setting::DigitBits];
    builder.netlist.boundaryPrecision =
        builder.netlist.boundaryBits + plan.profile[Setting::Headroom];
  }
  builder.netlist.validatesArguments = candidateTable.limits.publicKey;
  builder.netlist.sanitizesResults = candidateTable.limits.sanitizes;
  std::vector<bool> needed = candidateTable.neededSites(plan);
  BodyLowering bodies(builder);
  std::vector<EncodedRef> values(graph.sites.size());
  // A value converts on demand, by asking those before it. Converting one now
  // and then bounds how deep that goes, and what nothing reads is still
  // dropped.
  constexpr unsigned maxPendingChain = 256;
  std::vector<unsigned> chains(graph.sites.size());
  try {
    for (const Site &site : graph.sites) {
      if (!needed[site.id])
        continue;
      const Candidate &candidate = candidateTable.chosen(plan, site.id);
      llvm::SmallVector<EncodedRef> inputs;
      for (const Site *input : candidate.inputs(site))
        inputs.push_back(values[input->id]);
      EncodedRef &value = values[site.id] =
          emit(builder, site, candidate, inputs, bodies);
      if (value->isPending())
        for (const Site *input : candidate.inputs(site))
          chains[site.id] = std::max(chains[site.id], chains[input->id] + 1);
      if (chains[site.id] == maxPendingChain) {
        value = fromDigits(builder, value->digits(), site.range, site.lanes);
        chains[site.id] = 0;
      }
    }
    for (const Graph::Output &output : graph.outputs) {
      SiteId id = output.site->id;
      builder.scope = {id, candidateTable.chosen(plan, id).methods};
      Result result = lowerResult(values[id], output);
      builder.netlist.results.push_back(std::move(result));
    }
  } catch (const Unsuitable &error) {
    throw Refusal{builder.scope.site, error.what()};
  }
  // Last first, so that no value's release sets off a chain of others.
  while (!values.empty())
    values.pop_back();
  return {std::move(builder.netlist), plan.profile,
          candidateTable.limits.existingKeys.has_value()};
}

namespace {

/// A made-up operand, whose fields cost nothing. It notes its selectors.
class StandIn final : public Encoded {
public:
  StandIn(Builder &builder, const Site &site, std::vector<NodeId> &converted)
      : Encoded(builder, site.range, site.lanes),
        argument(site.kind == Kind::Constant ? lowerConstant(builder, site)
                                             : lowerArgument(builder, site)),
        isArgument(originOf(site).kind == Kind::Argument),
        converted(converted) {}

  bool isSliced() const override { return !isArgument || argument->isSliced(); }

private:
  Digits makeDigits() override {
    return isArgument ? argument->digits() : Encoded::makeDigits();
  }
  Wire makeField(Field field) override { return argument->field(field); }
  std::vector<SelectorDigit> makeSelectors(Field whole) override {
    std::vector<SelectorDigit> digits =
        isArgument ? argument->selectors(whole.shift, whole.width)
                   : Encoded::makeSelectors(whole);
    for (const SelectorDigit &digit : digits)
      converted.push_back(digit.selectors[0].node);
    return digits;
  }

  EncodedRef argument;
  bool isArgument;
  std::vector<NodeId> &converted;
};

} // namespace

const Site &originOf(const Site &site) {
  const Site *origin = &site;
  // A bound keeps a long chain of them from taking quadratic time.
  constexpr int maxSteps = 4;
  for (int step = 0; step < maxSteps; ++step)
    if (origin->onlyMoves() || origin->kind == Kind::Unpack)
      origin = origin->operands[0];
  return *origin;
}

LoneCandidate lowerAlone(const Site &site, const Candidate &candidate,
                         const Profile &profile) {
  Builder builder(profile, /*allowsFullDomain=*/true);
  std::vector<std::vector<NodeId>> selectors(candidate.inputs(site).size());
  llvm::SmallVector<EncodedRef> inputs;
  std::map<const Site *, EncodedRef> standIns;
  for (auto [input, converted] : llvm::zip(candidate.inputs(site), selectors)) {
    EncodedRef &standIn = standIns[input];
    if (!standIn)
      standIn = std::make_shared<StandIn>(builder, *input, converted);
    inputs.push_back(standIn);
  }
  BodyLowering bodies(builder);
  EncodedRef value = emit(builder, site, candidate, inputs, bodies);

  Result &result = builder.netlist.results.emplace_back();
  auto read = [&](const Wire &wire, unsigned shift) {
    if (shift < site.demandedBits && !wire.isConstant()) {
      unsigned precision = wire.range.bits() + profile[Setting::Headroom];
      NodeId node =
          builder.materialise(builder.widen(wire, precision), site.lanes);
      result.limbs.push_back({node, shift, precision});
    }
  };
  if (site.needsDigits && spanBits(site.range) > builder.lookupBits()) {
    for (const Digit &digit : value->digits().low)
      read(digit.wire, digit.shift);
    read(value->digits().top, value->digits().topShift());
  } else {
    for (const Limb &limb : value->carrySave().limbs)
      read(limb.wire, limb.shift);
  }
  return {std::move(builder.netlist), std::move(selectors)};
}

} // namespace lutsmith::plan
