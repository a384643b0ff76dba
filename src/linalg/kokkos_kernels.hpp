#pragma once

#include <string>

#include <tenspace/core/shape.hpp>

namespace tenspace::detail {

/// A row-major matrix whose rows start `pitch` entries apart, and what BLAS is to do with it:
/// 'N' nothing, 'T' transpose, 'C' conjugate and transpose.
template <class T>
struct BlasMatrix {
  T* data;
  Index rows;
  Index columns;
  Index pitch;
  char operation = 'N';
};

/// Whether Kokkos Kernels can be told which queue to use. If not, it needs the default one.
bool blas_takes_a_queue();

/// `c = alpha op(a) op(b) + beta c`. No extent is 0.
template <class T, class Exec>
void blas_gemm(const Exec& exec, const T& alpha, const BlasMatrix<const T>& a,
               const BlasMatrix<const T>& b, const T& beta, const BlasMatrix<T>& c);

/// The vendor library that this backend would put under Kokkos Kernels; see backends/.
template <class Exec>
std::string vendor_blas_description();

}  // namespace tenspace::detail
