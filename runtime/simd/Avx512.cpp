// The tests also compile this file over SIMDe's emulation of the intrinsics.
#if defined(__x86_64__) || defined(LUTSMITH_EMULATE_AVX512)

#include "runtime/simd/MakeKernels.h"

#ifndef LUTSMITH_EMULATE_AVX512
#include <immintrin.h>
#endif

namespace lutsmith::simd {
namespace {

struct Avx512 {
  static constexpr int lanes = 8, radixLog = 3;
  static constexpr Saving saving = Saving::Gauss;
  using V = Vector<double, lanes>;

  static V fma(V a, V b, V c) { return _mm512_fmadd_pd(a, b, c); }
  static V fnma(V a, V b, V c) { return _mm512_fnmadd_pd(a, b, c); }
  static V fraction(V x) {
    return _mm512_reduce_pd(x, _MM_FROUND_TO_NEAREST_INT);
  }
  static V fromDigits(const int32_t *digits) {
    return _mm512_cvtepi32_pd(load<Vector<long long, 4>>(digits));
  }
  static Vector<uint64_t, lanes> toIntegers(V x) {
    return __builtin_bit_cast(Vector<uint64_t, lanes>, _mm512_cvtpd_epi64(x));
  }
  static V fromIntegers(Vector<uint64_t, lanes> x) {
    return __builtin_convertvector(
        __builtin_bit_cast(Vector<int64_t, lanes>, x), V);
  }
  /// Half a turn overflows to 2^63, which is right.
  static Vector<uint64_t, lanes> toWide(V x) { return toIntegers(x * 0x1p64); }
};

} // namespace

#ifndef LUTSMITH_EMULATE_AVX512
constinit const Kernels avx512Kernels = makeKernels<Avx512>("avx512");
#endif

} // namespace lutsmith::simd

#endif
