// How arguments get to the device, and how results leave it.
#include "runtime/backends/cuda/CudaBackend.h"
#include "runtime/backends/cuda/Lanes.h"
#include "runtime/client/Encoding.h"

namespace lutsmith::cuda {

using ops::Kind;
using ops::onHost;

std::shared_ptr<ops::Buffer>
CudaBackend::placeLimb(const Value &value, size_t limb, uint32_t lanes) {
  constexpr uint32_t lanesPerCopy = 256;
  auto buffer = allocate({Kind::Lwe, lanes}, {0, lanes});
  // A value with fewer limbs than the port is widened by its sign.
  bool isZero =
      limb >= value.layout.limbs.size() && !isNegative(value.layout.low);
  limb = std::min(limb, value.layout.limbs.size() - 1);
  std::vector<uint64_t> scratch(crypto::lweSize(steps.ring)), words;
  for (uint32_t first = 0; first < lanes;
       first += lanesPerCopy, words.clear()) {
    for (uint32_t lane = first; lane < std::min(lanes, first + lanesPerCopy);
         ++lane) {
      crypto::ConstLwe lwe =
          isZero ? scratch : value.ciphertext(limb, lane, scratch);
      words.insert(words.end(), lwe.begin(), lwe.end());
    }
    upload(addressOf(onHost(buffer)[first]), words);
  }
  return buffer;
}

static void expandSelector(Address<Complex> out, const Value &value,
                           size_t index, Steps &steps) {
  model::Ring ring = steps.ring;
  size_t size = crypto::ggswSize(ring, steps.parameters.selectors->gadget) /
                (ring.glweDimension + 1);
  crypto::Generator masks(value.selectors.seed, index);
  std::vector<uint64_t> rows =
      withMasks(std::span(value.selectors.bodies).subspan(index * size, size),
                masks, ring);
  addTransforms(steps.queue, 0, out, steps.queue.copyOf(rows),
                rows.size() / ring.polynomialSize, ring.polynomialSize);
}

/// Its levels are extracted and lifted, since their traces run side by side.
static void unpackSelector(Address<Complex> out, const Value &value,
                           size_t index, Steps &steps) {
  const model::Selectors &selectors = *steps.parameters.selectors;
  Array<uint64_t> glwe = crypto::packedSelectors(
      value.selectors, index / selectors.packed, steps.ring);
  for (uint64_t &word : glwe)
    word <<= selectors.packedLog();
  ConstWords packed = steps.queue.copyOf(glwe);
  std::vector<ConstWords> levels;
  for (size_t place = index % selectors.packed * selectors.gadget.levels;
       levels.size() < selectors.gadget.levels; ++place) {
    Words level = steps.newLwe();
    steps.sampleExtract(0, level, {packed},
                        place * steps.ring.polynomialSize >>
                            selectors.packedLog());
    levels.push_back(level);
  }
  steps.liftSelector(1, out, levels);
}

std::shared_ptr<ops::Buffer>
CudaBackend::placeSelectors(const Value &value, size_t first, uint32_t lanes) {
  auto buffer = allocate({Kind::Ggsw, lanes}, {0, lanes});
  auto make =
      steps.parameters.selectors->packed ? unpackSelector : expandSelector;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    make(addressOf<Complex>(onHost(buffer)[lane]), value, first + lane, steps);
    if (steps.queue.isFull() || lane + 1 == lanes)
      runQueue();
  }
  return buffer;
}

void CudaBackend::place(const Argument &argument, const format::Port &port,
                        Buffers &buffers) {
  expected = 0;
  uint32_t lanes = port.layout.elementCount();
  std::vector<uint64_t> phases;
  if (port.clear)
    phases = encodeArgument(port, std::get<WideIntegers>(argument));
  for (size_t limb = 0, selectors = 0; limb < port.buffers.size(); ++limb)
    if (auto &buffer = buffers[port.buffers[limb]]; port.clear) {
      buffer = allocate({Kind::Plain, lanes}, {0, lanes});
      std::copy_n(&phases[limb * lanes], lanes, onHost(buffer).words->begin());
    } else if (const Value &value = *std::get<const Value *>(argument);
               port.layout.limbs[limb].selector) {
      buffer = placeSelectors(value, lanes * selectors++, lanes);
    } else {
      buffer = placeLimb(value, limb, lanes);
    }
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
    if (steps.queue.isFull())
      runQueue();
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
