#include "passes/parameters/Demand.h"

#include "runtime/model/Cost.h"

namespace lutsmith::parameters {

void Requirements::add(const Variance &noise, uint32_t origin) {
  // The search evaluates each of them for every parameter set that it tries.
  constexpr size_t maxKept = 12;
  if (std::ranges::any_of(kept, [&](const Requirement &old) {
        return old.noise.covers(noise);
      }))
    return;
  std::erase_if(
      kept, [&](const Requirement &old) { return noise.covers(old.noise); });
  if (kept.size() < maxKept)
    return kept.push_back({noise, origin});
  // Merging is safe, and costs least with the nearest.
  auto distance = [&](const Requirement &old) {
    double sum = 0;
    for (unsigned i = 0; i < ops::SourceCount; ++i)
      if (noise[i] != old.noise[i])
        sum += std::abs(noise[i] - old.noise[i]) / (noise[i] + old.noise[i]);
    return sum;
  };
  std::ranges::min_element(kept, {}, distance)->noise.raiseTo(noise);
}

Requirements::Worst Requirements::worst(const SourceVariances &sources) const {
  Worst result{0, kept.empty() ? 0 : kept[0].origin};
  for (const Requirement &requirement : kept)
    if (double variance = requirement.noise.under(sources);
        variance > result.variance)
      result = {variance, requirement.origin};
  return result;
}

void DemandBuilder::add(Level level, const ops::Work &work) {
  demand.needs.add(work.needs);
  if (level.passes == 0)
    return;
  // The turns are taken to be spread evenly over the passes.
  uint64_t copies = level.turns / level.passes,
           fuller = level.turns % level.passes;
  for (uint64_t passes : {level.passes - fuller, fuller}) {
    if (passes)
      add({level.index, passes * copies, passes}, work, copies);
    ++copies;
  }
}

void DemandBuilder::add(Level level, const ops::Work &work, uint64_t copies) {
  uint64_t lanes = work.lanes * copies;
  // Up to so many quick steps stay on one thread.
  constexpr double fewSteps = 16;
  if (const auto &kind = work.rotation) {
    rotationsByLevelAndKey[{level, kind->key}][*kind] += lanes;
    demand.needs.add({.minPolynomialSize = kind->boxes()});
    if (double count = lanes * work.sharedTables) {
      Jobs &jobs = tables[*kind][level];
      jobs = {jobs.count + count, jobs.steps + count};
    }
  }
  for (auto [step, whole] : work.steps) {
    double count = double(whole) * copies;
    if (count && step->spread == ops::Spread::IfMany) {
      Amount &amount = demand.steps[step];
      amount.total += level.passes * count;
      amount.wall +=
          level.passes * std::max(std::min(count, fewSteps), count / threads);
    } else if (count) {
      Jobs &jobs = steps[step][level];
      jobs.count += step->spread == ops::Spread::ByLane ? lanes : count;
      jobs.steps += count;
    }
  }
}

void DemandBuilder::addResult(uint64_t ciphertexts, unsigned precision,
                              uint64_t bytes) {
  // A result may take 23 times its clear size, or 23 kB. Packed, a ciphertext
  // is k + 1 words, and the last block has a whole mask.
  constexpr double expansion = 23, leastBytes = 1000, mask = 2048;
  constexpr unsigned roundingBits = 9;
  double words = 8 * expansion * std::max<double>(bytes, leastBytes) /
                 (precision + roundingBits);
  double most = (words - mask) / std::max<uint64_t>(ciphertexts, 1) - 1;
  demand.maxGlweDimension =
      std::clamp<double>(most, 1, demand.maxGlweDimension);
}

void DemandBuilder::requireAtRotation(RotationKind kind, const Variance &noise,
                                      uint32_t origin) {
  groups[kind].inputs.add(noise, origin);
}

void DemandBuilder::requireAtResult(Variance noise, unsigned precision,
                                    uint32_t origin) {
  if (demand.boundary) {
    // An argument that is passed straight on is within the bound already.
    if (!Variance::of(ops::BoundaryNoise).covers(noise))
      demand.fedBack.add(noise, origin);
    noise = Variance::of(ops::BoundaryNoise);
  }
  demand.decryptions.add(noise.times(std::ldexp(1, 2 * precision)), origin);
}

void DemandBuilder::reserveLookups() {
  const model::Boundary &boundary = *demand.boundary;
  // A key that is only held in reserve still has to be made and sent. Some
  // nominal work keeps it small, and favours a key that is needed anyway.
  bool isIdle =
      std::ranges::none_of(rotationsByLevelAndKey, [](const auto &entry) {
        return entry.first.second == 0;
      });
  double rotations = 0;
  for (const auto &[levelAndKey, kinds] : rotationsByLevelAndKey)
    for (const auto &[kind, lanes] : kinds)
      rotations += double(lanes) * levelAndKey.first.passes;
  constexpr double leastWork = 1. / 16, shareOfWork = 1. / 256;
  double work =
      isIdle ? std::max(leastWork, rotations / threads * shareOfWork) : 0;
  auto reserve = [&](uint32_t precision, const Variance &noise) {
    RotationGroup &group = groups[{0, precision, 0, 0, model::maxExtensionLog}];
    group.inputs.add(noise, ~0u);
    for (Amount *part : {&group.items, &group.passes})
      *part = {part->total + work, part->wall + work};
  };
  Variance rotated = Variance::ofRotation(0), digit = rotated;
  uint32_t precision = std::min(boundary.precision, boundary.digitBits + 1);
  digit[ops::BoundaryNoise] =
      std::ldexp(1, 2 * (boundary.precision - precision));
  reserve(precision, digit);
  reserve(std::max(3u, boundary.digitBits + 1),
          Variance::ofRotation(0, {16, 16}));
  demand.fedBack.add(rotated, ~0u);
}

void Demand::reserveRounding() {
  uint32_t precision = boundary->paddedPrecision();
  Variance digit = Variance::of(ops::RoundingNoise);
  digit[ops::BoundaryNoise] =
      std::ldexp(1, 2 * (boundary->precision - precision));
  groups.emplace_back(RotationKind{.precision = precision})
      .inputs.add(digit, ~0u);
  needs.trace = needs.rounding = true;
}

void Demand::reserveCaution() {
  // They look up two bits at a time, in sums whose noises may be correlated.
  // Random programs have needed a fifth of this.
  constexpr double gain = 1024;
  groups.emplace_back(RotationKind{.precision = 3})
      .inputs.add(Variance::ofRotation(0, {gain, gain}), ~0u);
}

void Demand::reserveSanitizing() {
  // The key must be quiet, and so slow. The usual lookups take the first.
  uint32_t key = 0;
  for (const RotationGroup &group : groups)
    key = std::max(key, group.kind.key);
  if (needs.sanitizingKeys.any())
    key = std::countr_zero(needs.sanitizingKeys.to_ulong());
  groups
      .emplace_back(RotationKind{.key = key, .precision = 3, .sanitizes = true})
      .inputs.add(Variance::ofRotation(0), ~0u);
  needs.sanitizingKeys[key] = true;
  fedBack.add(
      Variance::of(ops::SanitizedNoise, std::ldexp(1, 2 * boundary->precision)),
      ~0u);
}

Amount DemandBuilder::amountOf(const JobsByLevel &levels) const {
  Amount amount;
  for (const auto &[level, jobs] : levels) {
    amount.total += level.passes * jobs.steps;
    amount.wall += level.passes * jobs.steps / jobs.count *
                   std::ceil(jobs.count / threads);
  }
  return amount;
}

/// Under one key, rotations differ in time only by their rows and their
/// extension, which grows with the precision.
static auto slownessOf(RotationKind kind) {
  return std::tuple(kind.sharing == Sharing::Ggsw, kind.minExtensionLog,
                    kind.maxExtensionLog ? kind.precision : 0);
}

// The rotations are dealt out slowest first, so the first thread is the
// busiest. The executor may do better, by sparing that thread the quick ones.
void DemandBuilder::addBatch(const std::map<RotationKind, uint64_t> &kinds,
                             uint64_t passes, bool isHelped) {
  std::vector<std::pair<RotationKind, uint64_t>> order(kinds.begin(),
                                                       kinds.end());
  std::ranges::stable_sort(order, std::greater(),
                           [](auto entry) { return slownessOf(entry.first); });
  double batch = 0, dealt = 0;
  for (const auto &[kind, lanes] : order)
    batch += lanes;
  double perThread = std::ceil(batch / threads);
  for (const auto &[kind, lanes] : order) {
    RotationGroup &group = groups[kind];
    double busiest = passes * (std::ceil((dealt + lanes) / threads) -
                               std::ceil(dealt / threads));
    dealt += lanes;
    group.items.total += double(lanes) * passes;
    group.items.wall += busiest;
    group.helped += isHelped ? busiest : 0;
    group.passes.total +=
        lanes / batch * std::ceil(batch / model::chunkSize) * passes;
    group.passes.wall +=
        busiest / perThread * std::ceil(perThread / model::chunkSize);
    group.lonePasses.total += batch == 1 ? passes : 0;
    group.lonePasses.wall += perThread == 1 ? busiest : 0;
  }
}

Demand DemandBuilder::finish() {
  std::map<Level, uint64_t> rotationsOfLevel;
  for (const auto &[levelAndKey, kinds] : rotationsByLevelAndKey)
    for (const auto &[kind, lanes] : kinds)
      rotationsOfLevel[levelAndKey.first] += lanes;
  for (const auto &[levelAndKey, kinds] : rotationsByLevelAndKey)
    addBatch(kinds, levelAndKey.first.passes,
             2 * rotationsOfLevel[levelAndKey.first] <= threads);
  for (auto &[kind, group] : groups) {
    group.kind = kind;
    group.tables = amountOf(tables[kind]);
    demand.groups.push_back(std::move(group));
  }
  for (const auto &[step, levels] : steps)
    demand.steps[step] = amountOf(levels);
  return std::move(demand);
}

} // namespace lutsmith::parameters
