#pragma once

// Diagonal and triangular matrices.

#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {
namespace detail {

/// The vector `factors`, reshaped to lie along `axis` of `shape`. Throws ShapeError unless it is
/// that long.
RawTensor laid_along(const char* call, const RawTensor& factors, const Shape& shape, int axis);

/// The last two extents. Throws ShapeError if there are fewer.
Shape matrix_shape(const char* call, const Shape& shape);

/// The extent of square matrices. Throws ShapeError for any other shape.
Index square_extent(const char* call, const Shape& shape);

/// Keeps the entries whose column less their row lies between two bounds.
struct KeepBand {
  Index lowest;
  Index highest;

  template <class T>
  TENSPACE_INLINE T operator()(const T& value, Index row, Index column) const {
    return both(column - row >= lowest, column - row <= highest) ? value : T(0);
  }
};

template <Expression X>
auto band(const char* call, const X& x, const KeepBand& keep) {
  const Shape matrix = matrix_shape(call, x.shape());
  return pointwise(call, keep, x, Positions::along(matrix, 0), Positions::along(matrix, 1));
}

}  // namespace detail

/// The expression `x[..., i, ...] * factors[i]`, with `i` along `axis`: for a matrix, axis 0 gives
/// diag(factors) x and axis 1 gives x diag(factors).
template <Expression X, Expression Factors>
auto scale_axis(const X& x, const Factors& factors, int axis) {
  const auto vector = detail::stored("scale_axis", factors);
  return multiply(
      x, decltype(vector)(detail::laid_along("scale_axis", raw_of(vector), x.shape(), axis)));
}

/// The expression of `x` with zeros above diagonal `offset` of its last two axes.
template <Expression X>
auto tril(const X& x, Index offset = 0) {
  return detail::band("tril", x, {detail::math::lowest<Index>, offset});
}

/// The expression of `x` with zeros below diagonal `offset` of its last two axes.
template <Expression X>
auto triu(const X& x, Index offset = 0) {
  return detail::band("triu", x, {offset, detail::math::largest<Index>});
}

/// Of a vector, the square matrix that has it on diagonal `offset`. Of a matrix, a copy of that
/// diagonal.
template <Expression X>
auto diag(const X& x, Index offset = 0) {
  if (x.shape().rank() != 1) {
    detail::require_rank("diag (a vector or a matrix)", 2, x.shape());
    return detail::evaluated("diag", diagonal(x, offset));
  }
  const Index side = detail::math::add(x.shape()[0], detail::math::absolute(offset));
  const auto matrix = zeros<value_t<X>, detail::backend_t<X>>({side, side});
  diagonal(matrix, offset).assign(x);
  return matrix;
}

}  // namespace tenspace
