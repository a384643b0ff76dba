#pragma once

#include <tenspace/linalg/matmul.hpp>
#include <tenspace/linalg/solve.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace {

/// Options of `matrix_operator`.
struct MatrixOperatorOptions {
  /// The axis along which the matrix multiplies. Without one, it takes all entries as one vector.
  /// With one it may be a batch of matrices, whose leading axes broadcast to the space's other
  /// axes.
  std::optional<int> axis = {};
};

namespace detail {

/// Throws unless multiplying `domain` by the matrices along `axis` gives the shape `range`.
void require_line_product(const char* call, const Shape& matrices, const Shape& domain, int axis,
                          const Shape& range);

template <class Matrix, class T, class Exec>
Operator<T, Exec> matrix_between(const Matrix& matrix, const TensorSpace<T, Exec>& domain,
                                 const TensorSpace<T, Exec>& range, std::optional<int> axis) {
  const auto product = [&](Op op) {
    return tensor_map<T, T, Exec>([matrix, axis, op](const Input<T, Exec>& x,
                                                     const Tensor<T, Exec>& y) {
      Products<T, Exec>::multiply(
          "matrix_operator", matrix, axis ? moveaxis(x, *axis, -1) : x.reshape(x.size()),
          axis ? moveaxis(y, *axis, -1) : y.reshape(y.size()), matrix_by_vector, {T(1), T(0), op});
    });
  };
  OperatorFunctions functions{product(Op::none), product(Op::conj_transpose)};
  if constexpr (Expression<Matrix>) {
    functions.data = {raw_of(matrix)};
    functions.inverse = [=]() -> OperatorHandle {
      return handle_of(matrix_between(Matrix(inv(matrix)), range, domain, axis));
    };
  } else {
    functions.data = {raw_of(matrix.values())};
  }
  return Operator<T, Exec>(operator_from(erased(domain), erased(range), std::move(functions)));
}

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
  return detail::matrix_between(detail::operand_as<T, Exec>(call, matrix), domain, range,
                                options.axis);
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

/// X ↦ X A on the last two axes, into a range with weight 1.
template <Expression A, class T, class Exec>
auto right_multiplication(const A& matrix, const TensorSpace<T, Exec>& domain) {
  const Shape shape =
      detail::product_shape("right_multiplication", domain.shape(), matrix.shape(), {});
  return right_multiplication(matrix, domain, TensorSpace<T, Exec>(shape));
}

}  // namespace tenspace
