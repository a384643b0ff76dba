#pragma once

#include <tenspace/linalg/matmul.hpp>
#include <tenspace/operators/linear_operator.hpp>

namespace tenspace {
namespace detail {

template <class T, class Exec>
struct MatrixAction {
  Tensor<const T, Exec> matrix;

  void multiply(const T& alpha, const Tensor<const T, Exec>& x, const T& beta,
                const Tensor<T, Exec>& y) const {
    product(Op::none, alpha, x, beta, y);
  }

  void multiply_conj_transpose(const T& alpha, const Tensor<const T, Exec>& x, const T& beta,
                               const Tensor<T, Exec>& y) const {
    product(Op::conj_transpose, alpha, x, beta, y);
  }

  bool reads(const RawTensor& array) const { return shares_memory(raw_of(matrix), array); }

 private:
  void product(Op op, const T& alpha, Tensor<const T, Exec> x, const T& beta,
               const Tensor<T, Exec>& y) const {
    if (!x.is_contiguous()) x = x.copy();
    const auto dense = y.is_contiguous() ? y : y.copy();
    Products<T, Exec>::multiply("matrix_operator", matrix, x.reshape(x.size()),
                                dense.reshape(y.size()), matrix_by_vector, {alpha, beta, op});
    y.assign(dense);
  }
};

}  // namespace detail

/// x ↦ M x on the row-major entries of x. `matrix` has shape (range size, domain size), and is
/// shared, not copied.
template <class M, class T, class Exec>
auto matrix_operator(const Tensor<M, Exec>& matrix, const TensorSpace<T, Exec>& domain,
                     const TensorSpace<T, Exec>& range) {
  static_assert(std::same_as<std::remove_const_t<M>, T>,
                "tenspace: the matrix and the spaces must have one entry type");
  detail::require_same_shape("matrix_operator (range size by domain size)",
                             {range.size(), domain.size()}, matrix.shape());
  return LinearOperator(domain, range, detail::MatrixAction<T, Exec>{matrix});
}

}  // namespace tenspace
