#ifdef __aarch64__

#include "runtime/simd/MakeKernels.h"

#include <arm_neon.h>

namespace lutsmith::simd {
namespace {

/// Its 32 registers hold the butterflies of radix 8.
struct Neon {
  static constexpr int lanes = 2, radixLog = 3;
  static constexpr Saving saving = Saving::None;
  using V = Vector<double, lanes>;

  static V fma(V a, V b, V c) { return vfmaq_f64(c, a, b); }
  static V fnma(V a, V b, V c) { return vfmsq_f64(c, a, b); }
  static V fraction(V x) { return x - V(vrndnq_f64(x)); }
  static V fromDigits(const int32_t *digits) {
    return vcvtq_f64_s64(vmovl_s32(vld1_s32(digits)));
  }
  static Vector<uint64_t, lanes> toWide(V x) { return toWideByHalves<Neon>(x); }
};

} // namespace

constinit const Kernels neonKernels = makeKernels<Neon>("neon");

} // namespace lutsmith::simd

#endif
