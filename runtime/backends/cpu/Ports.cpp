// How arguments get into a function's buffers, and how results leave them.
#include "runtime/backends/cpu/Kernels.h"
#include "runtime/client/Encoding.h"
#include "runtime/core/leveled/Packing.h"
#include "runtime/core/leveled/Selectors.h"
#include "runtime/platform/Parallel.h"

namespace lutsmith::cpu {

using ops::Kind;
using ops::onHost;

static void placePacked(const Value::Packed &value, const format::Port &port,
                        ops::Buffers &buffers,
                        const crypto::EvaluationKeys &keys) {
  auto masks =
      std::make_shared<crypto::PackedMasks>(value, keys, threadWorkspace());
  size_t lanes = port.layout.elementCount(), first = 0;
  for (uint32_t index : port.buffers) {
    auto bodies = std::make_shared<Array<uint64_t>>(lanes);
    std::copy_n(&value.bodies[first], lanes, bodies->begin());
    auto limb = std::make_shared<PackedBuffer>(std::move(bodies), 1);
    limb->masks = masks;
    limb->first = std::exchange(first, first + lanes);
    buffers[index] = std::move(limb);
  }
}

void CpuBackend::place(const Argument &argument, const format::Port &port,
                       Buffers &buffers) {
  team.expect(0);
  if (port.clear)
    return placePhases(encodeArgument(port, std::get<WideIntegers>(argument)),
                       port, buffers);
  const Value &value = *std::get<const Value *>(argument);
  const auto *packed = std::get_if<Value::Packed>(&value.ciphertexts);
  if (packed && port.isPackedArgument() &&
      packed->ring.polynomialSize == keys->parameters.ring.polynomialSize &&
      value.layout.limbs == port.layout.limbs)
    placePacked(*packed, port, buffers, *keys);
  else
    placeCiphertexts(value, port, buffers);
  placeSelectors(value, port, buffers);
}

/// A whole value's memory is shared, and any other form is expanded. A value
/// with fewer limbs than the port is widened by zeros, or by copies of its
/// sign.
void CpuBackend::placeCiphertexts(const Value &value, const format::Port &port,
                                  Buffers &buffers) {
  // Expanding this many masks is worth a thread.
  constexpr size_t lanesPerPiece = 64;
  uint32_t lanes = port.layout.elementCount();
  size_t given = std::min(value.layout.limbs.size(), port.buffers.size());
  const auto *whole = std::get_if<Value::Whole>(&value.ciphertexts);
  for (size_t limb = 0; limb < given; ++limb)
    if (!port.layout.limbs[limb].selector)
      buffers[port.buffers[limb]] =
          whole ? std::make_shared<ops::HostBuffer>((*whole)[limb],
                                                    value.lweDimension + 1)
                : allocateWhole(Kind::Lwe, lanes);

  size_t expanded = whole ? 0 : given * lanes;
  team.forEach(divideUp(expanded, lanesPerPiece), [&](size_t piece) {
    size_t end = std::min(expanded, (piece + 1) * lanesPerPiece);
    for (size_t i = piece * lanesPerPiece; i < end; ++i)
      if (!port.layout.limbs[i / lanes].selector)
        value.ciphertext(i / lanes, i % lanes,
                         onHost(buffers[port.buffers[i / lanes]])[i % lanes]);
  });

  if (given == port.buffers.size())
    return;
  bool isSigned = isNegative(value.layout.low);
  auto extension = isSigned ? buffers[port.buffers[given - 1]]
                            : allocateWhole(Kind::Lwe, lanes);
  if (!isSigned)
    std::ranges::fill(*onHost(extension).words, 0);
  for (size_t limb = given; limb < port.buffers.size(); ++limb)
    buffers[port.buffers[limb]] = extension;
}

void CpuBackend::placeSelectors(const Value &value, const format::Port &port,
                                Buffers &buffers) {
  uint32_t lanes = port.layout.elementCount();
  std::vector<crypto::Ggsw> all;
  for (size_t limb = 0; limb < port.buffers.size(); ++limb)
    if (port.layout.limbs[limb].selector) {
      auto &buffer = buffers[port.buffers[limb]] =
          allocateWhole(Kind::Ggsw, lanes);
      for (uint32_t lane = 0; lane < lanes; ++lane)
        all.push_back(asGgsw(onHost(buffer)[lane]));
    }
  size_t packed = all.empty() ? 0 : keys->parameters.selectors->packed;
  if (!packed)
    return team.forEach(all.size(), [&](size_t index) {
      crypto::expandSelector(all[index], value.selectors, index, *keys);
    });
  team.forEach(divideUp(all.size(), packed), [&](size_t number) {
    std::span rest = std::span(all).subspan(number * packed);
    crypto::unpackSelectors(
        rest.first(std::min(packed, rest.size())),
        crypto::packedSelectors(value.selectors, number, keys->parameters.ring),
        *keys, threadWorkspace());
  });
}

static void packBlock(Value::Compact &compact, size_t block, const Value &whole,
                      const crypto::EvaluationKeys &keys) {
  size_t count = compact.entriesIn(block), lanes = whole.layout.elementCount();
  std::vector<crypto::ConstLwe> entries(std::bit_ceil(count));
  for (size_t entry = 0; entry < count; ++entry) {
    size_t index = block * compact.ring.polynomialSize + entry;
    entries[entry] = whole.ciphertext(index / lanes, index % lanes, {});
  }
  if (compact.ring.polynomialSize == 1)
    return compact.setBlock(block, entries[0]);
  Array<uint64_t> packed(crypto::glweSize(compact.ring));
  crypto::pack(packed, entries, keys, threadWorkspace());
  compact.setBlock(block, packed);
}

Value CpuBackend::takeResult(const format::Port &port, const Buffers &buffers) {
  model::Ring ring = keys->parameters.ring;
  Value::Whole limbs;
  for (uint32_t buffer : port.buffers)
    limbs.push_back(onHost(buffers[buffer]).words);
  Value value{keySet, ring.lweDimension(), port.layout, std::move(limbs)};
  if (port.compression.bits == 0)
    return value;
  Value::Compact compact = compactFormOf(port, ring);
  compact.words.resize(compact.wordCount());
  team.forEach(compact.blockCount(),
               [&](size_t block) { packBlock(compact, block, value, *keys); });
  value.ciphertexts = std::move(compact);
  return value;
}

executor::Outputs CpuBackend::takeResults(std::span<const format::Port> ports,
                                          std::span<const Buffers> calls) {
  executor::Outputs results(calls.size());
  team.forEach(calls.size(), [&](size_t call) {
    for (const format::Port &port : ports)
      results[call].push_back(takeResult(port, calls[call]));
  });
  return results;
}

} // namespace lutsmith::cpu
