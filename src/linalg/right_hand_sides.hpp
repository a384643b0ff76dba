#pragma once

// Arranges right-hand sides so that LAPACK finds one block of columns for each matrix.

#include <numeric>

#include "linalg/column_major.hpp"

namespace tenspace::detail {

/// The shape of the solutions. Throws ShapeError unless `a` is square and `b` fits.
inline Shape solution_shape(const char* call, const Shape& a, const Shape& b) {
  square_extent(call, a);
  return product_shape(call, a, b, {false, b.rank() == 1});
}

/// The axes of the solutions as they must lie in memory: the batch axes that `factors` has, then
/// those that share it, then columns and rows.
inline std::vector<int> solution_order(const RawTensor& factors, int rank) {
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_partition(axes.begin(), axes.end() - 2,
                        [&](int axis) { return factors.broadcast_stride(axis, rank) != 0; });
  std::swap(axes[rank - 2], axes[rank - 1]);
  return axes;
}

/// Has `solve` overwrite a copy of `b`. The `factors` are those of matrices of shape `a`, without
/// the batch axes along which those repeat.
template <class T, class Exec>
Tensor<T, Exec> solve_columns(const char* call, const Shape& a, const RawTensor& factors,
                              const Tensor<const T, Exec>& b, FunctionRef<Matrices<T>> solve) {
  const Shape given = solution_shape(call, a, b.shape());
  if (given.size() == 0) return empty<T, Exec>(given);
  const Shape shape = b.rank() == 1 ? concatenate(given, 1) : given;
  const Index n = a[-1];
  const Index count = batch_shape(factors.shape).size();
  const Index columns = shape.size() / count / n;
  require_lapack_size(call, n, std::max(n, columns));

  const std::vector<int> order = solution_order(factors, shape.rank());
  const auto x =
      broadcast_to(b.rank() == 1 ? expand_dims(b, 1) : b, shape).transpose(Axes(order)).copy();
  solve(matrices_of(swapaxes(x.reshape({count, columns, n}), 1, 2)));
  return x.transpose(inverse_permutation(order)).copy().reshape(given);
}

/// A column-major copy of the distinct matrices of `a`.
template <class T, class Exec>
Tensor<T, Exec> distinct_matrices(const char* call, const Tensor<const T, Exec>& a) {
  const Index n = square_extent(call, a.shape());
  require_lapack_size(call, n, n);
  return column_major_copy(call, Tensor<const T, Exec>(without_broadcast_batches(raw_of(a))));
}

}  // namespace tenspace::detail
