#pragma once

// The instructions that the tile kernel takes from NVIDIA GPUs, and what stands for them elsewhere.

#include <cmath>
#include <cstddef>

#include <tenspace/core/kokkos.hpp>

namespace tenspace::detail::gpu {

/// Starts to copy an entry to shared memory, or 0 unless it `is_read`. From Ampere on that takes no
/// register and no wait, so all of a tile's loads are in flight at once.
template <class T>
TENSPACE_INLINE void start_copy(T* shared, const T* global, unsigned is_read) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile(
      "{ .reg .pred skip; setp.eq.u32 skip, %3, 0; cp.async.ca.shared.global [%0], [%1], %2, skip; "
      "}" ::"r"(address),
      "l"(global), "n"(sizeof(T)), "r"(is_read)
      : "memory");
#else
  *shared = is_read != 0 ? *global : 0;
#endif
}

/// Says that the address is in global memory, which a compiler cannot tell of an integer.
template <class T>
TENSPACE_INLINE void store_if(unsigned is_stored, T* global, T value) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(global));
#endif
  if (is_stored != 0) *global = value;
}

/// `first + count jump`, as one instruction. A compiler would rather work it out in 64 bits.
template <class T>
TENSPACE_INLINE T* advanced(T* first, int jump, int count) {
#ifdef __CUDA_ARCH__
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(first) : "r"(jump), "r"(count * int{sizeof(T)}));
  return first;
#else
  return first + std::ptrdiff_t{jump} * count;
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
