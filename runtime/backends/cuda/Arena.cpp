#include "runtime/backends/cuda/Arena.h"

#include "runtime/platform/Parallel.h"

#include <algorithm>

namespace lutsmith::cuda {

Address<std::byte> Arena::takeBytes(size_t bytes) {
  constexpr size_t lineBytes = 128, firstChunkBytes = 1 << 20,
                   largestChunkBytes = 64 << 20;
  bytes = divideUp(bytes, lineBytes) * lineBytes;
  if (chunks.empty() || chunks.back().used + bytes > chunks.back().size) {
    size_t size =
        std::max(bytes, std::clamp(taken, firstChunkBytes, largestChunkBytes));
    chunks.push_back({Memory(size), size, 0});
  }
  Chunk &chunk = chunks.back();
  taken += bytes;
  chunk.used += bytes;
  return chunk.memory.as<std::byte>() + (chunk.used - bytes);
}

void Arena::clear() const {
  for (const Chunk &chunk : chunks)
    cuda::clear(chunk.memory.as<std::byte>(), chunk.used);
}

} // namespace lutsmith::cuda
