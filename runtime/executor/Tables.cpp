#include "runtime/executor/Tables.h"

namespace lutsmith::executor {

std::vector<model::Tap> tapsOf(const schema::Extraction &extraction) {
  std::vector<model::Tap> taps;
  taps.reserve(extraction.taps()->size());
  for (const schema::Tap &tap : structsOf(extraction.taps()))
    taps.push_back({tap.box(), tap.slot(), tap.weight()});
  return taps;
}

std::span<const uint64_t> clearTable(const schema::Bootstrap &bootstrap,
                                     uint32_t lane) {
  std::span tableOfLane = itemsOf(bootstrap.table_of_lane());
  size_t size =
      size_t{1} << (bootstrap.precision() - 1 + bootstrap.interleave_log());
  size_t table = tableOfLane.empty() ? 0 : tableOfLane[lane];
  return itemsOf(bootstrap.tables()).subspan(table * size, size);
}

uint64_t lookUp(const schema::Bootstrap &bootstrap,
                const schema::Extraction &extraction, uint32_t lane,
                uint64_t message) {
  std::span table = clearTable(bootstrap, lane);
  return sumTaps(extraction, bootstrap.precision(), message,
                 [&](uint64_t box, uint32_t slot) {
                   return table[(box << bootstrap.interleave_log()) + slot];
                 });
}

std::span<const uint16_t> clearValues(const schema::Network &network,
                                      const schema::Edge &edge, uint32_t lane) {
  if (edge.length() == 0)
    return {};
  std::span begins = itemsOf(network.begin_of_lane());
  size_t begin = edge.begin() + (begins.empty() ? 0 : begins[lane]);
  return itemsOf(network.values()).subspan(begin, edge.length());
}

uint64_t clearCoefficient(const schema::Network &network,
                          const schema::Edge &edge, uint32_t lane,
                          uint32_t position) {
  uint32_t slots = network.slots();
  uint32_t distance = position - edge.position();
  uint32_t index = distance & (slots - 1);
  if (index >= edge.length())
    return 0;
  uint64_t phase =
      phaseOf(clearValues(network, edge, lane)[index], network.precision());
  return distance & slots ? -phase : phase;
}

} // namespace lutsmith::executor
