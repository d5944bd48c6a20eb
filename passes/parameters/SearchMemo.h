// Most trial plans differ from an earlier one in nothing that parameters see.
#pragma once

#include "passes/parameters/Search.h"

namespace lutsmith::parameters {

class SearchMemo {
public:
  explicit SearchMemo(const Limits &limits) : limits(limits) {}

  /// By all its searches so far.
  uint64_t keyFits = 0;

  /// What parameters::search gives.
  SearchOutcome search(Demand demand, Time toBeat) {
    double key = demand.countOf(ops::linearTerm);
    for (auto [found, end] = entries.equal_range(key); found != end; ++found) {
      const Entry &entry = found->second;
      if (entry.demand != demand)
        continue;
      if (auto *solution = std::get_if<Solution>(&entry.outcome))
        return solution->time < toBeat ? entry.outcome
                                       : Failure{Failure::TooSlow};
      if (toBeat <= entry.toBeat)
        return entry.outcome;
    }
    SearchOutcome outcome =
        parameters::search(demand, limits, toBeat, &keyFits);
    entries.emplace(key, Entry{std::move(demand), toBeat, outcome});
    return outcome;
  }

private:
  struct Entry {
    Demand demand;
    Time toBeat;
    SearchOutcome outcome;
  };
  const Limits &limits;
  /// By the count of linear terms, in which few demands agree.
  std::multimap<double, Entry> entries;
};

} // namespace lutsmith::parameters
