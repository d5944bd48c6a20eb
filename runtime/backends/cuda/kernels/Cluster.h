// What the blocks of a team do to each other. Teams are CUDA's clusters, which
// came with the H100.
//
// A whole barrier waits until the block's writes have reached the second-level
// cache, and two of them take a sixth of a rotation's step. Spectra need less,
// so they have barriers of their own. The emulator takes the whole one for
// each.
#pragma once

#define LUTSMITH_KERNELS
#include "runtime/backends/cuda/kernels/Tasks.h"

#include <cuda_runtime.h>

#define LUTSMITH_DEVICE __device__ __forceinline__

namespace lutsmith::cuda::cluster {

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
LUTSMITH_DEVICE void sync() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}
/// The same place in the shared memory of another block.
LUTSMITH_DEVICE Complex *inBlock(uint32_t rank, Complex *own) {
  return static_cast<Complex *>(__cluster_map_shared_rank(own, rank));
}
#else
LUTSMITH_DEVICE void sync() { __trap(); }
LUTSMITH_DEVICE Complex *inBlock(uint32_t, Complex *own) { return own; }
#endif

#if __CUDA_ARCH__ >= 900
/// Afterwards each block may read what the others wrote to their own shared
/// memory.
LUTSMITH_DEVICE void syncShared() {
  asm volatile("fence.release.sync_restrict::shared::cta.cluster;"
               "barrier.cluster.arrive.relaxed;"
               "barrier.cluster.wait;" ::
                   : "memory");
}

/// Counts the bytes that other blocks send to this one.
class Inbox {
public:
  /// A whole barrier must follow.
  LUTSMITH_DEVICE void open() {
    if (threadIdx.x == 0)
      asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(counter())
                   : "memory");
  }

  LUTSMITH_DEVICE static void send(uint32_t rank, Complex *own, Complex value) {
    asm volatile(
        "{ .reg .b32 place, counter;"
        "mapa.shared::cluster.u32 place, %0, %2;"
        "mapa.shared::cluster.u32 counter, %1, %2;"
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes"
        ".v2.f64 [place], {%3, %4}, [counter]; }" ::"r"(addressOf(own)),
        "r"(counter()), "r"(rank), "d"(value.re), "d"(value.im)
        : "memory");
  }

  /// Waits for so many values. None may be sent for the next wait until the
  /// team has passed a barrier.
  LUTSMITH_DEVICE void receive(uint32_t count) {
    if (threadIdx.x == 0)
      asm volatile(
          "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(counter()),
          "r"(count * uint32_t(sizeof(Complex)))
          : "memory");
    asm volatile(
        "{ .reg .pred done; again:"
        "mbarrier.try_wait.parity.acquire.cluster.shared.b64 done, [%0], %1;"
        "@!done bra again; }" ::"r"(counter()),
        "r"(parity)
        : "memory");
    parity ^= 1;
  }

private:
  LUTSMITH_DEVICE static uint32_t addressOf(void *shared) {
    return __cvta_generic_to_shared(shared);
  }
  LUTSMITH_DEVICE static uint32_t counter() {
    static __shared__ uint64_t word;
    return addressOf(&word);
  }

  uint32_t parity = 0;
};
#else
LUTSMITH_DEVICE void syncShared() { sync(); }

struct Inbox {
  LUTSMITH_DEVICE void open() {}
  LUTSMITH_DEVICE static void send(uint32_t rank, Complex *own, Complex value) {
    *inBlock(rank, own) = value;
  }
  LUTSMITH_DEVICE void receive(uint32_t) { sync(); }
};
#endif

} // namespace lutsmith::cuda::cluster
