#include "runtime/executor/CpuBackend.h"

#include "runtime/algorithms/Packing.h"
#include "runtime/algorithms/SelectorSum.h"
#include "runtime/algorithms/Selectors.h"
#include "runtime/algorithms/TensorProduct.h"
#include "runtime/executor/CpuNetwork.h"
#include "runtime/executor/CpuRotations.h"
#include "runtime/model/Cost.h"

#include <bit>

namespace lutsmith::executor {

crypto::Workspace &threadWorkspace() {
  thread_local crypto::Workspace workspace;
  return workspace;
}

size_t CpuBackend::laneWords(const format::BufferType &type) const {
  switch (type.kind) {
  case schema::BufferKind::Plain:
    return 1;
  case schema::BufferKind::Lwe:
    return crypto::lweSize(ring);
  case schema::BufferKind::Glwe:
    return crypto::glweSize(ring);
  case schema::BufferKind::Ggsw:
    break;
  }
  return crypto::ggswSize(ring, keys.parameters.selectors->gadget);
}

int64_t CpuBackend::costOf(const schema::SharedBootstrap &bootstrap,
                           uint32_t jobs) const {
  const model::SmallKey &key = keys.parameters.smallKeys[bootstrap.key()];
  int64_t first = model::rotationCost(ring, key, 0).perItem;
  int64_t further = model::sharedRotationCost(ring, key);
  int64_t products =
      bootstrap.by_ggsw()
          ? bootstrap.tables()->size() *
                model::cmuxCost(ring, keys.parameters.selectors->gadget)
          : 0;
  return first + (jobs - 1) * further + products;
}

int64_t CpuBackend::laneCost(const Operation &operation) const {
  const model::Parameters &parameters = keys.parameters;
  const schema::Operation &stored = *operation.stored;
  auto rotation = [&](uint32_t index, uint32_t extensionLog) {
    const model::SmallKey &key = parameters.smallKeys[index];
    return model::rotationCost(ring, key, extensionLog).perItem;
  };
  if (operation.plain)
    return plainTermCost * termsPerLane(operation);
  if (const auto *bootstrap = stored.action_as_Bootstrap())
    return rotation(bootstrap->key(), bootstrap->extension_log());
  auto lifting = [&] {
    return operation.writes.size() *
           model::selectorCost(ring, parameters.trace.value_or(model::Gadget{}),
                               *parameters.selectors);
  };
  if (const auto *bootstrap = stored.action_as_CircuitBootstrap())
    return rotation(bootstrap->key(), 0) + lifting();
  if (stored.action_as_Lift())
    return lifting();
  if (const auto *bootstrap = stored.action_as_SharedBootstrap())
    return costOf(*bootstrap, placesPerLane(operation));
  if (stored.action_as_TensorProduct())
    return model::tensorProductCost(ring, *parameters.trace,
                                    parameters.selectors->schemeSwitch);
  if (stored.action_as_SelectorSum())
    return operation.reads.size() *
           model::selectorTermCost(ring, parameters.selectors->gadget);
  if (const auto *pack = stored.action_as_Packing())
    return ((1 << pack->count_log()) + std::countr_zero(ring.polynomialSize)) *
           model::automorphismCost(ring, *parameters.trace);
  int64_t cost = model::linearTermCost(ring) * termsPerLane(operation);
  if (const auto *network = stored.action_as_Network();
      network && parameters.selectors)
    cost += network->cmuxes()->size() *
            model::cmuxCost(ring, parameters.selectors->gadget);
  return cost;
}

uint32_t CpuBackend::tileLanes() const {
  return model::chunkSize * team.size();
}

uint32_t CpuBackend::placesPerLane(const Operation &operation) const {
  return jobsPerLane(operation, keys.parameters);
}

void CpuBackend::rotate(const Chunk &chunk) {
  runRotations(chunk, keys, team, inspector);
}

void CpuBackend::lift(const Slice &slice) {
  const Buffers &buffers = *slice.buffers;
  const schema::Lift &lift = *slice.operation->stored->action_as_Lift();
  crypto::Array<uint64_t> levels(crypto::lweSize(ring) *
                                 lift.operands()->size());
  for (uint32_t lane = slice.first; lane < slice.end; ++lane) {
    uint64_t *next = levels.data();
    for (uint32_t operand : *lift.operands())
      next = std::ranges::copy(buffers[operand][lane], next).out;
    crypto::liftSelector(asGgsw(buffers[lift.result()][lane]), levels, keys,
                         threadWorkspace());
  }
}

void CpuBackend::pack(const Slice &slice) {
  const Buffers &buffers = *slice.buffers;
  const schema::Packing &pack = *slice.operation->stored->action_as_Packing();
  std::vector<crypto::ConstLwe> entries(size_t{1} << pack.count_log());
  for (uint32_t lane = slice.first; lane < slice.end; ++lane) {
    for (uint32_t entry = 0; entry < entries.size(); ++entry)
      entries[entry] = buffers.packed(*slice.operation, lane, entry);
    crypto::Glwe result = buffers[pack.result()][lane];
    crypto::pack(result, entries, keys, threadWorkspace());
    if (pack.fill())
      crypto::fillBoxes(result, entries.size(), ring, threadWorkspace());
  }
}

void CpuBackend::network(const Slice &slice) {
  runNetwork(slice, *slice.buffers, keys, team);
}

void CpuBackend::multiply(const Slice &slice) {
  const Buffers &buffers = *slice.buffers;
  const auto &product = *slice.operation->stored->action_as_TensorProduct();
  for (uint32_t lane = slice.first; lane < slice.end; ++lane)
    crypto::tensorProduct(buffers[product.result()][lane],
                          buffers[product.left()][lane],
                          buffers[product.right()][lane], product.precision(),
                          keys, threadWorkspace());
}

void CpuBackend::sumSelectors(const Slice &slice) {
  const Buffers &buffers = *slice.buffers;
  const auto &sum = *slice.operation->stored->action_as_SelectorSum();
  std::vector<crypto::ConstGgsw> terms;
  for (uint32_t lane = slice.first; lane < slice.end; ++lane) {
    terms.clear();
    for (const schema::View *operand : *sum.operands())
      terms.push_back(asGgsw(buffers.viewed(*operand, lane)));
    crypto::sumSelectors(asGgsw(buffers[sum.result()][lane]), terms);
  }
}

void CpuBackend::placeSelectors(const Value &value, const format::Port &port,
                                Buffers &buffers) {
  uint32_t lanes = port.layout.elementCount();
  std::vector<Buffer> limbs;
  for (size_t limb = 0; limb < port.buffers.size(); ++limb)
    if (port.layout.limbs[limb].selector)
      limbs.push_back(buffers[port.buffers[limb]] = allocate(
                          {schema::BufferKind::Ggsw, lanes}, 0, lanes));
  team.forEach(limbs.size() * lanes, [&](size_t index) {
    crypto::expandSelector(asGgsw(limbs[index / lanes][index % lanes]),
                           value.selectors, index, keys);
  });
}

} // namespace lutsmith::executor
