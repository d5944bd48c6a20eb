// The AVX-512 kernels over SIMDe, so that every CPU tests their source.
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/fnmadd.h>

#include <cmath>
#include <cstdint>

// SIMDe lacks these three. They follow Intel's description.
namespace {

template <class Packed> simde__m512d _mm512_cvtepi32_pd(Packed packed) {
  simde__m512d result;
  for (int lane = 0; lane < 8; ++lane)
    result[lane] = static_cast<int32_t>(packed[lane / 2] >> (lane % 2 * 32));
  return result;
}

simde__m512d _mm512_reduce_pd(simde__m512d x, int) {
  for (int lane = 0; lane < 8; ++lane)
    x[lane] -= std::nearbyint(x[lane]);
  return x;
}

simde__m512i _mm512_cvtpd_epi64(simde__m512d x) {
  simde__m512i result;
  for (int lane = 0; lane < 8; ++lane)
    result[lane] =
        std::abs(x[lane]) < 0x1p63 ? std::llrint(x[lane]) : INT64_MIN;
  return result;
}

} // namespace

#define LUTSMITH_EMULATE_AVX512
#include "runtime/simd/Avx512.cpp"

namespace lutsmith::crypto {

extern constinit const simd::Kernels emulatedAvx512Kernels =
    simd::makeKernels<simd::Avx512>("emulated_avx512");

} // namespace lutsmith::crypto
