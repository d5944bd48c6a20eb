// The evaluation keys, in the GPU's memory and in the form that its kernels
// read.
#pragma once

#include "runtime/backends/cuda/Queue.h"
#include "runtime/core/entities/KeyLayout.h"
#include "runtime/core/entities/Keys.h"

namespace lutsmith::cuda {

inline Gadget gadgetOf(model::Gadget gadget) {
  return {gadget.baseLog, gadget.levels};
}

class Keys {
public:
  /// Throws DeviceError.
  Keys(const model::Parameters &parameters, const crypto::SeededKeys &seeded);

  struct Bootstrap {
    Address<uint32_t> switchingRows;
    Address<Complex> rotation;
    Words encryptedZero;
  };

  /// Complex numbers in the matrix for so many polynomials.
  size_t matrixSize(uint32_t inputs, model::Gadget gadget) const {
    return size_t{inputs} * gadget.levels * (ring.masks + 1) * (ring.size / 2);
  }

  /// Only the parameters and the encrypted zeros, which sanitising reads.
  crypto::EvaluationKeys onHost;
  Ring ring{};
  Address<const uint32_t> codes;
  std::vector<Bootstrap> bootstrap;
  Address<Complex> automorphisms, schemeSwitch;
  Words privateSwitch;

private:
  template <class T> Address<T> allocate(size_t count) {
    return memory.emplace_back(count * sizeof(T)).template as<T>();
  }
  template <class T> Address<T> keep(const std::vector<T> &items);
  void tabulate();
  void allocateKeys(std::span<const crypto::KeyPiece> pieces);
  Address<Complex> &matricesOf(const crypto::KeyPiece &piece);
  void sendSwitching(const crypto::KeyPiece &piece, crypto::Generator &masks,
                     std::span<const uint64_t> bodies);
  void sendMatrix(const crypto::KeyPiece &piece, std::vector<uint64_t> rows,
                  Queue &queue);

  std::vector<Memory> memory;
};

/// Queues the transforms of polynomials that lie end to end, and returns the
/// end of their spectra.
Address<Complex> addTransforms(Queue &queue, Stage stage, Address<Complex> out,
                               ConstWords polynomials, size_t count,
                               uint32_t size, int exponent = 0);

} // namespace lutsmith::cuda
