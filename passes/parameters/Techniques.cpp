#include "passes/parameters/Techniques.h"

#include <format>

namespace lutsmith::parameters {

using enum Technique;
using model::Rotating;
using model::Switching;

std::optional<Technique> techniqueOf(Switching switching) {
  if (switching == Switching::Expanded)
    return std::nullopt;
  return switching == Switching::Seeded ? SeededKeySwitch : RingKeySwitch;
}

std::optional<Technique> techniqueOf(Rotating rotating) {
  if (rotating == Rotating::Singly)
    return std::nullopt;
  if (model::blockLengthOf(rotating) > 1)
    return BlockKey;
  return rotating == Rotating::ByAutomorphisms ? Automorphism : Unfolded;
}

bool canRotate(Rotating rotating, const RotationKind &kind) {
  if (kind.sharing == Sharing::Unfolded)
    return techniqueOf(rotating) == Unfolded;
  if (rotating == Rotating::ByAutomorphisms &&
      (kind.interleaveLog || kind.makesSelectors || kind.sanitizes))
    return false;
  return model::canExtend(rotating) || kind.minExtensionLog == 0;
}

Techniques::Techniques(llvm::ArrayRef<std::string> preferredNames,
                       llvm::ArrayRef<std::string> forbiddenNames) {
  for (auto [index, name] : llvm::enumerate(techniqueNames)) {
    preferred[index] = llvm::is_contained(preferredNames, name);
    forbidden[index] = llvm::is_contained(forbiddenNames, name);
  }
}

static bool uses(const model::Parameters &parameters, Technique technique) {
  if (technique == ClassicCircuitBootstrap)
    return parameters.switchesPrivately();
  return llvm::any_of(parameters.smallKeys, [&](const model::SmallKey &key) {
    return techniqueOf(key.switching) == technique ||
           techniqueOf(key.rotating) == technique;
  });
}

std::string Techniques::contradiction() const {
  for (auto [a, b] :
       {std::pair(Unfolded, Automorphism), std::pair(BlockKey, Unfolded),
        std::pair(BlockKey, Automorphism),
        std::pair(RingKeySwitch, SeededKeySwitch)})
    if (prefers(a) && prefers(b))
      return std::format("'{}' and '{}' are two ways of doing one thing",
                         nameOf(a), nameOf(b));
  return "";
}

std::string Techniques::breachBy(const model::Parameters &parameters) const {
  for (auto [index, name] : llvm::enumerate(techniqueNames))
    if ((uses(parameters, Technique(index)) ? forbidden : preferred)[index])
      return std::format("{} '{}'", forbidden[index] ? "for" : "without", name);
  return "";
}

bool appliesTo(Technique technique, const Demand &demand) {
  if (technique == ClassicCircuitBootstrap)
    return demand.needs.lifting;
  Rotating rotating = technique == BlockKey       ? Rotating::InBlocksOf2
                      : technique == Unfolded     ? Rotating::InPairs
                      : technique == Automorphism ? Rotating::ByAutomorphisms
                                                  : Rotating::Singly;
  std::bitset<maxSmallKeys> able, needed;
  able.set();
  for (const RotationGroup &group : demand.groups) {
    const RotationKind &kind = group.kind;
    bool can = rotating == Rotating::Singly || canRotate(rotating, kind);
    able[kind.key] = able[kind.key] && can;
    // Tables need not be interleaved, so those that are count against a plan.
    if (group.items.total >= 1 && (can || kind.interleaveLog))
      needed.set(kind.key);
  }
  return needed.any() && (needed & ~able).none();
}

} // namespace lutsmith::parameters
