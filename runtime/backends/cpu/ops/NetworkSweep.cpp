// Many networks that share their selectors, as the trees of a forest do. One
// after another, they would read a selector from memory for every CMux.
//
// So they advance together. A sweep goes round the selectors in order, and at
// each it takes the next CMux of every network that waits for it. Networks read
// a value's selectors in that order too, so they gather as they go.
#include "runtime/backends/cpu/ops/NetworkLane.h"

#include <map>

namespace lutsmith::cpu {

void sweepNetworks(std::span<const ops::Slice> slices, const Context &context) {
  using Place = std::pair<uint32_t, const double *>;
  std::map<Place, std::vector<NetworkLane *>> waiting;
  auto enqueue = [&](NetworkLane *lane) {
    if (lane->isDone())
      lane->finish();
    else
      waiting[{lane->nextView().buffer(), lane->nextSelector().data()}]
          .push_back(lane);
  };
  auto firstFrom = [&](Place place) {
    auto found = waiting.lower_bound(place);
    return found == waiting.end() ? waiting.begin() : found;
  };
  std::deque<NetworkLane> lanes;
  for (const ops::Slice &slice : slices)
    for (uint32_t lane = slice.first; lane < slice.end; ++lane)
      enqueue(&lanes.emplace_back(*slice.operation->stored->action_as_Network(),
                                  Lane(slice, lane), context.keys));

  for (Place place{}; !waiting.empty();) {
    auto entry = waiting.extract(firstFrom(place));
    place = entry.key();
    std::span ready = entry.mapped();
    // All but the last go first, which shows what selector comes next.
    context.team.forEach(ready.size() - 1,
                         [&](size_t i) { ready[i]->step({}); });
    std::ranges::for_each(ready.first(ready.size() - 1), enqueue);
    ready.back()->step(waiting.empty()
                           ? crypto::ConstGgsw()
                           : firstFrom(place)->second[0]->nextSelector());
    enqueue(ready.back());
  }
}

} // namespace lutsmith::cpu
