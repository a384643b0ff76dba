#pragma once

#include "linalg/vendor_sparse.hpp"

namespace tenspace::detail {

/// Throws ShapeError unless a matrix of this shape is square.
void require_square(const char* call, const Shape& matrix);

/// What the solves with triangles of a sparse matrix share. Explicitly instantiated.
template <class T, class Exec>
struct SparseTriangles {
  using Matrix = CsrMatrix<T, Exec>;
  using Values = Tensor<const T, Exec>;

  /// Throws LinAlgError for the first pivot that is not finite, or is 0 to within the rounding of
  /// the diagonal entry that it came from.
  static void require_pivots(const char* call, const Values& pivots, const Values& diagonal);
  static void require_pivots(const char* call, const Values& diagonal) {
    require_pivots(call, diagonal, diagonal);
  }

  /// A copy that stores all of its `diagonal`.
  static Matrix with_whole_diagonal(const char* call, const Matrix& matrix, const Values& diagonal);

  /// The matrix itself if it is real.
  static Matrix conjugated(const Matrix& matrix);
};

}  // namespace tenspace::detail
