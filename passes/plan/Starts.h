// The profiles that the search sets out from.
#pragma once

#include "passes/plan/CandidateTable.h"

namespace lutsmith::plan {

/// The values of a setting that the search may choose from.
std::vector<unsigned> valuesToTry(Setting setting,
                                  const CandidateTable &candidateTable);

/// A short list, the likeliest first.
std::vector<Profile> startingProfiles(const CandidateTable &candidateTable);

/// For when none of those gives a plan: the quietest ways to feed a program.
std::vector<Profile> quietProfiles(const CandidateTable &candidateTable);

} // namespace lutsmith::plan
