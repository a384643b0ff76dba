#pragma once

// The entries of a local operator's matrix: one made of differences, stencils, multiplications and
// their sums, products, blocks and adjoints. An affine operator gives those of its linear part.

#include <tenspace/linalg/sparse.hpp>
#include <tenspace/operators/operator.hpp>

namespace tenspace {
namespace detail {

/// Explicitly instantiated.
template <class T, class Exec>
struct Assembly {
  static CsrMatrix<T, Exec> matrix_of(const char* call, const OperatorHandle& op);

  /// This rank's slab.
  static Tensor<T, Exec> diagonal_of(const char* call, const OperatorHandle& op);
};

}  // namespace detail

/// The sparse matrix of a local operator, on the row-major entries of its spaces, without their
/// weights. Blocks. Throws ValueError for an operator that is not local or has no such matrix.
template <class T, class Exec>
CsrMatrix<T, Exec> csr_from_operator(const Operator<T, Exec>& op) {
  return detail::Assembly<T, Exec>::matrix_of("csr_from_operator", handle_of(op));
}

}  // namespace tenspace
