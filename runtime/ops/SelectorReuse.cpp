#include "runtime/ops/SelectorReuse.h"

#include <algorithm>
#include <array>
#include <vector>

namespace lutsmith::ops {

uint32_t mostReuse(std::span<const CmuxLinks> cmuxes) {
  std::vector<uint32_t> uses{1};
  for (const CmuxLinks &cmux : cmuxes) {
    uses.resize(std::max<size_t>(uses.size(), cmux.selector + 2));
    ++uses[cmux.selector + 1];
  }
  if (uint32_t most = std::ranges::max(uses); most > INT16_MAX || most == 1)
    return most;

  // A sweep counts so many selectors at once.
  constexpr uint32_t width = 16;
  using Counts = std::array<int16_t, width>;
  std::vector<Counts> counts(cmuxes.size() + 1);
  Counts most{};
  for (uint32_t first = 0; first + 1 < uses.size(); first += width)
    for (size_t index = 1; const CmuxLinks &cmux : cmuxes) {
      const Counts a = counts[std::max(cmux.ifFalse + 1, 0)];
      const Counts b = counts[std::max(cmux.ifTrue + 1, 0)];
      auto place = int16_t(std::min(cmux.selector - first, width));
      Counts own;
      for (int16_t i = 0; i < int16_t(width); ++i) {
        own[i] = (a[i] > b[i] ? a[i] : b[i]) + (i == place);
        most[i] = most[i] > own[i] ? most[i] : own[i];
      }
      counts[index++] = own;
    }
  return std::ranges::max(most);
}

} // namespace lutsmith::ops
