#pragma once

// Operators that approximate A⁻¹. Each takes a snapshot of A, blocks while it is made, and throws
// LinAlgError for a zero pivot. That of a matrix acts on plain vectors.

#include <tenspace/operators/matrix.hpp>
#include <tenspace/pde/assembly.hpp>

namespace tenspace {
namespace detail {

/// Explicitly instantiated. A null `space` stands for plain vectors.
template <class T, class Exec>
struct Preconditioners {
  using Matrix = CsrMatrix<T, Exec>;

  static OperatorHandle jacobi(const Shape& matrix, const Tensor<const T, Exec>& diagonal);
  static OperatorHandle jacobi(const OperatorHandle& op);
  static OperatorHandle ilu0(const Matrix& matrix, const ErasedSpace::Handle& space);
  static OperatorHandle gauss_seidel(const Matrix& matrix, const ErasedSpace::Handle& space);
};

}  // namespace detail

/// The Jacobi preconditioner: division by the matrix's diagonal.
template <class T, class Exec>
Operator<T, Exec> jacobi(const CsrMatrix<T, Exec>& matrix) {
  return Operator<T, Exec>(
      detail::Preconditioners<T, Exec>::jacobi(matrix.shape(), matrix.diagonal()));
}

/// The Jacobi preconditioner of a dense matrix.
template <Expression X>
auto jacobi(const X& matrix) {
  using T = detail::algebra_t<X>;
  using Exec = detail::backend_t<X>;
  detail::require_rank("jacobi", 2, matrix.shape());
  return Operator<T, Exec>(detail::Preconditioners<T, Exec>::jacobi(
      matrix.shape(), detail::operand_as<T, Exec>("jacobi", diagonal(matrix))));
}

/// The Jacobi preconditioner of a local operator. It forms no matrix, and takes partitioned spaces.
template <class T, class Exec>
Operator<T, Exec> jacobi(const Operator<T, Exec>& op) {
  return Operator<T, Exec>(detail::Preconditioners<T, Exec>::jacobi(handle_of(op)));
}

/// (L U)⁻¹, for the incomplete LU factorisation without fill, ILU(0), in the rows' own order.
template <class T, class Exec>
Operator<T, Exec> ilu0(const CsrMatrix<T, Exec>& matrix) {
  return Operator<T, Exec>(detail::Preconditioners<T, Exec>::ilu0(matrix, nullptr));
}

/// `ilu0` of the matrix of a local operator, in that operator's space.
template <class T, class Exec>
Operator<T, Exec> ilu0(const Operator<T, Exec>& op) {
  return Operator<T, Exec>(detail::Preconditioners<T, Exec>::ilu0(
      detail::Assembly<T, Exec>::matrix_of("ilu0", handle_of(op)), handle_of(op)->domain));
}

/// A forward and a backward Gauss-Seidel sweep from 0: (D + U)⁻¹ D (D + L)⁻¹ for A = L + D + U.
template <class T, class Exec>
Operator<T, Exec> symmetric_gauss_seidel(const CsrMatrix<T, Exec>& matrix) {
  return Operator<T, Exec>(detail::Preconditioners<T, Exec>::gauss_seidel(matrix, nullptr));
}

/// `symmetric_gauss_seidel` of the matrix of a local operator, in that operator's space.
template <class T, class Exec>
Operator<T, Exec> symmetric_gauss_seidel(const Operator<T, Exec>& op) {
  return Operator<T, Exec>(detail::Preconditioners<T, Exec>::gauss_seidel(
      detail::Assembly<T, Exec>::matrix_of("symmetric_gauss_seidel", handle_of(op)),
      handle_of(op)->domain));
}

}  // namespace tenspace
