#pragma once

// The instructions that the tile kernel takes from NVIDIA GPUs, and what stands for them elsewhere.

#include <cmath>

#include <tenspace/core/shape.hpp>
#include <tenspace/kernel/values.hpp>

namespace tenspace::detail::gpu {

// The next two take a run of entries that lie `jump` apart in global memory, of which only those
// with a bit in `lanes` exist. Written in C++, their addresses and tests are worked out once before
// the kernel's loops, and then take more registers than there are.

/// Starts to copy a run to shared memory, with 0 for the missing entries. From Ampere on that takes
/// no register and no wait, so all of a tile's loads are in flight at once.
template <int Count, class T>
TENSPACE_INLINE void start_copies(T* shared, const T* global, Index jump, unsigned lanes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  repeat<Count>([&](int r) TENSPACE_FLAT {
    asm volatile(
        "{ .reg .pred skip; .reg .b32 bit; and.b32 bit, %3, %4; setp.eq.u32 skip, bit, 0;"
        "  cp.async.ca.shared.global [%1], [%0], %5, skip; add.s64 %0, %0, %2; }"
        : "+l"(global)
        : "r"(address + r * unsigned{sizeof(T)}), "l"(jump * Index{sizeof(T)}), "r"(lanes),
          "r"(1U << r), "n"(sizeof(T))
        : "memory");
  });
#else
  repeat<Count>([&](int r)
                    TENSPACE_FLAT { shared[r] = (lanes >> r & 1) != 0 ? global[r * jump] : 0; });
#endif
}

template <class T, int Count>
TENSPACE_INLINE void store_run(T* global, Index jump, const Vector<T, Count>& values,
                               unsigned lanes) {
  repeat<Count>([&](int r) TENSPACE_FLAT {
#ifdef __CUDA_ARCH__
#define TENSPACE_STORE(type, constraint)                                                 \
  asm volatile(                                                                          \
      "{ .reg .pred kept; .reg .b32 bit; and.b32 bit, %3, %4; setp.ne.u32 kept, bit, 0;" \
      "  @kept st.global." type " [%0], %1; add.s64 %0, %0, %2; }"                       \
      : "+l"(global)                                                                     \
      : constraint(values[r]), "l"(jump * Index{sizeof(T)}), "r"(lanes), "r"(1U << r)    \
      : "memory")
    if constexpr (sizeof(T) == 4) {
      TENSPACE_STORE("f32", "f");
    } else {
      TENSPACE_STORE("f64", "d");
    }
#undef TENSPACE_STORE
#else
    if ((lanes >> r & 1) != 0) global[r * jump] = values[r];
#endif
  });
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
