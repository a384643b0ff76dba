#pragma once

// The sparse routines that each folder under backends/ implements.

#include <functional>

#include <tenspace/linalg/matmul.hpp>

namespace tenspace::detail {

/// A CsrMatrix for a kernel or a vendor.
template <class T>
struct CsrArrays {
  Index rows;
  Index nnz;
  const std::int32_t* row_starts;
  const std::int32_t* columns;
  T* values;

  /// The first stored entry of `row` that is not left of `column`, or else the row's end.
  TENSPACE_INLINE Index lower_bound(Index row, Index column) const {
    Index begin = row_starts[row];
    for (Index end = row_starts[row + 1]; begin < end;) {
      const Index middle = (begin + end) / 2;
      columns[middle] < column ? begin = middle + 1 : end = middle;
    }
    return begin;
  }
};

/// Orders the current queue after other work on the matrix, for reading if `T` is const.
template <class T, class Exec>
CsrArrays<T> arrays_of(const CsrMatrix<std::remove_const_t<T>, Exec>& matrix) {
  return {matrix.shape()[0], matrix.nnz(), matrix.row_starts().data(),
          matrix.column_indices().data(), Tensor<T, Exec>(matrix.values()).data()};
}

/// A dense matrix that BLAS could take, as it is or transposed.
template <class T>
struct DenseBlock {
  T* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride;

  T& operator()(Index row, Index column) const {
    return data[row * row_stride + column * column_stride];
  }
};

/// `y = alpha op(w) x + beta y`. No extent is 0, `w` has entries, and a `beta` of 0 does not read
/// `y`.
template <class T>
struct SparseProduct {
  CsrArrays<const T> w;  ///< as it is stored
  Index columns;         ///< of that
  Op op;
  alignas(sizeof(T)) T alpha;
  alignas(sizeof(T)) T beta;
  DenseBlock<const T> x;
  DenseBlock<T> y;

  bool is_of_vectors() const { return y.columns == 1 && x.row_stride == 1 && y.row_stride == 1; }
};

/// Runs on the current queue.
template <class T, class Exec>
struct VendorSparse {
  static void multiply(const SparseProduct<T>& product);

  // These two take a square matrix that has entries, with all of its diagonal if that is read.

  /// Overwrites the values with the incomplete LU factors without fill, of which L has a unit
  /// diagonal. After a zero pivot they are arbitrary.
  static void factor_ilu0(const CsrMatrix<T, Exec>& matrix);

  /// Sets its second vector to the solution for the first. They are contiguous, and do not overlap.
  using Substitution = std::function<void(const T*, T*)>;

  /// Analyses one triangle, whose values must not change later.
  static Substitution plan_substitution(const CsrMatrix<T, Exec>& matrix, bool is_lower,
                                        bool has_unit_diagonal);
};

}  // namespace tenspace::detail
