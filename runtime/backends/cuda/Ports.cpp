// How arguments get to the device, and how results leave it.
#include "runtime/backends/cuda/CudaBackend.h"
#include "runtime/backends/cuda/Lanes.h"
#include "runtime/client/Encoding.h"

#include <ranges>

namespace lutsmith::cuda {

using ops::Kind;
using ops::onHost;

/// Has the host's threads write so many items of one size, and sends them.
void CudaBackend::send(
    Words to, size_t count, size_t size,
    const std::function<void(size_t, std::span<uint64_t>)> &write) {
  // So many are worth a thread, and so many are worth a copy.
  constexpr size_t wordsPerPiece = 1 << 15, wordsPerCopy = 1 << 20;
  size_t most = std::min<size_t>(count, divideUp(wordsPerCopy, size));
  for (size_t first = 0; first < count; first += most) {
    size_t items = std::min(most, count - first),
           pieces =
               std::min<size_t>(items, divideUp(items * size, wordsPerPiece));
    writeToDevice(to + first * size, items * size,
                  [&](std::span<uint64_t> room) {
                    team.forEach(pieces, [&](size_t piece) {
                      for (size_t i = partStart(items, pieces, piece);
                           i < partStart(items, pieces, piece + 1); ++i)
                        write(first + i, room.subspan(i * size, size));
                    });
                  });
  }
}

std::shared_ptr<ops::Buffer>
CudaBackend::placeLimb(const Value &value, size_t limb, uint32_t lanes) {
  auto buffer = allocate({Kind::Lwe, lanes}, {0, lanes});
  Words words = addressOf(onHost(buffer)[0]);
  size_t size = crypto::lweSize(steps.ring),
         given = std::min(limb, value.layout.limbs.size() - 1);
  // A value with fewer limbs than the port is widened by its sign.
  if (given < limb && !isNegative(value.layout.low))
    clear({words.bits}, sizeof(uint64_t) * lanes * size);
  else if (const auto *whole = std::get_if<Value::Whole>(&value.ciphertexts))
    upload(words, std::span(*(*whole)[given]).first(lanes * size));
  else
    send(words, lanes, size, [&](size_t lane, crypto::Lwe lwe) {
      value.ciphertext(given, lane, lwe);
    });
  return buffer;
}

void CudaBackend::expandSelectors(std::span<const Address<Complex>> out,
                                  const crypto::SeededSelectors &seeded) {
  constexpr size_t selectorsAtOnce = 256;
  model::Ring ring = steps.ring;
  size_t size = crypto::ggswSize(ring, steps.parameters.selectors->gadget),
         bodies = size / (ring.glweDimension + 1);
  for (size_t first = 0; first < out.size(); first += selectorsAtOnce) {
    size_t count = std::min(selectorsAtOnce, out.size() - first);
    Words rows = steps.queue.temporary(count * size);
    send(rows, count, size, [&](size_t i, std::span<uint64_t> own) {
      crypto::Generator masks(seeded.seed, first + i);
      crypto::restoreMasks(
          own, std::span(seeded.bodies).subspan((first + i) * bodies, bodies),
          masks, ring);
    });
    for (size_t i = 0; i < count; ++i)
      addTransforms(steps.queue, 0, out[first + i], rows + i * size,
                    size / ring.polynomialSize, ring.polynomialSize);
    runQueueIfFull();
  }
}

/// Their levels are extracted and lifted, since the traces run side by side.
void CudaBackend::unpackSelectors(std::span<const Address<Complex>> out,
                                  const crypto::SeededSelectors &seeded) {
  const model::Selectors &selectors = *steps.parameters.selectors;
  for (size_t number = 0; number * selectors.packed < out.size(); ++number) {
    Array<uint64_t> glwe = crypto::packedSelectors(seeded, number, steps.ring);
    for (uint64_t &word : glwe)
      word <<= selectors.packedLog();
    ConstWords packed = steps.queue.copyOf(glwe);
    size_t place = 0;
    for (Address<Complex> selector :
         out | std::views::drop(number * selectors.packed) |
             std::views::take(selectors.packed)) {
      std::vector<ConstWords> levels;
      for (; levels.size() < selectors.gadget.levels; ++place) {
        Words level = steps.newLwe();
        steps.sampleExtract(0, level, {packed},
                            place * steps.ring.polynomialSize >>
                                selectors.packedLog());
        levels.push_back(level);
      }
      steps.liftSelector(1, selector, levels);
    }
    runQueueIfFull();
  }
}

/// The selectors are ready once the queue has run.
void CudaBackend::place(const Argument &argument, const format::Port &port,
                        Buffers &buffers) {
  expected = 0;
  uint32_t lanes = port.layout.elementCount();
  if (port.clear) {
    std::vector<uint64_t> phases =
        encodeArgument(port, std::get<WideIntegers>(argument));
    for (size_t limb = 0; uint32_t index : port.buffers) {
      buffers[index] = allocate({Kind::Plain, lanes}, {0, lanes});
      std::copy_n(&phases[limb++ * lanes], lanes,
                  onHost(buffers[index]).words->begin());
    }
    return;
  }
  const Value &value = *std::get<const Value *>(argument);
  std::vector<Address<Complex>> selectors;
  for (size_t limb = 0; limb < port.buffers.size(); ++limb)
    if (auto &buffer = buffers[port.buffers[limb]];
        port.layout.limbs[limb].selector) {
      buffer = allocate({Kind::Ggsw, lanes}, {0, lanes});
      for (uint32_t lane = 0; lane < lanes; ++lane)
        selectors.push_back(addressOf<Complex>(onHost(buffer)[lane]));
    } else {
      buffer = placeLimb(value, limb, lanes);
    }
  if (selectors.empty())
    return;
  if (steps.parameters.selectors->packed)
    unpackSelectors(selectors, value.selectors);
  else
    expandSelectors(selectors, value.selectors);
}

/// Its words are there once the queue has run.
void CudaBackend::compact(Value::Compact &compact, const format::Port &port,
                          const Buffers &buffers) {
  size_t lanes = port.layout.elementCount();
  compact.words.resize(compact.wordCount());
  for (size_t block = 0; block < compact.blockCount(); ++block) {
    std::vector<ConstWords> entries(std::bit_ceil(compact.entriesIn(block)));
    for (size_t entry = 0; entry < compact.entriesIn(block); ++entry) {
      size_t index = block * compact.ring.polynomialSize + entry;
      entries[entry] = addressOf(
          onHost(buffers[port.buffers[index / lanes]])[index % lanes]);
    }
    ConstWords packed = entries[0];
    if (compact.ring.polynomialSize > 1) {
      Words glwe = steps.newGlwe();
      steps.pack(0, glwe, entries);
      packed = glwe;
    }
    steps.queue.afterwards([&compact, block, packed] {
      std::vector<uint64_t> words(crypto::glweSize(compact.ring));
      download(words, packed);
      compact.setBlock(block, words);
    });
    runQueueIfFull();
  }
}

Value::Whole CudaBackend::whole(const format::Port &port,
                                const Buffers &buffers) const {
  Value::Whole limbs;
  size_t size = port.layout.elementCount() * crypto::lweSize(steps.ring);
  for (uint32_t buffer : port.buffers)
    download(*limbs.emplace_back(std::make_shared<Array<uint64_t>>(size)),
             addressOf(onHost(buffers[buffer])[0]));
  return limbs;
}

executor::Outputs CudaBackend::takeResults(std::span<const format::Port> ports,
                                           std::span<const Buffers> calls) {
  executor::Outputs results(calls.size());
  for (size_t call = 0; call < calls.size(); ++call) {
    // The queue points into the values.
    results[call].reserve(ports.size());
    for (const format::Port &port : ports) {
      Value &value = results[call].emplace_back(
          keySet, steps.ring.lweDimension(), port.layout);
      if (port.compression.bits)
        compact(value.ciphertexts.emplace<Value::Compact>(
                    compactFormOf(port, steps.ring)),
                port, calls[call]);
      else
        value.ciphertexts = whole(port, calls[call]);
    }
  }
  runQueue();
  return results;
}

} // namespace lutsmith::cuda
