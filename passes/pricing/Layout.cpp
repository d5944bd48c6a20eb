// Precision flows backwards from the results. If y = 4x is read modulo 2^5,
// then x is needed only modulo 2^3. Each node gets the finest precision that
// any reader requires, and a node with none is dropped. The lookups that remain
// are grouped by input, and offered to the rotation methods in turn.
#include "passes/pricing/Layout.h"

#include "passes/pricing/QuietKeys.h"
#include "passes/strategies/Strategy.h"
#include "runtime/ops/Map.h"

#include "llvm/ADT/SetOperations.h"

namespace lutsmith::plan {

/// See Setting::NarrowPrecision.
static constexpr unsigned narrowKey = 1;
/// Leaves a phase a few bits below its message.
static constexpr int maxPrecision = 56;
/// Fewer ciphertexts are expanded and summed in a millisecond or two.
static constexpr uint32_t leastPackedLanes = 256;

Layout::Layout(Netlist given, const Profile &profile, bool keepsKeys)
    : netlist(std::move(given)), precisions(netlist.nodes.size()),
      profile(profile) {
  for (const Result &result : netlist.results)
    for (const ResultLimb &limb : result.limbs)
      require(limb.node, limb.precision);
  for (NodeId id = netlist.nodes.size(); id-- > 0;) {
    // The next turn reads it.
    if ((*this)[id].as<NextTurn>())
      require(id, (*this)[id].limit);
    if (precisions[id])
      propagate(id);
  }
  findRefreshedResults();
  findPackedArguments();
  fuseRoughShifts();
  shareRotations();
  quietKeys = findQuietKeys(*this, profile);
  shareEncryptedLookups();
  numberKeys(keepsKeys);
}

void Layout::require(NodeId id, int precision) {
  if (precision <= 0)
    return;
  const Node &node = (*this)[id];
  assert(unsigned(precision) <= node.limit &&
         "the builder widens what it reads");
  if (precision > maxPrecision)
    throw Refusal{node.site, "a value is too wide for one ciphertext"};
  if (auto *lookup = node.as<Lookup>(); lookup && lookup->roundedBits)
    ++roughReads[id];
  if (node.as<Input>() && node.limit < unlimited)
    precision = node.limit;
  else if (node.as<Input>() && node.lanes >= leastPackedLanes)
    ++inputReads[id];
  precisions[id] = std::max<unsigned>(precisions[id], precision);
}

void Layout::propagate(NodeId id) {
  int precision = precisions[id];
  const Node &node = (*this)[id];
  if (auto *sum = node.as<Sum>()) {
    for (auto [operand, weight] : sum->input.terms)
      require(operand,
              precision + sum->dropped - std::countr_zero(uint64_t(weight)));
  } else if (auto *map = node.as<Map>()) {
    for (NodeId operand : map->operands)
      require(operand, precision);
  } else if (auto *product = node.as<Product>()) {
    require(product->operand, precision);
    require(product->factor, (*this)[product->factor].range.bits());
  } else if (auto *take = node.as<Take>()) {
    require(take->operand, precision);
    require(take->index, (*this)[take->index].range.bits());
  } else if (auto *carried = node.as<Carried>()) {
    require(carried->initial, precision);
  } else if (auto *next = node.as<NextTurn>()) {
    require(next->carried, precision);
    require(next->value, precision);
  } else if (auto *yield = node.as<Yield>()) {
    require(yield->value, precision);
  } else if (auto *call = node.as<Call>()) {
    for (auto [argument, parameter] :
         llvm::zip(call->arguments, call->routine->parameters))
      for (NodeId end : {argument, parameter})
        require(end, (*this)[parameter].limit);
  } else if (auto *returned = node.as<Returned>()) {
    require(returned->call, 1);
    require(returned->yield, node.limit);
  } else if (auto *tensor = node.as<TensorProduct>()) {
    require(tensor->left, precision);
    require(tensor->right, precision);
  } else if (auto *lookup = node.as<Lookup>()) {
    require(lookup->input, lookup->precision + lookup->roundedBits);
  } else if (auto *packing = node.as<Packing>()) {
    for (NodeId operand : packing->operands)
      require(operand, precision);
  } else if (auto *encrypted = node.as<EncryptedLookup>()) {
    require(encrypted->table, precision);
    require(encrypted->index, encrypted->precision);
  } else if (auto *selectors = node.as<Selectors>()) {
    require(selectors->input, selectors->bits);
  } else if (auto *selectors = node.as<ClearSelectors>()) {
    require(selectors->input, selectors->bits);
  } else if (auto *sum = node.as<SelectorSum>()) {
    for (const View &term : sum->terms)
      precisions[term.node] |= 1u << term.output;
  } else if (auto *network = node.as<Network>()) {
    std::ranges::reverse(readouts[id]);
    if (network->source->hasOneScale())
      for (NodeId readout : readouts[id])
        precisions[readout] = precision;
    DiagramSource::Shape &shape = shapes[id];
    shape = network->source->shape(outputsOf(id));
    if (!shape.selectors) {
      shape.selectors.emplace(network->selectors.size());
      std::iota(shape.selectors->begin(), shape.selectors->end(), 0);
    }
    for (uint32_t index : *shape.selectors) {
      const View &selector = network->selectors[index];
      precisions[selector.node] |= 1u << selector.output;
    }
    for (const View &leaf : network->leaves)
      require(leaf.node, precision);
  } else if (auto *readout = node.as<Readout>()) {
    require(readout->network, precision);
    readouts[readout->network].push_back(id);
  }
}

/// The noise of results is what arguments are charged. So where the results are
/// few, a quiet key for them alone lets all other rotations be quick.
void Layout::findRefreshedResults() {
  if (!netlist.boundaryBits || !profile[Setting::RefreshPorts])
    return;
  auto add = [&](NodeId id) {
    auto *sum = (*this)[id].as<Sum>();
    refreshedResults.insert(
        sum && !sum->input.isConstant() ? sum->input.terms[0].node : id);
  };
  for (const Result &result : netlist.results)
    for (const ResultLimb &limb : result.limbs)
      add(limb.node);
  // With existing keys, loops and calls hand on digits as quiet as the
  // arguments.
  if (profile[Setting::RefreshPorts] < 2)
    return;
  for (const Node &node : netlist.nodes)
    if (auto *carried = node.as<Carried>())
      add(carried->initial);
    else if (auto *next = node.as<NextTurn>())
      add(next->value);
    else if (auto *yield = node.as<Yield>())
      add(yield->value);
    else if (auto *call = node.as<Call>())
      llvm::for_each(call->arguments, add);
}

/// Those that only matrices read, with rows long enough to pay for products.
void Layout::findPackedArguments() {
  if (inputReads.empty())
    return;
  constexpr uint64_t termsPerProduct = 32;
  llvm::DenseSet<SiteId> unpacked;
  for (auto [node, precision] : llvm::zip(netlist.nodes, precisions)) {
    if (auto *given = node.as<GivenSelector>(); given && precision)
      unpacked.insert(given->argument);
    auto *map = node.as<Map>();
    if (!precision || !map || !map->matrix || map->matrix->isGather() ||
        !inputReads.contains(map->operands[0]))
      continue;
    uint64_t entries = map->matrix->columns.size();
    uint32_t columns = (*this)[map->operands[0]].lanes;
    ops::Work work = ops::Map::packedWork(node.lanes, entries, columns);
    if (termsPerProduct * work.steps[0].count <
        entries + termsPerPortLane * columns)
      --inputReads[map->operands[0]];
  }
  for (auto [id, otherReads] : inputReads) {
    const Input &input = *(*this)[id].as<Input>();
    bool suits = !otherReads && !input.base && !(*this)[id].plain;
    (suits ? packedArguments : unpacked).insert(input.argument);
  }
  llvm::set_subtract(packedArguments, unpacked);
}

/// Two rotations may round one phase differently. So a rough shift is made once
/// and then read exactly, unless a single table is all that reads it.
void Layout::fuseRoughShifts() {
  for (auto [node, precision] : llvm::zip(netlist.nodes, precisions)) {
    auto *reader = std::get_if<Lookup>(&node.action);
    if (!reader || !precision || reader->roundedBits ||
        reader->guard != Guard::None || roughReads.lookup(reader->input) != 1)
      continue;
    Lookup fused = *(*this)[reader->input].as<Lookup>();
    LookupUse use{0, reader, 0};
    fused.variants = reader->variants;
    fused.values.clear();
    for (uint32_t table = 0; table < fused.variants.count; ++table)
      for (int64_t x = fused.domain.low; x <= fused.domain.high; ++x)
        fused.values.push_back(use.at(table, x));
    precisions[reader->input] = 0;
    *reader = std::move(fused);
  }
}

void Layout::shareRotations() {
  using Key =
      std::tuple<NodeId, int64_t, int64_t, unsigned, const void *, NodeId>;
  std::map<Key, size_t> indices;
  std::vector<LookupGroup> groups;
  for (auto [id, node] : llvm::enumerate(netlist.nodes)) {
    auto *lookup = node.as<Lookup>();
    if (!lookup || !precisions[id])
      continue;
    if (lookup->guard != Guard::None) {
      LookupGroup{profile, lookup->methods, {}, rotations}.add(
          LookupUse{NodeId(id), lookup, precisions[id]}, nameOf(lookup->guard));
      continue;
    }
    // Reading a known value costs nothing, and a rough one must be read once.
    bool staysAlone = node.plain || lookup->roundedBits;
    Key key{lookup->input,
            lookup->domain.low,
            lookup->domain.high,
            lookup->methods & ~(EitherManyLut | MustShare),
            lookup->variants.tableOfLane.get(),
            staysAlone ? id : 0};
    auto [entry, isNew] = indices.emplace(key, groups.size());
    if (isNew)
      groups.push_back(
          {profile, node.plain ? Pbs : lookup->methods, {}, rotations});
    // Where some lookups insist on sharing, the others come along.
    if (!node.plain && lookup->methods & MustShare)
      groups[entry->second].methods = lookup->methods;
    groups[entry->second].uses.push_back({NodeId(id), lookup, precisions[id]});
  }

  for (LookupGroup &group : groups) {
    for (const Strategy *strategy : allStrategies())
      if (!group.uses.empty() && strategy->method() & group.methods)
        strategy->rotations->rotate(group);
    if (!group.uses.empty())
      throw Refusal{(*this)[group.uses[0].node].site,
                    "no strategy that is allowed can bootstrap this"};
  }
  for (auto [i, rotation] : llvm::enumerate(rotations))
    for (auto [j, output] : llvm::enumerate(rotation.outputs))
      placeOfLookup[output.use.node] = {i, j};
}

/// Encrypted lookups of one depth do not read each other. If they have one
/// level too, no loop or routine starts or ends between them.
void Layout::shareEncryptedLookups() {
  auto mayShare = [](const Node &node) {
    auto *encrypted = node.as<EncryptedLookup>();
    return encrypted && encrypted->sharing != ops::Sharing::None;
  };
  if (llvm::none_of(netlist.nodes, mayShare))
    return;
  std::vector<parameters::Level> levels(netlist.nodes.size());
  if (netlist.has<Carried>() || netlist.has<Call>())
    levels = levelsOf(*this, 1);

  using Key = std::tuple<NodeId, unsigned, uint64_t, unsigned, ops::Sharing>;
  std::map<Key, std::shared_ptr<std::vector<NodeId>>> groups;
  for (auto [id, node] : llvm::enumerate(netlist.nodes)) {
    if (!mayShare(node) || !precisions[id])
      continue;
    auto *encrypted = node.as<EncryptedLookup>();
    auto &group = groups[{encrypted->index, node.depth, levels[id].index,
                          encrypted->precision, encrypted->sharing}];
    if (!group)
      group = std::make_shared<std::vector<NodeId>>();
    group->push_back(id);
    sharedLookups[id] = group;
  }
}

unsigned Layout::keyForLookup(unsigned precision) const {
  return quietKeys.empty() && precision <= profile[Setting::NarrowPrecision]
             ? narrowKey
             : profile[Setting::LookupKey];
}

void Layout::numberKeys(bool keepsKeys) {
  std::array<bool, model::maxSmallKeys> used{};
  // See DemandBuilder::reserveLookups.
  used[0] = netlist.boundaryBits;
  for (const Rotation &rotation : rotations)
    if (!(*this)[rotation.lookup().input].plain)
      used[kindOf(rotation).key] = true;
  for (auto [node, precision] : llvm::zip(netlist.nodes, precisions))
    if (precision && (node.as<EncryptedLookup>() || node.as<Selectors>()))
      used[kindOf(node).key] = true;
  for (unsigned key = 0; key < used.size(); ++key)
    if (used[key]) {
      keyNumbers[key] = keepsKeys ? key : keyCount;
      keyCount = keyNumbers[key] + 1;
    }
}

ops::RotationKind Layout::kindOf(const Rotation &rotation) const {
  unsigned methods = rotation.lookup().methods;
  bool sanitizes = rotation.lookup().guard == Guard::Sanitizes;
  auto quiet = quietKeys.find(rotation.outputs[0].use.node);
  bool makesResult = llvm::any_of(rotation.outputs, [&](const auto &output) {
    return refreshedResults.contains(output.use.node);
  });
  unsigned key = sanitizes                  ? profile[Setting::SanitizerKey]
                 : quiet != quietKeys.end() ? quiet->second
                 : makesResult
                     ? profile[Setting::LookupKey]
                     : keyForLookup(rotation.precision + rotation.slotsLog);
  ops::RotationKind kind{keyNumbers[key], rotation.boxPrecision(),
                         rotation.interleaveLog()};
  kind.sanitizes = sanitizes;
  // Interleaved slots would fall into separate accumulators, and gain nothing.
  if (methods & ExtendedPbs && !kind.interleaveLog) {
    kind.maxExtensionLog = model::maxExtensionLog;
    kind.minExtensionLog = rotation.sharing.empty() && !(methods & Pbs);
  }
  return kind;
}

ops::RotationKind Layout::kindOf(const Node &node) const {
  if (auto *selectors = node.as<Selectors>())
    return {.key = keyNumbers[profile[Setting::SelectorKey]],
            .precision = selectors->bits,
            .makesSelectors = true};
  auto *encrypted = node.as<EncryptedLookup>();
  return {.key = keyNumbers[keyForLookup(encrypted->precision)],
          .precision = encrypted->precision,
          .sharing = encrypted->sharing};
}

std::vector<DiagramSource::Output> Layout::outputsOf(NodeId network) const {
  std::vector<DiagramSource::Output> outputs;
  for (NodeId id : readouts.find(network)->second)
    outputs.push_back({(*this)[id].as<Readout>()->output,
                       precisions[network] - precisions[id]});
  return outputs;
}

int64_t Layout::factor(Term term, unsigned precision) const {
  // Only the weight modulo 2^precision counts, and the smallest is the
  // quietest.
  int64_t weight = llvm::SignExtend64(term.weight, precision);
  int excess = int(precisions[term.node]) - int(precision);
  return excess >= 0 ? weight << excess : weight >> -excess;
}

} // namespace lutsmith::plan
