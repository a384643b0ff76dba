#pragma once

// The instructions that the tile kernel takes from NVIDIA GPUs, and what stands for them elsewhere.

#include <cmath>

#include <tenspace/core/kokkos.hpp>

/// Marks a long function that a kernel calls from many places.
#define TENSPACE_OUT_OF_LINE KOKKOS_FUNCTION __attribute__((noinline))

namespace tenspace::detail::gpu {

/// Starts to copy an entry to shared memory, or 0 unless it `is_read`. From Ampere on that takes no register and no wait, so
/// all of a tile's loads are in flight at once.
template <class T>
TENSPACE_INLINE void start_copy(T* shared, const T* global, bool is_read) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(global),
               "n"(sizeof(T)), "r"(is_read ? int{sizeof(T)} : 0)
               : "memory");
#else
  *shared = is_read ? *global : 0;
#endif
}

/// Waits for this thread's copies.
TENSPACE_INLINE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// 1 / √x within 2 ulp, for a normal x.
template <class Real>
TENSPACE_INLINE Real reciprocal_root(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else {
    return rsqrt(x);
  }
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace tenspace::detail::gpu
