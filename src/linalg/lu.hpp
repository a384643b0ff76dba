#pragma once

// LU factors in any units. CUDA's complex LU goes wrong where the squares of the entries underflow,
// so complex columns are equilibrated first. Powers of two change neither pivots nor rounding.

#include "kernel/tasks.hpp"
#include "linalg/column_major.hpp"

namespace tenspace::detail {

/// `x` times 2^exponent.
template <class T>
TENSPACE_INLINE T times_power_of_two(const T& x, int exponent) {
  if constexpr (is_complex<T>) {
    return {std::ldexp(x.real(), exponent), std::ldexp(x.imag(), exponent)};
  } else {
    return std::ldexp(x, exponent);
  }
}

template <class T>
struct EquilibrateColumn {
  T* entries;
  int* exponents;
  Index n;

  TENSPACE_INLINE void operator()(Index column) const {
    T* const own = entries + column * n;
    real_t<T> largest = 0;
    for (Index k = 0; k < n; ++k) largest = math::maximum(largest, math::largest_part(own[k]));
    int exponent = 0;
    if (math::isfinite(largest)) std::frexp(largest, &exponent);
    if (exponent > -16 && exponent < 16) exponent = 0;  // spares most matrices the scaling
    for (Index k = 0; exponent != 0 && k < n; ++k) own[k] = times_power_of_two(own[k], -exponent);
    exponents[column] = exponent;
  }
};

/// Only U takes the scale back, since L is a ratio.
template <class T>
struct RestoreColumn {
  T* entries;
  const int* exponents;
  Index n;

  TENSPACE_INLINE void operator()(Index column) const {
    T* const own = entries + column * n;
    const int exponent = exponents[column];
    for (Index k = 0; exponent != 0 && k <= column % n; ++k) {
      own[k] = times_power_of_two(own[k], exponent);
    }
  }
};

/// Overwrites contiguous column-major matrices with their factors.
template <class T, class Exec>
void factor_lu(const char* call, const Tensor<T, Exec>& lu, const Tensor<int, Exec>& pivots) {
  if (lu.size() == 0) return;
  if constexpr (is_complex<T>) {
    const Index n = lu.shape()[-1];
    const auto exponents = empty<int, Exec>(lu.size() / n);
    launch_tasks<Exec>(call, exponents.size(), n,
                       EquilibrateColumn<T>{lu.data(), exponents.data(), n});
    VendorLapack<T, Exec>::factor_lu(matrices_of(lu), vectors_of(pivots));
    launch_tasks<Exec>(call, exponents.size(), n, RestoreColumn<T>{lu.data(), exponents.data(), n});
  } else {
    VendorLapack<T, Exec>::factor_lu(matrices_of(lu), vectors_of(pivots));
  }
}

}  // namespace tenspace::detail
