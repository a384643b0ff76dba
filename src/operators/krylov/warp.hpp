#pragma once

// Collective operations of a warp, all of whose threads must call them. A host's warp is one
// thread.

#include <tenspace/kernel/values.hpp>

namespace tenspace::detail::gpu {

TENSPACE_INLINE double sum_of_warp(double own) {
#ifdef __CUDA_ARCH__
  repeat<5>([&](int k) TENSPACE_FLAT { own += __shfl_xor_sync(~0U, own, 1 << k); });
#endif
  return own;
}

TENSPACE_INLINE bool holds_in_warp(bool condition) {
#ifdef __CUDA_ARCH__
  return __all_sync(~0U, condition) != 0;
#else
  return condition;
#endif
}

}  // namespace tenspace::detail::gpu
