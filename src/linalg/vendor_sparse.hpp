#pragma once

// The sparse-dense product (SpMV, SpMM) that each folder under backends/ implements.

#include <tenspace/linalg/matmul.hpp>

namespace tenspace::detail {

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
  Index rows;  ///< of `w` as it is stored
  Index columns;
  Index nnz;
  const std::int32_t* row_starts;
  const std::int32_t* column_indices;
  const T* values;
  Op op;
  alignas(sizeof(T)) T alpha;
  alignas(sizeof(T)) T beta;
  DenseBlock<const T> x;
  DenseBlock<T> y;
};

/// Runs on the current queue.
template <class T, class Exec>
struct VendorSparse {
  static void multiply(const SparseProduct<T>& product);
};

}  // namespace tenspace::detail
