#pragma once

#include <optional>

#include "linalg/vendor_blas.hpp"

namespace tenspace::detail {

/// The routines of Kokkos Kernels, on the current queue. Each returns `false` or no value where it
/// would not dispatch to the vendor's BLAS. Vectors are contiguous, and not empty.
template <class T, class Exec>
struct KokkosKernelsBlas {
  static bool gemm(const BlasProduct<T>& product);

  static std::optional<real_t<T>> nrm2(Index size, const T* x);
  static bool axpy(Index size, const T& alpha, const T* x, T* y);
  static bool scal(Index size, const T& alpha, T* x);
};

}  // namespace tenspace::detail
