#ifdef __x86_64__

#include "runtime/simd/MakeKernels.h"

#include <immintrin.h>

namespace lutsmith::simd {
namespace {

struct Avx2 {
  static constexpr int lanes = 4, radixLog = 2;
  static constexpr Saving saving = Saving::Winograd;
  using V = Vector<double, lanes>;

  static V fma(V a, V b, V c) { return _mm256_fmadd_pd(a, b, c); }
  static V fnma(V a, V b, V c) { return _mm256_fnmadd_pd(a, b, c); }
  static V inRegister(V x) {
    asm("" : "+x"(x));
    return x;
  }
  static V fraction(V x) {
    return x -
           _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
  }
  static V fromDigits(const int32_t *digits) {
    return _mm256_cvtepi32_pd(load<Vector<long long, 2>>(digits));
  }
  static Vector<uint64_t, lanes> toWide(V x) { return toWideByHalves<Avx2>(x); }
};

} // namespace

constinit const Kernels avx2Kernels = makeKernels<Avx2>("avx2");

} // namespace lutsmith::simd

#endif
