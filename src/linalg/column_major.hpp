#pragma once

// The column-major working copies that LAPACK takes.

#include <tenspace/array/views.hpp>

#include "core/message.hpp"
#include "linalg/matrix_stack.hpp"
#include "linalg/vendor_lapack.hpp"

namespace tenspace::detail {

/// Throws ShapeError if LAPACK's 32-bit arithmetic could not cope with such a matrix.
inline void require_lapack_size(const char* call, Index rows, Index columns,
                                Index most_entries = blas_limit) {
  if (rows > most_entries / std::max<Index>(columns, 1)) {
    throw ShapeError(message(call, ": needs a matrix of ", rows, " by ", columns,
                             ", but LAPACK takes at most ", most_entries, " entries"));
  }
}

/// Names one matrix of an array of `shape` in a message.
inline std::string matrix_name(const Shape& shape, Index item) {
  if (shape.rank() == 2) return "the matrix";
  std::vector<Index> place(shape.rank() - 2);
  for (int axis = shape.rank() - 3; axis >= 0; item /= shape[axis--]) {
    place[axis] = item % shape[axis];
  }
  return message("matrix (", joined(place), ") of shape ", shape);
}

/// A batch of uninitialised column-major matrices.
template <class T, class Exec>
Tensor<T, Exec> column_major(const Shape& batch, Index rows, Index columns) {
  return swapaxes(empty<T, Exec>(concatenate(batch, {columns, rows})), -2, -1);
}

template <Expression X>
auto column_major_copy(const char* call, const X& x) {
  const Shape& shape = x.shape();
  const auto copy =
      column_major<value_t<X>, backend_t<X>>(batch_shape(shape), shape[-2], shape[-1]);
  store(call, x, copy);
  return copy;
}

/// The LAPACK descriptor of a result of `column_major`, for work on the current queue.
template <class T, class Exec>
Matrices<T> matrices_of(const Tensor<T, Exec>& x) {
  return {x.data(), static_cast<int>(x.shape()[-2]), static_cast<int>(x.shape()[-1]),
          batch_shape(x.shape()).size()};
}

/// The LAPACK descriptor of contiguous vectors, as matrices of one column.
template <class T, class Exec>
Matrices<T> vectors_of(const Tensor<T, Exec>& x) {
  return {x.data(), static_cast<int>(x.shape()[-1]), 1, batch_shape(x.shape(), 1).size()};
}

}  // namespace tenspace::detail
