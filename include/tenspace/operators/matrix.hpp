#pragma once

#include <tenspace/linalg/matmul.hpp>
#include <tenspace/linalg/solve.hpp>
#include <tenspace/operators/any_operator.hpp>

namespace tenspace {

/// For `matrix_operator`.
struct MatrixOperatorOptions {
  /// The axis whose lines the matrix multiplies. Without one, it takes all entries as one vector.
  /// With one it may be a stack, whose leading axes broadcast to the space's other axes.
  std::optional<int> axis = {};
};

namespace detail {

/// Throws unless the matrices take the lines along `axis` of `domain` to those of `range`.
void require_line_product(const char* call, const Shape& matrices, const Shape& domain, int axis,
                          const Shape& range);

template <class Matrix, class T, class Exec>
struct MatrixAction {
  static constexpr bool is_dense = Expression<Matrix>;

  Matrix matrix;
  std::optional<int> axis;

  void multiply(const T& alpha, const Input<T, Exec>& x, const T& beta,
                const Tensor<T, Exec>& y) const {
    product(x, y, {alpha, beta, Op::none});
  }

  void multiply_conj_transpose(const T& alpha, const Input<T, Exec>& x, const T& beta,
                               const Tensor<T, Exec>& y) const {
    product(x, y, {alpha, beta, Op::conj_transpose});
  }

  bool reads(const RawTensor& array) const {
    if constexpr (is_dense) {
      return shares_memory(raw_of(matrix), array);
    } else {
      return shares_memory(raw_of(matrix.values()), array);
    }
  }

  AnyOperator<T, Exec> inverse(const TensorSpace<T, Exec>& domain,
                               const TensorSpace<T, Exec>& range) const
    requires is_dense
  {
    return {range, domain, MatrixAction{inv(matrix), axis}};
  }

 private:
  void product(const Input<T, Exec>& x, const Tensor<T, Exec>& y,
               const GemmOptions<T>& options) const {
    const auto multiply_lines = [&](const Input<T, Exec>& from, const Tensor<T, Exec>& to) {
      Products<T, Exec>::multiply("matrix_operator", matrix, from, to, matrix_by_vector, options);
    };
    if (axis) return multiply_lines(moveaxis(x, *axis, -1), moveaxis(y, *axis, -1));
    const auto dense = y.is_contiguous() ? y : y.copy();
    multiply_lines(contiguous(x).reshape(x.size()), dense.reshape(y.size()));
    y.assign(dense);
  }
};

}  // namespace detail

/// x ↦ M x, for a Tensor or a CsrMatrix. Without an axis its shape is (range size, domain size). If
/// it has the spaces' entry type it is shared, not copied.
template <detail::Factor M, class T, class Exec>
auto matrix_operator(const M& matrix, const TensorSpace<T, Exec>& domain,
                     const TensorSpace<T, Exec>& range, const MatrixOperatorOptions& options = {}) {
  const char* const call = "matrix_operator";
  detail::require_whole_spaces(call, domain, range);
  if (options.axis) {
    structure_of(domain)->require_axes(call);
    detail::require_line_product(call, matrix.shape(), domain.shape(), *options.axis,
                                 range.shape());
  } else {
    detail::require_same_shape("matrix_operator (range size by domain size)",
                               {range.size(), domain.size()}, matrix.shape());
  }
  auto own = detail::operand_as<T, Exec>(call, matrix);
  return Operator(domain, range, detail::MatrixAction<decltype(own), T, Exec>{own, options.axis});
}

/// X ↦ X A, on the last two axes. A stack of matrices broadcasts to the axes before those.
template <Expression A, class T, class Exec>
auto right_multiplication(const A& matrix, const TensorSpace<T, Exec>& domain,
                          const TensorSpace<T, Exec>& range) {
  const char* const call = "right_multiplication";
  detail::require_whole_spaces(call, domain, range);
  const Shape product = detail::product_shape(call, domain.shape(), matrix.shape(), {});
  detail::require_same_shape("right_multiplication (the stack must not widen the domain)",
                             detail::with_extent(domain.shape(), domain.rank() - 1, product[-1]),
                             product);
  detail::require_same_shape("right_multiplication (the range)", product, range.shape());
  const auto transposed = swapaxes(detail::operand_as<T, Exec>(call, matrix), -1, -2);
  return matrix_operator(expand_dims(transposed, -3), domain, range, {.axis = -1});
}

/// The same into a space with weight 1.
template <Expression A, class T, class Exec>
auto right_multiplication(const A& matrix, const TensorSpace<T, Exec>& domain) {
  const Shape shape =
      detail::product_shape("right_multiplication", domain.shape(), matrix.shape(), {});
  return right_multiplication(matrix, domain, TensorSpace<T, Exec>(shape));
}

}  // namespace tenspace
