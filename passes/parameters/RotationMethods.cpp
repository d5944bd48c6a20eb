#include "passes/parameters/SearchSpace.h"

namespace lutsmith::parameters {
namespace {

using enum model::Rotating;
using model::Rotating;
using GadgetList = llvm::ArrayRef<model::Gadget>;

constexpr model::Gadget fineGadget{15, 2}, coarseGadget{23, 1};
/// Shorter blocks save a few key bits, which never makes up for their products.
constexpr Rotating inBlocks = InBlocksOf4;

class KeyWork {
public:
  KeyWork(const Demand &demand, uint32_t index, model::Ring ring,
          const Limits &limits)
      : index(index), limits(limits),
        nominal{ring, {}, {}, model::Selectors{{1, 3}}} {
    for (const RotationGroup &group : demand.groups)
      if (group.kind.key == index)
        groups.push_back(&group);
  }

  /// Groups of more bits are noisier and have larger keys, so each must be
  /// faster than the one before, under one of the typical gadgets.
  llvm::SmallVector<Rotating, 4> ways(GadgetList typical) const {
    if (limits.pins.fixesRotating[index])
      return only(limits.pins.smallKeys[index].rotating);
    // It is slower and noisier than CMuxes, so it is used only on request.
    if (limits.techniques.prefers(Technique::Automorphism) &&
        can(ByAutomorphisms))
      return {ByAutomorphisms};
    if (limits.techniques.prefers(Technique::BlockKey) && allowsBlocks())
      return {fastestBlocks()};
    if (groups.empty() || !can(InPairs) ||
        limits.techniques.forbids(Technique::Unfolded))
      return only(Singly);
    llvm::SmallVector<Rotating, 4> found;
    if (can(Singly) && !limits.techniques.prefers(Technique::Unfolded)) {
      found.push_back(Singly);
      if (needsExtension())
        return found;
    }
    for (Rotating way : {InPairs, InTriples, InQuadruples})
      if (found.empty() || mayBeat(way, found.back(), typical))
        found.push_back(way);
    return found;
  }

  /// Blocks beat every other way with the same gadget. But they are a little
  /// noisier than single bits, and where that costs them a level, a lone
  /// rotation has more of a key to read.
  llvm::SmallVector<Rotating, 4> waysWithBlocks() const {
    if (!allowsBlocks()) {
      llvm::SmallVector<Rotating, 4> others = ways(coarseGadget);
      others.erase(others.begin(), others.end() - !others.empty());
      return others;
    }
    Rotating blocks = fastestBlocks();
    if (!limits.techniques.prefers(Technique::BlockKey) &&
        timeWith(Singly, coarseGadget) < timeWith(blocks, fineGadget))
      return {Singly, blocks};
    return {blocks};
  }

  /// A pinned noise was chosen for a uniform key.
  bool allowsBlocks() const {
    const model::SmallKey &pinned = limits.pins.smallKey(index);
    model::KeyNoise key{pinned.dimension, 0, 0, blockLengthOf(inBlocks)};
    const Techniques &techniques = limits.techniques;
    return !limits.pins.fixesRotating[index] && !pinned.log2Noise &&
           (!pinned.dimension || key.isEstimated()) && can(inBlocks) &&
           !techniques.forbids(Technique::BlockKey) &&
           !(techniques.prefers(Technique::Unfolded) && can(InPairs)) &&
           !(techniques.prefers(Technique::Automorphism) &&
             can(ByAutomorphisms));
  }

private:
  /// A compact key is a little noisier, so it must be clearly faster. A pinned
  /// gadget may have no noise to spare, and an extended rotation does not wait
  /// for its key.
  Rotating fastestBlocks() const {
    if (limits.pins.smallKey(index).rotation.levels || needsExtension())
      return inBlocks;
    auto pays = [&](model::Gadget gadget) {
      Duration compact = timeWith(InCompactBlocksOf4, gadget).wall;
      return compact + compact / 32 < timeWith(inBlocks, gadget).wall;
    };
    return pays(coarseGadget) && pays(fineGadget) ? InCompactBlocksOf4
                                                  : inBlocks;
  }

  bool can(Rotating way) const {
    return llvm::all_of(groups, [&](const RotationGroup *group) {
      return canRotate(way, group->kind);
    });
  }

  llvm::SmallVector<Rotating, 4> only(Rotating way) const {
    if (!can(way))
      return {};
    return {way};
  }

  /// At any useful failure probability, the modulus switch needs boxes of some
  /// tens of coefficients.
  bool needsExtension() const {
    constexpr uint32_t leastBox = 64;
    return llvm::any_of(groups, [&](const RotationGroup *group) {
      const RotationKind &kind = group->kind;
      return kind.minExtensionLog ||
             (kind.maxExtensionLog &&
              leastBox << kind.precision > 2 * nominal.ring.polynomialSize);
    });
  }

  bool mayBeat(Rotating way, Rotating other, GadgetList typical) const {
    return llvm::any_of(typical, [&](model::Gadget gadget) {
      return timeWith(way, gadget) < timeWith(other, gadget);
    });
  }

  Time timeWith(Rotating way, model::Gadget gadget) const {
    model::SmallKey key{.dimension = typicalDimension,
                        .keySwitch = {3, 4},
                        .rotation = gadget,
                        .rotating = way};
    Time time;
    for (const RotationGroup *group : groups)
      time += timeOfGroup(*group, nominal, key, 0, limits.calibration);
    return time;
  }

  uint32_t index;
  const Limits &limits;
  model::Parameters nominal;
  llvm::SmallVector<const RotationGroup *, 8> groups;
};

using Ways = std::array<llvm::SmallVector<Rotating, 4>, maxSmallKeys>;

/// Rather than try all combinations, the keys fall back together.
void addCombinations(llvm::SmallVector<RotationMethods, 4> &result, Ways ways) {
  for (Rotating largest :
       {InCompactBlocksOf4, InQuadruples, InTriples, InPairs, Singly}) {
    RotationMethods next;
    for (auto [way, ofKey] : llvm::zip(next, ways)) {
      while (ofKey.size() > 1 && ofKey.back() > largest)
        ofKey.pop_back();
      way = ofKey.back();
    }
    if (!llvm::is_contained(result, next))
      result.push_back(next);
  }
}

} // namespace

llvm::SmallVector<RotationMethods, 4> rotationMethodsFor(const Demand &demand,
                                                         model::Ring ring,
                                                         const Limits &limits,
                                                         KeyKind kind) {
  llvm::SmallVector<RotationMethods, 4> result;
  auto add = [&](auto waysOf) {
    Ways ways;
    for (auto [index, ofKey] : llvm::enumerate(ways))
      if (ofKey = waysOf(KeyWork(demand, index, ring, limits)); ofKey.empty())
        return;
    addCombinations(result, std::move(ways));
  };
  if (kind == KeyKind::InBlocks) {
    add(std::mem_fn(&KeyWork::waysWithBlocks));
    return result;
  }
  // In a batch a fine gadget favours unfolding, and alone, where it waits for
  // memory, a coarse one does. But not every key can afford the coarse one.
  constexpr model::Gadget both[] = {fineGadget, coarseGadget};
  for (GadgetList typical : {GadgetList(both), GadgetList(both).drop_back()})
    add([&](const KeyWork &work) { return work.ways(typical); });
  return result;
}

bool mayUseBlocks(const Demand &demand, const Limits &limits) {
  return llvm::any_of(demand.groups, [&](const RotationGroup &group) {
    return KeyWork(demand, group.kind.key, {}, limits).allowsBlocks();
  });
}

} // namespace lutsmith::parameters
