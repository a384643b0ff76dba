#pragma once

#include <optional>

#include <tenspace/linalg/sparse.hpp>

#include "linalg/vendor_blas.hpp"

namespace tenspace::detail {

// One backend serves for all on the host, and is compiled once. The BLAS has threads of its own.
#ifdef KOKKOS_ENABLE_SERIAL
using HostCaller = Kokkos::Serial;
#else
using HostCaller = Kokkos::DefaultHostExecutionSpace;
#endif

template <class Exec>
using Caller = std::conditional_t<is_host<Exec>, HostCaller, Exec>;

/// The routines of Kokkos Kernels, on the current queue. Each returns `false` or no value where it
/// would not dispatch to the vendor's BLAS. Vectors are contiguous, and not empty.
template <class T, class Exec>
struct KokkosKernelsBlas {
  static bool gemm(const BlasProduct<T>& product);

  static std::optional<real_t<T>> nrm2(Index size, const T* x);
  static bool axpy(Index size, const T& alpha, const T* x, T* y);
  static bool scal(Index size, const T& alpha, T* x);
};

/// Its `spadd` and `spgemm`, for matrices that fit each other and have entries. They take long to
/// compile, so `T` is `double` or its complex type. They wait for the device.
template <class T, class Exec>
struct KokkosKernelsSparse {
  using Matrix = CsrMatrix<T, Exec>;

  static Matrix add(const char* call, const Matrix& a, const T& beta, const Matrix& b);
  static Matrix multiply(const char* call, const Matrix& a, const Matrix& b);
};

}  // namespace tenspace::detail
