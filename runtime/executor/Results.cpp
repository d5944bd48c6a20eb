#include "runtime/executor/Results.h"

#include "runtime/algorithms/Packing.h"
#include "runtime/executor/CpuBackend.h"

#include <bit>

namespace lutsmith::executor {
namespace {

void packBlock(Value::Compact &compact, size_t block, const Value &whole,
               const crypto::EvaluationKeys &keys) {
  size_t count = compact.entriesIn(block), lanes = whole.layout.elementCount();
  std::vector<crypto::ConstLwe> entries(std::bit_ceil(count));
  for (size_t entry = 0; entry < count; ++entry) {
    size_t index = block * compact.ring.polynomialSize + entry;
    entries[entry] = whole.ciphertext(index / lanes, index % lanes, {});
  }
  if (compact.ring.polynomialSize == 1)
    return compact.setBlock(block, entries[0]);
  crypto::Array<uint64_t> packed(crypto::glweSize(compact.ring));
  crypto::pack(packed, entries, keys, threadWorkspace());
  compact.setBlock(block, packed);
}

} // namespace

std::vector<Value> takeResults(std::span<const format::Port> ports,
                               const Buffers &buffers,
                               const EvaluationKeys &keys, Team &team) {
  model::Ring ring = keys.parameters().ring;
  auto expanded = keys.expanded(team);
  std::vector<Value> results;
  for (const format::Port &port : ports) {
    Value::Whole limbs;
    for (uint32_t buffer : port.buffers)
      limbs.push_back(buffers[buffer].storage);
    Value &value = results.emplace_back(keys.keySet(), ring.lweDimension(),
                                        port.layout, std::move(limbs));
    if (port.compression.bits == 0)
      continue;
    Value::Compact compact = compactFormOf(port, ring);
    compact.words.resize(compact.wordCount());
    team.forEach(compact.blockCount(), [&](size_t block) {
      packBlock(compact, block, value, *expanded);
    });
    value.ciphertexts = std::move(compact);
  }
  return results;
}

} // namespace lutsmith::executor
