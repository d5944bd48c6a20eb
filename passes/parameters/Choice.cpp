#include "passes/parameters/Choice.h"

#include "passes/parameters/Techniques.h"
#include "runtime/ops/GivenSelector.h"

namespace lutsmith::parameters {

using ops::Primitive;
using enum Primitive;

static Time times(Amount work, Primitive primitive, Duration time,
                  const Calibration &speeds) {
  // A decade, which keeps sums of these from overflowing.
  constexpr double longest = 3e17, unit = Calibration::unit;
  double each = time.count() * (speeds.factors[size_t(primitive)] / unit);
  double wall =
      work.wall + (work.total - work.wall) * (speeds.contention / unit);
  return {Duration(int64_t(std::min(wall * each, longest))),
          Duration(int64_t(std::min(work.total * each, longest)))};
}

/// Only one helper is counted, since the gain from more was never measured.
static Duration savingByHelp(const RotationGroup &group, model::Ring ring,
                             const model::SmallKey &key, model::Cost alone,
                             Primitive rotation, const Calibration &speeds) {
  double left = 1.0 * model::spreadRotationCost(ring, key, 2) /
                model::spreadRotationCost(ring, key, 1);
  Amount saved{group.helped * (1 - left), group.helped * (1 - left)};
  return times(saved, rotation, alone.perItem, speeds).wall +
         times(saved, KeyStream, alone.perPass + alone.ifAlone, speeds).wall;
}

Time timeOfGroup(const RotationGroup &group,
                 const model::Parameters &parameters,
                 const model::SmallKey &key, uint32_t extensionLog,
                 const Calibration &speeds) {
  ops::RotationCost cost = costOf(group.kind, parameters, key, extensionLog);
  Time time = times(group.items, KeySwitch, cost.switching.perItem, speeds);
  Primitive rotation = extensionLog ? ExtendedRotation : Rotation;
  time +=
      times(group.items, rotation, cost.rotating.perItem * cost.rows, speeds);
  time += times(group.passes, KeyStream,
                cost.switching.perPass + cost.rotating.perPass, speeds);
  if (cost.rotating.ifAlone.count() && cost.rows == 1)
    time += times(group.lonePasses, KeyStream, cost.rotating.ifAlone, speeds);
  if (cost.finishing.count())
    time += times(group.items, Cmux, cost.finishing, speeds);
  if (cost.perTable.count())
    time += times(group.tables, Cmux, cost.perTable, speeds);
  if (cost.perFurtherTable.count())
    time += times({group.tables.total - group.items.total,
                   std::max(0.0, group.tables.wall - group.items.wall)},
                  Rotation, cost.perFurtherTable, speeds);
  if (group.helped && key.groupSize() > 1)
    time.wall -= savingByHelp(group, parameters.ring, key, cost.rotating,
                              rotation, speeds);
  return time;
}

Time timeOfRest(const Demand &demand, const model::Parameters &parameters,
                const Calibration &speeds) {
  Time time;
  for (const auto &[step, amount] : demand.steps)
    time += times(amount, step->primitive, step->time(parameters), speeds);
  return time;
}

Time timeOf(const Demand &demand, const Choice &choice,
            const Calibration &speeds) {
  const model::Parameters &parameters = choice.parameters;
  Time time = timeOfRest(demand, parameters, speeds);
  for (size_t i = 0; i < demand.groups.size(); ++i) {
    const RotationGroup &group = demand.groups[i];
    time += timeOfGroup(group, parameters, parameters.smallKeys[group.kind.key],
                        choice.extensionLogs[i], speeds);
  }
  return time;
}

bool hasKeysFor(const Demand &demand, const model::Parameters &parameters) {
  const auto &keys = parameters.smallKeys;
  auto canDo = [&](const RotationGroup &group) {
    return group.kind.key < keys.size() &&
           canRotate(keys[group.kind.key].rotating, group.kind);
  };
  return demand.needs.haveKeysIn(parameters) &&
         std::ranges::all_of(demand.groups, canDo);
}

ByteCount inputBytes(const Demand &demand,
                     const model::Parameters &parameters) {
  const ArgumentSizes &inputs = demand.arguments;
  // Each argument starts a block, and a block has a whole mask.
  if (parameters.publicKey)
    return inputs.bytes +
           ByteCount::ofWords(parameters.ring.lweDimension()) *
               (inputs.arguments +
                inputs.ciphertexts / parameters.ring.polynomialSize);
  if (!parameters.selectors)
    return inputs.bytes;
  constexpr ByteCount body = ByteCount::ofWords(1);
  const model::Selectors &selectors = *parameters.selectors;
  uint64_t given = demand.countOf(ops::GivenSelector::expand) +
                   demand.countOf(ops::GivenSelector::unpack);
  // The last polynomial of each argument may have only one.
  uint64_t unused = given && selectors.packed
                        ? (inputs.arguments - 1) * (selectors.packed - 1)
                        : 0;
  return inputs.bytes +
         body * (given + selectors.gadget.levels *
                             demand.countOf(ops::Lift::liftArgument)) +
         model::givenSelectorBytes(parameters.ring, selectors, given + unused);
}

SourceVariances sourceVariances(const Demand &demand,
                                const model::Parameters &parameters) {
  SourceVariances sources = ops::sourceVariances(demand.needs, parameters);
  if (const auto &boundary = parameters.boundary)
    sources[ops::BoundaryNoise] =
        boundary->variance ? boundary->variance
                           : std::max(sources[ops::FreshNoise],
                                      demand.fedBack.worst(sources).variance);
  return sources;
}

} // namespace lutsmith::parameters
