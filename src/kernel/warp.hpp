#pragma once

// Collective operations of a warp, all of whose threads must call them. A host's warp is one
// thread.

#include <tenspace/core/scalar.hpp>
#include <tenspace/kernel/values.hpp>

namespace tenspace::detail::gpu {

/// The sum over each group of `Lanes` adjacent threads, a power of two.
template <int Lanes, class T>
TENSPACE_INLINE T sum_of_lanes(T own) {
#ifdef __CUDA_ARCH__
  if constexpr (is_complex<T>) {
    own = T(sum_of_lanes<Lanes>(own.real()), sum_of_lanes<Lanes>(own.imag()));
  } else if constexpr (Lanes > 1) {
    own = sum_of_lanes<Lanes / 2>(own);
    own += __shfl_xor_sync(~0U, own, Lanes / 2);
  }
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
