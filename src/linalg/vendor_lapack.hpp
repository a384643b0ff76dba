#pragma once

// The LAPACK interface that each folder under backends/ implements.

#include <tenspace/linalg/factored.hpp>

#include "linalg/vendor_blas.hpp"

namespace tenspace::detail {

/// A batch of packed column-major matrices: the leading dimension is `rows`.
template <class T>
struct Matrices {
  T* data = nullptr;
  int rows = 1;
  int columns = 1;
  Index count = 0;

  Index step() const { return Index{rows} * columns; }
  T* operator[](Index item) const { return data == nullptr ? nullptr : data + item * step(); }
};

/// All calls work in place, on the current queue. No extent is 0. `status` gets LAPACK's `info` for
/// each matrix, and vectors are matrices of one column.
template <class T, class Exec>
struct VendorLapack {
  using Real = real_t<T>;

  /// getrf. Runs to the end even if a pivot is 0.
  static void factor_lu(Matrices<T> a, Matrices<int> pivots);
  static void solve_lu(Matrices<T> lu, Matrices<int> pivots, Matrices<T> b);

  /// trsm, from the left.
  static void solve_triangular(Matrices<T> a, const TriangularOptions& options, Matrices<T> b);

  /// potrf, on the lower triangle. The upper one may be overwritten.
  static void cholesky(Matrices<T> a, int* status);

  static void factor_qr(Matrices<T> a, Matrices<T> scales);

  /// orgqr or ungqr, from the Householder reflectors that `factor_qr` left in the first columns.
  static void form_q(Matrices<T> q, Matrices<T> scales);

  /// `a` has at least as many rows as columns. Without `u.data`, computes only the singular values.
  static void svd(Matrices<T> a, Matrices<T> u, Matrices<Real> s, Matrices<T> vh, int* status);

  /// The Hermitian eigendecomposition, from the lower triangle.
  static void eigh(Matrices<T> a, Matrices<Real> values, bool with_vectors, int* status);
};

/// LAPACK's letter for which vectors `svd` is to find.
template <class T>
char svd_job(const Matrices<T>& u) {
  if (u.data == nullptr) return 'N';
  return u.columns == u.rows ? 'A' : 'S';
}

}  // namespace tenspace::detail
