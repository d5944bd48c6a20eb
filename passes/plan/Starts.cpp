#include "passes/plan/Starts.h"

namespace lutsmith::plan {

std::vector<unsigned> valuesToTry(Setting setting,
                                  const CandidateTable &candidateTable) {
  using Values = std::vector<unsigned>;
  const parameters::Limits &limits = candidateTable.limits;
  const auto &existing = limits.existingKeys;
  const auto &boundary = existing ? existing->boundary : limits.pins.boundary;
  auto keysAmong = [&](Values usual) {
    if (!existing)
      return limits.pins.admit(boundary, 2) ? usual : Values{0};
    auto all = llvm::seq(std::max<unsigned>(existing->smallKeys.size(), 1));
    return Values(all.begin(), all.end());
  };
  switch (setting) {
  case Setting::LookupBits:
    return {2, 3, 4, 5, 6};
  case Setting::DigitBits:
    // Wider digits leave no room for rounding, but in a ring twice as large.
    return boundary               ? Values{boundary->digitBits}
           : limits.compactValues ? Values{1, 2, 3}
                                  : Values{1, 2, 3, 4, 5, 6};
  case Setting::Headroom:
    return boundary ? Values{boundary->precision - boundary->digitBits}
           : limits.compactValues ? Values{1, 2, 3, 4, 5, 6}
                                  : Values{0, 1, 2, 3, 4, 5, 6};
  case Setting::SelectorBits:
    return {1, 2, 3, maxSelectorBits};
  case Setting::SelectorSource:
    // A selector that someone forged could not be validated.
    return candidateTable.options.composable || limits.publicKey ? Values{0}
           : limits.areSelectorsClassic() ? Values{0, 1, 2}
                                          : Values{0, 1, 2, 3};
  case Setting::SlotsLog:
    return {9, 10, 11};
  case Setting::FactorLog:
    return {0, 4, 7, 10, anyFactorLog};
  case Setting::InterleavedPrecision:
    return {0, 4, 5, 6};
  case Setting::Carry: {
    Values allowed, preferred;
    for (const Strategy *strategy : allStrategies())
      if (strategy->carry && !candidateTable.forbids(strategy->name))
        (llvm::is_contained(candidateTable.options.preferred, strategy->name)
             ? preferred
             : allowed)
            .push_back(unsigned(*strategy->carry));
    return !preferred.empty() ? preferred
           : !allowed.empty() ? allowed
                              : Values{unsigned(Carry::Tables)};
  }
  case Setting::SignPeelingBits:
    return {9, 13, unlimited};
  case Setting::ComparisonBits:
    return {0, 2, 3, 4};
  case Setting::ProductBits:
    return {12, 14, 16};
  case Setting::SummedTreesLog:
    return {0, 4, 5, 6, 7, 9};
  case Setting::GainLog:
    return {0, 3, 8, 14};
  case Setting::ReadoutPrecision:
    return {1, 3, maxNetworkPrecision};
  case Setting::ResultBits:
    return limits.sanitizes ? Values{1, 2, 3, 4, 5}
                            : Values{1, 4, 8, maxWordBits};
  case Setting::RefreshPorts:
    return existing ? Values{0, 1, 2} : Values{0, 1};
  case Setting::NarrowPrecision:
    return existing ? Values{0} : Values{0, 2, 3, 4, 5, 6};
  case Setting::QuietMarginLog:
    return !existing && limits.pins.admit(boundary, 3) ? Values{0, 1, 3, 5, 8}
                                                       : Values{0};
    // Key 0 is the usual one, and 1 that of narrow or the quietest lookups. Key
    // 2 has no other use, unless findQuietKeys gives it the middling ones.
  case Setting::LookupKey:
    return keysAmong({0});
  case Setting::SelectorKey:
    return keysAmong({2, 0});
  case Setting::SanitizerKey:
    return keysAmong({2, 1, 0});
  }
  llvm_unreachable("unknown setting");
}

/// With each setting at the nearest value that is allowed.
static Profile
adjusted(Profile profile, const CandidateTable &candidateTable,
         std::initializer_list<std::pair<Setting, unsigned>> targets) {
  for (auto [setting, wanted] : targets) {
    auto distance = [&](int value) { return std::abs(value - int(wanted)); };
    profile = profile.with(
        setting,
        std::ranges::min(valuesToTry(setting, candidateTable), {}, distance));
  }
  return profile;
}

/// Pins for packed selectors may be too tight for any other form.
static SelectorSource givenSource(const CandidateTable &candidateTable,
                                  SelectorSource usual) {
  const auto &pinned = candidateTable.limits.pins.selectors;
  return pinned && pinned->packed ? SelectorSource::Packed : usual;
}

std::vector<Profile> startingProfiles(const CandidateTable &candidateTable) {
  struct Start {
    unsigned lookupBits, digitBits, headroom, selectorBits, factorLog;
    Carry carry;
  };
  // A factorLog of 0 marks a start that keeps noise low in every other way too.
  std::vector<Start> starts = {
      {4, 2, 3, 2, 7, Carry::Tables}, {3, 2, 0, 2, 7, Carry::Tables},
      {4, 3, 0, 3, 7, Carry::Tables}, {4, 3, 2, 3, 7, Carry::Tables},
      {2, 1, 0, 1, 4, Carry::Tables}, {4, 4, 1, 2, 7, Carry::Signs},
      {2, 1, 2, 1, 4, Carry::Tables}, {3, 2, 1, 1, 7, Carry::Signs},
      {4, 2, 3, 1, 0, Carry::Prefix}, {2, 1, 2, 1, 0, Carry::Tables}};
  // Small arguments may be single digits.
  unsigned widest = 0;
  for (const Site &site : candidateTable.graph.sites)
    if (site.kind == Kind::Argument && !site.clear)
      widest = std::max(widest, site.range.width());
  if (widest <= 6 && widest != 4)
    starts.push_back({widest, widest, 1, 2, 7, Carry::Tables});

  // What DemandBuilder::reserveLookups promises.
  if (const auto &existing = candidateTable.limits.existingKeys)
    for (unsigned bits : {existing->boundary->digitBits, 2u})
      starts.push_back({bits, bits, 0, 1, 0, Carry::Signs});

  bool sanitizes = candidateTable.limits.sanitizes;
  // Under a lower limit they may not fit, so only a descent adds them.
  constexpr model::ByteCount quietKeysBytes{512 << 20};
  bool hasRoomForQuietKeys =
      candidateTable.limits.maxKeyBytes >= quietKeysBytes;
  std::vector<Profile> profiles;
  for (const Start &start : starts)
    profiles.push_back(adjusted(
        {}, candidateTable,
        {{Setting::LookupBits, start.lookupBits},
         {Setting::DigitBits, start.digitBits},
         {Setting::Headroom, start.headroom},
         {Setting::SelectorBits, start.selectorBits},
         {Setting::SlotsLog, 10},
         {Setting::FactorLog, start.factorLog},
         {Setting::InterleavedPrecision,
          start.factorLog ? start.lookupBits + 1 : 0},
         {Setting::Carry, unsigned(start.carry)},
         {Setting::SignPeelingBits, unlimited},
         {Setting::ComparisonBits,
          start.factorLog && start.headroom == 3 ? 4 : 0},
         {Setting::ProductBits, 14},
         // The client adds up the digits of a result that is not sanitised.
         {Setting::SummedTreesLog, sanitizes && start.factorLog ? 6 : 0},
         {Setting::GainLog,
          !start.factorLog                                      ? 0
          : start.carry == Carry::Signs && start.digitBits == 2 ? 14
                                                                : 3},
         {Setting::ReadoutPrecision, start.factorLog ? maxNetworkPrecision : 1},
         {Setting::ResultBits, sanitizes             ? start.digitBits
                               : start.digitBits > 2 ? 4
                                                     : 1},
         // A sanitised digit is too noisy to be an argument as it is.
         {Setting::RefreshPorts, sanitizes},
         {Setting::QuietMarginLog, hasRoomForQuietKeys ? 3 : 0},
         {Setting::SelectorKey, 2},
         {Setting::SanitizerKey, 2}}));
  // Quiet results make quiet arguments, whose bits can be packed and summed.
  if (candidateTable.options.composable && !candidateTable.limits.existingKeys)
    profiles.push_back(adjusted(profiles[0], candidateTable,
                                {{Setting::DigitBits, 1},
                                 {Setting::Headroom, 4},
                                 {Setting::RefreshPorts, 1},
                                 {Setting::NarrowPrecision, 5}}));
  // Lifted selectors fit almost any budget, and descent tries the larger forms.
  if (valuesToTry(Setting::SelectorSource, candidateTable).size() > 1)
    for (const Profile &profile : std::vector{profiles[0], profiles[2]})
      profiles.insert(
          profiles.begin() + 1,
          profile.with(
              Setting::SelectorSource,
              unsigned(givenSource(candidateTable, SelectorSource::Lifted))));
  if (candidateTable.limits.existingKeys)
    for (Setting setting : {Setting::LookupKey, Setting::SelectorKey,
                            Setting::SanitizerKey, Setting::RefreshPorts})
      for (const Profile &profile : std::vector(profiles))
        for (unsigned value : valuesToTry(setting, candidateTable))
          if (value != profile.all()[unsigned(setting)] &&
              (sanitizes || setting != Setting::SanitizerKey))
            profiles.push_back(profile.with(setting, value));
  return profiles;
}

std::vector<Profile> quietProfiles(const CandidateTable &candidateTable) {
  std::vector<Profile> profiles = startingProfiles(candidateTable);
  for (Profile &profile : profiles)
    profile = adjusted(
        profile, candidateTable,
        {{Setting::SelectorSource,
          unsigned(givenSource(candidateTable, SelectorSource::Direct))},
         {Setting::SelectorBits, 1},
         {Setting::FactorLog, 0},
         {Setting::QuietMarginLog, 0},
         {Setting::ResultBits, 1}});
  return profiles;
}

} // namespace lutsmith::plan
