// How a function's ports get their buffers, and how results leave the GPU.
#include "runtime/backends/cuda/Arguments.h"
#include "runtime/backends/cuda/CudaBackend.h"
#include "runtime/backends/cuda/Lanes.h"
#include "runtime/client/Encoding.h"

namespace lutsmith::cuda {

using ops::Kind;
using ops::onHost;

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
      buffer = allocate({Kind::Lwe, lanes}, {0, lanes});
      placeLimb(addressOf(onHost(buffer)[0]), value, limb, steps);
    }
  placeSelectors(selectors, value.selectors, steps);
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
    steps.runIfFull();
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
  steps.run();
  return results;
}

} // namespace lutsmith::cuda
