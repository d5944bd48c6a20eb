#include "dialects/tfhe/noise/Form.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace lutsmith::noise {

/// Most forms are the sum of two, each in order already.
static void sortRuns(auto &entries, auto key) {
  auto rest = std::ranges::is_sorted_until(entries, {}, key);
  if (!std::ranges::is_sorted(rest, entries.end(), {}, key))
    std::ranges::sort(rest, entries.end(), {}, key);
  std::ranges::inplace_merge(entries, rest, {}, key);
}

Form Form::ofTaps(uint32_t origin, llvm::ArrayRef<model::Tap> taps) {
  Form form;
  for (const model::Tap &tap : taps)
    form.entries.push_back({origin, 0, tap.box, tap.slot, double(tap.weight)});
  form.normalise();
  return form;
}

Form Form::ofOutput(uint32_t origin, uint32_t output) {
  return ofTaps(origin, model::Tap{0, output, 1});
}

Form Form::ofUnknownOrigin(Variance variance) {
  Form form;
  form.boundary = std::sqrt(std::exchange(variance[ops::BoundaryNoise], 0));
  if (variance == Variance())
    return form;
  for (double &coefficient : variance)
    coefficient = std::sqrt(coefficient);
  form.deviations = std::make_shared<Variance>(variance);
  return form;
}

Form Form::ofBoundary() {
  Form form;
  form.boundary = 1;
  return form;
}

void Form::add(const Form &other, double weight, uint32_t laneOffset) {
  for (Entry entry : other.entries) {
    entry.lane += laneOffset;
    entry.weight *= entry.box == loose ? std::abs(weight) : weight;
    entries.push_back(entry);
  }
  boundary += std::abs(weight) * other.boundary;
  if (other.deviations) {
    Variance sum = deviations ? *deviations : Variance();
    sum.add(*other.deviations, std::abs(weight));
    deviations = std::make_shared<Variance>(sum);
  }
}

void Form::normalise() {
  sortRuns(entries, [](const Entry &entry) { return entry.key(); });
  size_t kept = 0;
  for (const Entry &entry : entries)
    if (kept && entries[kept - 1].key() == entry.key())
      entries[kept - 1].weight += entry.weight;
    else
      entries[kept++] = entry;
  entries.truncate(kept);
  llvm::erase_if(entries, [](const Entry &entry) { return entry.weight == 0; });
}

template <class Visit> void Form::forEachLane(Visit visit) const {
  for (llvm::ArrayRef<Entry> rest = entries; !rest.empty();) {
    llvm::ArrayRef<Entry> group = rest.take_while([&](const Entry &entry) {
      return entry.origin == rest[0].origin && entry.lane == rest[0].lane;
    });
    visit(group);
    rest = rest.drop_front(group.size());
  }
}

model::Gain Form::gainOf(llvm::ArrayRef<Entry> entries, const Origin &origin) {
  if (entries.size() == 1 && (entries[0].box == loose || !origin.boxes))
    return {entries[0].weight * entries[0].weight,
            entries[0].weight * entries[0].weight};
  constexpr double maxExactWeight = 0x1p52; // As an integer in a double.
  double unknown = 0;
  llvm::SmallVector<model::Tap> taps;
  for (const Entry &entry : entries)
    if (entry.box == loose || !origin.boxes ||
        std::abs(entry.weight) > maxExactWeight)
      unknown += std::abs(entry.weight);
    else
      taps.push_back({entry.box, entry.slot, int64_t(entry.weight)});
  model::Gain known =
      taps.empty() ? model::Gain() : model::extractionGain(taps, origin.boxes);
  auto withUnknown = [&](double gain) {
    return unknown ? std::pow(std::sqrt(gain) + unknown, 2) : gain;
  };
  return {withUnknown(known.white), withUnknown(known.coloured)};
}

void Form::loosen(llvm::ArrayRef<Origin> origins) {
  llvm::SmallVector<Entry, 1> bounds;
  forEachLane([&](llvm::ArrayRef<Entry> group) {
    model::Gain gain = gainOf(group, origins[group[0].origin]);
    bounds.push_back({group[0].origin, group[0].lane, loose, 0,
                      std::sqrt(std::max(gain.white, gain.coloured))});
  });
  entries = std::move(bounds);
}

void Form::scaleByUnknown(double size, llvm::ArrayRef<Origin> origins) {
  Form before = std::exchange(*this, {});
  before.loosen(origins);
  add(before, size);
}

void Form::either(const Form &other, uint32_t laneOffset,
                  llvm::ArrayRef<Origin> origins, size_t maxOrigins) {
  Form next;
  next.add(other, 1, laneOffset);
  if (entries.size() > maxOrigins)
    next.forgetOrigins(origins);
  next.loosen(origins);

  llvm::append_range(entries, next.entries);
  sortRuns(entries, [](const Entry &entry) {
    return std::tuple(entry.origin, entry.lane, -entry.weight);
  });
  auto repeats = std::ranges::unique(
      entries, {}, [](const Entry &entry) { return entry.key(); });
  entries.erase(repeats.begin(), repeats.end());
  boundary = std::max(boundary, next.boundary);
  if (next.deviations) {
    Variance largest = deviations ? *deviations : Variance();
    largest.raiseTo(*next.deviations);
    deviations = std::make_shared<Variance>(largest);
  }
}

void Form::forgetOrigins(llvm::ArrayRef<Origin> origins) {
  *this = ofUnknownOrigin(variance(origins));
}

Variance Form::variance(llvm::ArrayRef<Origin> origins) const {
  Variance noise;
  forEachLane([&](llvm::ArrayRef<Entry> group) {
    const Origin &origin = origins[group[0].origin];
    model::Gain gain = gainOf(group, origin);
    if (origin.boxes)
      noise.addRotation(origin.key, gain);
    else
      noise.add(origin.unit, gain.white);
  });
  if (deviations)
    for (auto [coefficient, deviation] : llvm::zip(noise, *deviations))
      coefficient = std::pow(std::sqrt(coefficient) + deviation, 2);
  noise[ops::BoundaryNoise] = boundary * boundary;
  return noise;
}

} // namespace lutsmith::noise
