#include "runtime/backends/cuda/Keys.h"

#include "runtime/core/encryption/Matrices.h"
#include "runtime/core/switching/Switching.h"

#include <cmath>
#include <numbers>
#include <ranges>

namespace lutsmith::cuda {

using crypto::KeyPiece;

static std::vector<uint64_t> withMasks(std::span<const uint64_t> bodies,
                                       crypto::Generator &masks,
                                       model::Ring ring) {
  std::vector<uint64_t> rows(bodies.size() * (ring.glweDimension + 1));
  crypto::restoreMasks(rows, bodies, masks, ring);
  return rows;
}

Address<Complex> addTransforms(Queue &queue, Stage stage, Address<Complex> out,
                               ConstWords polynomials, size_t count,
                               uint32_t size, int exponent) {
  for (size_t i = 0; i < count; ++i)
    queue.add(stage,
              Transform{out + i * size / 2, polynomials + i * size, exponent});
  return out + count * size / 2;
}

Keys::Keys(const model::Parameters &parameters,
           const crypto::SeededKeys &seeded)
    : onHost{
          parameters, {simd::activeKernels(), parameters.ring.polynomialSize},
          {},         {},
          {},         {},
          {}} {
  tabulate();
  std::vector<KeyPiece> pieces = crypto::keyPieces(parameters);
  allocateKeys(pieces);
  Queue queue(ring);
  for (size_t index = 0; index < pieces.size(); ++index) {
    const KeyPiece &piece = pieces[index];
    crypto::Generator masks(seeded.seed, index);
    auto bodies =
        std::span(seeded.bodies).subspan(piece.firstBody, piece.bodyCount);
    if (piece.kind == KeyPiece::KeySwitch)
      sendSwitching(piece, masks, bodies);
    else
      sendMatrix(piece, withMasks(bodies, masks, parameters.ring), queue);
    if (queue.isFull())
      queue.run();
  }
  queue.run();
  // Any thread may use them next.
  wait();
}

template <class T> Address<T> Keys::keep(const std::vector<T> &items) {
  Address<T> copy = allocate<T>(items.size());
  upload(copy, items);
  return copy;
}

void Keys::tabulate() {
  uint32_t size = ring.size = onHost.parameters.ring.polynomialSize;
  ring.masks = onHost.parameters.ring.glweDimension;

  std::vector<Complex> roots(2 * size);
  std::vector<uint32_t> reversed(2 * size);
  for (uint32_t index = 0; index < 2 * size; ++index) {
    reversed[index] = reversed[index / 2] / 2 + index % 2 * size;
    long double angle =
        std::numbers::pi_v<long double> * reversed[index] / size;
    roots[index] = {double(std::cos(angle)), double(std::sin(angle))};
  }

  // Node 2^d + j has the root whose reversed exponent is 4 · 2^d + 2j.
  std::vector<Complex> twiddles(size / 2);
  for (uint32_t node = 1; node < size / 2; ++node)
    twiddles[node] = roots[2 * (node + std::bit_floor(node))];
  ring.twiddles = keep(twiddles);
  std::ranges::copy(
      std::array{twiddles[1], twiddles[2], twiddles[4], twiddles[6]},
      ring.firstTwiddles);
  for (Complex &root : roots)
    root.re -= 1;
  ring.binomials = keep(roots);

  std::vector<uint32_t> ofExponents(size);
  crypto::writeCodes(ofExponents);
  codes = keep(ofExponents);
}

Address<Complex> &Keys::matricesOf(const KeyPiece &piece) {
  return piece.kind == KeyPiece::Rotation       ? bootstrap[piece.key].rotation
         : piece.kind == KeyPiece::Automorphism ? automorphisms
                                                : schemeSwitch;
}

void Keys::allocateKeys(std::span<const KeyPiece> pieces) {
  model::Ring shape = onHost.parameters.ring;
  for (const model::SmallKey &key : onHost.parameters.smallKeys) {
    size_t rows = size_t{shape.lweDimension()} * key.keySwitch.levels;
    bootstrap.push_back({allocate<uint32_t>(rows * (key.dimension + 1)),
                         {},
                         allocate<uint64_t>(crypto::glweSize(shape))});
    onHost.bootstrap.emplace_back();
  }
  // The last piece of each key tells how large the whole is.
  for (const KeyPiece &piece : pieces | std::views::reverse) {
    size_t words =
        piece.firstEntry * ring.size + piece.bodyCount * piece.shape.outputs;
    if (piece.kind == KeyPiece::PrivateSwitch)
      privateSwitch = privateSwitch ? privateSwitch : allocate<uint64_t>(words);
    else if (piece.kind != KeyPiece::KeySwitch && !matricesOf(piece))
      matricesOf(piece) = allocate<Complex>(words / 2);
  }
}

/// However the CPU would hold the key, here it is plain rows.
void Keys::sendSwitching(const KeyPiece &piece, crypto::Generator &masks,
                         std::span<const uint64_t> bodies) {
  const model::SmallKey &key = onHost.parameters.smallKeys[piece.key];
  size_t levels = key.keySwitch.levels;
  std::vector<uint32_t> wordMasks(levels * key.dimension), rows;
  for (size_t word = 0; word < crypto::keySwitchPieceWords; ++word) {
    crypto::advanceRowMasks(wordMasks, word, key, masks);
    for (size_t level = 0; level < levels; ++level) {
      auto mask = wordMasks.begin() + level * key.dimension;
      rows.insert(rows.end(), mask, mask + key.dimension);
      rows.push_back(uint32_t(bodies[word * levels + level]));
    }
  }
  upload(bootstrap[piece.key].switchingRows +
             piece.index * levels * (key.dimension + 1),
         rows);
}

void Keys::sendMatrix(const KeyPiece &piece, std::vector<uint64_t> rows,
                      Queue &queue) {
  size_t first = piece.firstEntry * ring.size;
  if (piece.kind == KeyPiece::PrivateSwitch)
    return upload(privateSwitch + first, rows);
  addTransforms(queue, 0, matricesOf(piece) + first / 2, queue.copyOf(rows),
                rows.size() / ring.size, ring.size);
  if (piece.kind != KeyPiece::Rotation || piece.index >= ring.masks)
    return;
  std::span zero =
      std::span(rows).last(crypto::glweSize(onHost.parameters.ring));
  std::ranges::copy(zero, onHost.bootstrap[piece.key]
                              .encryptedZeros.emplace_back(zero.size())
                              .begin());
  if (piece.index == 0)
    upload(bootstrap[piece.key].encryptedZero, zero);
}

} // namespace lutsmith::cuda
