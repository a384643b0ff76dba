#pragma once

#include <string>

#include <tenspace/array/factories.hpp>

namespace tenspace {
namespace detail {

enum class Conjugation { none, conj_transpose };

/// `c = alpha op(a) b + beta c` for matrices with any strides; `beta` = 0 does not read `c`.
template <class T, class Exec>
void gemm(const char* call, Conjugation op, const T& alpha, const Tensor<const T, Exec>& a,
          const Tensor<const T, Exec>& b, const T& beta, const Tensor<T, Exec>& c);

/// Throws ShapeError unless the operands are vectors or matrices that can be multiplied.
Shape matmul_shape(const Shape& a, const Shape& b);

}  // namespace detail

/// `out = a b` for matrices and vectors, as in NumPy: a vector is a row on the left and a column on
/// the right. `out` must not overlap an operand.
template <class A, class B, class T, class Exec>
void matmul(const Tensor<A, Exec>& a, const Tensor<B, Exec>& b, const Tensor<T, Exec>& out) {
  static_assert(std::same_as<std::remove_const_t<A>, T> && std::same_as<std::remove_const_t<B>, T>,
                "tenspace: matmul needs operands and a writable output of one entry type");
  static_assert(Floating<T>, "tenspace: matmul needs floating entries; convert with astype<T>()");
  detail::require_same_shape("matmul", detail::matmul_shape(a.shape(), b.shape()), out.shape());
  detail::RawTensor left = raw_of(a);
  detail::RawTensor right = raw_of(b);
  detail::RawTensor product = raw_of(out);
  if (a.rank() == 1) {
    left = detail::expand_dims(left, 0);
    product = detail::expand_dims(product, 0);
  }
  if (b.rank() == 1) {
    right = detail::expand_dims(right, 1);
    product = detail::expand_dims(product, 1);
  }
  detail::gemm<T, Exec>("matmul", detail::Conjugation::none, T(1), Tensor<const T, Exec>(left),
                        Tensor<const T, Exec>(right), T(0), Tensor<T, Exec>(product));
}

template <class A, class B, class Exec>
auto matmul(const Tensor<A, Exec>& a, const Tensor<B, Exec>& b) {
  const auto out = empty<std::remove_const_t<A>, Exec>(detail::matmul_shape(a.shape(), b.shape()));
  matmul(a, b, out);
  return out;
}

/// The BLAS under Kokkos Kernels on this backend, in words.
template <class Exec = Kokkos::DefaultExecutionSpace>
std::string blas_description();

std::string kokkos_kernels_version();

}  // namespace tenspace
