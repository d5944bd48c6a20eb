#include "runtime/backends/cuda/Waves.h"

#include <algorithm>

namespace lutsmith::cuda {

static void addChain(Queue &queue, Stage stage,
                     std::span<const std::vector<Cmux>> waves) {
  std::vector<CmuxChain::Link> links;
  for (const std::vector<Cmux> &wave : waves)
    for (uint32_t awaited = links.size(); const Cmux &cmux : wave)
      links.push_back({cmux, awaited});
  CmuxChain chain{queue.copyOf(links),
                  uint32_t(links.size()),
                  waves[0][0].gadget,
                  queue.zeros<CmuxChain::Progress>(1),
                  {}};
  // Some teams get ready for the next wave while the others work.
  size_t teams = std::max<size_t>(16, 3 * links.size() / waves.size());
  while (teams--) {
    chain.own = queue.temporary<uint32_t>(1);
    queue.add(stage, chain);
  }
}

void Waves::add(Wave wave, const Cmux &cmux) {
  waves.resize(std::max<size_t>(waves.size(), wave + 1));
  waves[wave].push_back(cmux);
  ++count;
}

void Waves::moveTo(Queue &queue) {
  size_t most = limits().multiprocessors;
  auto isWide = [&](const std::vector<Cmux> &wave) {
    return wave.size() > most;
  };
  Stage stage = 0;
  for (auto first = waves.begin(); first != waves.end(); ++stage)
    if (auto end = std::find_if(first, waves.end(), isWide); end - first > 1)
      addChain(queue, stage, {std::exchange(first, end), end});
    else
      for (const Cmux &cmux : *first++)
        queue.add(stage, cmux);
  *this = {};
}

} // namespace lutsmith::cuda
