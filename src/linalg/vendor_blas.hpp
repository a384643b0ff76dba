#pragma once

// The BLAS interface that each folder under backends/ implements, for what Kokkos Kernels lacks.

#include <limits>
#include <string>

#include <tenspace/core/queue.hpp>
#include <tenspace/core/scalar.hpp>
#include <tenspace/core/shape.hpp>

namespace tenspace::detail {

/// The largest extent, leading dimension or batch count that BLAS and LAPACK take.
inline constexpr Index blas_limit = std::numeric_limits<int>::max();

/// Column-major matrices, and what BLAS is to do with them: 'N' nothing, 'T' transpose, 'C'
/// conjugate and transpose.
template <class T>
struct BlasMatrix {
  T* data;
  int pitch;  ///< the leading dimension
  char operation;
  Index step;  ///< the batch stride
};

/// `c = alpha op(a) op(b) + beta c` for `count` products of m × k by k × n. No extent is 0.
template <class T>
struct BlasProduct {
  int m;
  int n;
  int k;
  int count;
  alignas(sizeof(T)) T alpha;
  alignas(sizeof(T)) T beta;
  BlasMatrix<const T> a;
  BlasMatrix<const T> b;
  BlasMatrix<T> c;
};

/// Runs on the current queue.
template <class T, class Exec>
struct VendorBlas {
  static void gemm_batched(const BlasProduct<T>& product);
};

/// The handle of the current queue, which is the caller's while it holds the lock. Only a device's
/// BLAS has one.
template <class Exec>
Locked<void*> vendor_blas_handle();

template <class Exec>
std::string vendor_blas_description();

/// Selects the s, d, c or z routine for `T`.
template <class T, class S, class D, class C, class Z>
constexpr auto routine_for(S* for_float, D* for_double, C* for_complex_float,
                           Z* for_complex_double) {
  return std::get<2 * is_complex<T> + std::same_as<real_t<T>, double>>(
      std::tuple{for_float, for_double, for_complex_float, for_complex_double});
}

}  // namespace tenspace::detail
