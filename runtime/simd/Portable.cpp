#include "runtime/simd/MakeKernels.h"

namespace lutsmith::simd {
namespace {

/// 128-bit vectors, which every 64-bit CPU has.
struct Portable {
  static constexpr int lanes = 2, radixLog = 2;
  static constexpr Saving saving = Saving::None;
  using V = Vector<double, lanes>;

  static V fma(V a, V b, V c) { return c + a * b; }
  static V fnma(V a, V b, V c) { return c - a * b; }
  static V fraction(V x) { return x - (x + 0x1.8p52 - 0x1.8p52); }
  static V fromDigits(const int32_t *digits) {
    return __builtin_convertvector(load<Vector<int32_t, lanes>>(digits), V);
  }
  static Vector<uint64_t, lanes> toWide(V x) {
    return toWideByHalves<Portable>(x);
  }
};

} // namespace

constinit const Kernels portableKernels = makeKernels<Portable>("portable");

} // namespace lutsmith::simd
