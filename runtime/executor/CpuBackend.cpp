#include "runtime/executor/CpuBackend.h"

#include "runtime/algorithms/Packing.h"
#include "runtime/algorithms/Selectors.h"
#include "runtime/executor/CpuNetwork.h"
#include "runtime/executor/Tables.h"
#include "runtime/model/Cost.h"

#include <bit>

namespace lutsmith::executor {
namespace {

/// One selector of one lane, between its rotation and its lift.
struct Lift {
  const crypto::BootstrapJob *job;
  const schema::Extraction *extraction;
  std::span<uint64_t> result;
};

crypto::BootstrapJob makeJob(const Operation &operation, uint32_t lane,
                             crypto::Glwe accumulator, const Buffers &buffers,
                             const crypto::EvaluationKeys &keys) {
  if (const auto *selectors = operation.stored->action_as_CircuitBootstrap())
    return crypto::selectorJob(buffers[selectors->operand()][lane],
                               selectors->precision(), accumulator, keys);
  const schema::Bootstrap &bootstrap = *operation.stored->action_as_Bootstrap();
  crypto::BootstrapJob job{.input = buffers[bootstrap.operand()][lane],
                           .precision = bootstrap.precision(),
                           .interleaveLog = bootstrap.interleave_log(),
                           .extensionLog = bootstrap.extension_log(),
                           .accumulator = accumulator};
  if (const schema::View *table = bootstrap.encrypted_table())
    job.encryptedTable = buffers.viewed(*table, lane);
  else
    job.table = clearTable(bootstrap, lane);
  return job;
}

void finish(const Lift &lift, const crypto::EvaluationKeys &keys) {
  crypto::Array<uint64_t> levels(crypto::lweSize(keys.parameters.ring) *
                                 keys.parameters.selectors->gadget.levels);
  crypto::extractSelector(levels, lift.job->accumulator, lift.job->precision,
                          tapsOf(*lift.extraction), keys);
  crypto::liftSelector(asGgsw(lift.result), levels, keys, threadWorkspace());
}

} // namespace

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
           model::selectorCost(ring, *parameters.trace, *parameters.selectors);
  };
  if (const auto *bootstrap = stored.action_as_CircuitBootstrap())
    return rotation(bootstrap->key(), 0) + lifting();
  if (stored.action_as_Lift())
    return lifting();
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

void CpuBackend::rotate(std::span<const Slice> chunk, uint32_t key) {
  size_t lanes = 0, words = crypto::glweSize(ring);
  for (const Slice &slice : chunk)
    lanes += slice.end - slice.first;
  crypto::Array<uint64_t> accumulators(lanes * words);
  std::vector<crypto::BootstrapJob> jobs;
  for (const Slice &slice : chunk)
    for (uint32_t lane = slice.first; lane < slice.end; ++lane) {
      jobs.push_back(makeJob(*slice.operation, lane,
                             {&accumulators[jobs.size() * words], words},
                             *slice.buffers, keys));
      if (inspector)
        inspector(*slice.operation, key, jobs.back(), keys);
    }
  crypto::bootstrap(jobs, key, keys, threadWorkspace());

  std::vector<Lift> lifts;
  const crypto::BootstrapJob *job = jobs.data();
  for (const Slice &slice : chunk) {
    const schema::Operation &stored = *slice.operation->stored;
    const Buffers &buffers = *slice.buffers;
    for (uint32_t lane = slice.first; lane < slice.end; ++lane, ++job)
      if (const auto *bootstrap = stored.action_as_Bootstrap())
        for (const schema::Extraction *extraction : *bootstrap->extractions())
          crypto::extract(buffers[extraction->result()][lane], job->accumulator,
                          job->precision, tapsOf(*extraction), keys);
      else
        for (const schema::Extraction *extraction :
             *stored.action_as_CircuitBootstrap()->extractions())
          lifts.push_back(
              {job, extraction, buffers[extraction->result()][lane]});
  }
  team.forEach(lifts.size(), [&](size_t index) { finish(lifts[index], keys); });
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
