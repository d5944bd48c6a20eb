// What the user asks of a plan.
#pragma once

#include "passes/parameters/Search.h"

namespace lutsmith::plan {

struct Options {
  unsigned threads = 8;
  bool composable = false;
  std::vector<std::string> preferred, forbidden;
  parameters::Limits limits;
  /// Whether the estimate takes the terms of every sum to share their noise.
  bool assumesCorrelation = false;
  /// Hears which share of a search's usual effort has been spent.
  std::function<void(double)> onProgress;
};

} // namespace lutsmith::plan
