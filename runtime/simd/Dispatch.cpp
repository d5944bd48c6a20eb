#include "runtime/simd/Transform.h"

#include "runtime/platform/Errors.h"
#include "runtime/platform/Processor.h"

#include <cstdlib>
#include <vector>

namespace lutsmith::simd {
std::span<const Kernels *const> supportedKernels() {
  static const std::vector<const Kernels *> supported = [] {
    std::vector<const Kernels *> found = {&portableKernels};
#ifdef __x86_64__
    ProcessorFeatures has = processorFeatures();
    if (has.avx2)
      found.push_back(&avx2Kernels);
    if (has.avx512)
      found.push_back(&avx512Kernels);
#elif defined(__aarch64__)
    found.push_back(&neonKernels);
#endif
    return found;
  }();
  return supported;
}

const Kernels &kernelsNamed(std::string_view name,
                            std::span<const Kernels *const> supported) {
  if (name.empty())
    return *supported.back();
  std::string choices;
  for (const Kernels *kernels : supported) {
    if (name == kernels->name)
      return *kernels;
    choices.append(choices.empty() ? "" : ", ").append(kernels->name);
  }
  bool known = name == "avx2" || name == "avx512" || name == "neon";
  fail<std::invalid_argument>("LUTSMITH_SIMD is '", name, "', which ",
                              known ? "this CPU does not support"
                                    : "names no instruction set",
                              "; unset it, or choose from: ", choices);
}

const Kernels &activeKernels() {
  static const Kernels &active = []() -> const Kernels & {
    const char *name = std::getenv("LUTSMITH_SIMD");
    return kernelsNamed(name ? name : "");
  }();
  return active;
}

} // namespace lutsmith::simd
