#pragma once

// Sums, multiples and products of sparse matrices, and sparse triangular systems. Results are new
// matrices of the operands' promoted type. An entry that cancels stays stored, as 0.

#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/linalg/factored.hpp>
#include <tenspace/linalg/matmul.hpp>

namespace tenspace {
namespace detail {

/// Explicitly instantiated.
template <class T, class Exec>
struct SparseAlgebra {
  using Matrix = CsrMatrix<T, Exec>;

  /// a + beta b.
  static Matrix add(const char* call, const Matrix& a, const T& beta, const Matrix& b);
  static Matrix multiply(const char* call, const Matrix& a, const Matrix& b);
  static Tensor<T, Exec> solve_triangular(const Matrix& a, const Tensor<const T, Exec>& b,
                                          const TriangularOptions& options);
};

template <class A, class B, class Exec>
auto sparse_sum(const char* call, const CsrMatrix<A, Exec>& a, int sign,
                const CsrMatrix<B, Exec>& b) {
  using T = promote_t<A, B>;
  return SparseAlgebra<T, Exec>::add(call, operand_as<T, Exec>(call, a), T(sign),
                                     operand_as<T, Exec>(call, b));
}

}  // namespace detail

/// The sum, whose pattern is the union of theirs. Blocks, unless they share one pattern.
template <class A, class B, class Exec>
auto operator+(const CsrMatrix<A, Exec>& a, const CsrMatrix<B, Exec>& b) {
  return detail::sparse_sum("A + B", a, 1, b);
}

/// The difference, whose pattern is the union of theirs. Blocks, unless they share one pattern.
template <class A, class B, class Exec>
auto operator-(const CsrMatrix<A, Exec>& a, const CsrMatrix<B, Exec>& b) {
  return detail::sparse_sum("A - B", a, -1, b);
}

/// The negative, which shares the pattern.
template <class T, class Exec>
auto operator-(const CsrMatrix<T, Exec>& a) {
  return a.with_values(-a.values());
}

/// A multiple, which shares the pattern.
template <Scalar Factor, class T, class Exec>
auto operator*(const Factor& factor, const CsrMatrix<T, Exec>& a) {
  return a.with_values(factor * a.values());
}

/// A multiple, which shares the pattern.
template <class T, class Exec, Scalar Factor>
auto operator*(const CsrMatrix<T, Exec>& a, const Factor& factor) {
  return factor * a;
}

/// The quotient by a number, which shares the pattern.
template <class T, class Exec, Scalar Divisor>
auto operator/(const CsrMatrix<T, Exec>& a, const Divisor& divisor) {
  return a.with_values(a.values() / divisor);
}

/// The product of two sparse matrices, which is sparse. Blocks.
template <class A, class B, class Exec>
auto matmul(const CsrMatrix<A, Exec>& a, const CsrMatrix<B, Exec>& b) {
  using T = promote_t<A, B>;
  const char* const call = "matmul";
  return detail::SparseAlgebra<T, Exec>::multiply(call, detail::operand_as<T, Exec>(call, a),
                                                  detail::operand_as<T, Exec>(call, b));
}

/// Solves `a x = b` by substitution, for the upper triangle of the sparse `a` or as the options
/// say. `b` is a vector, or a matrix of columns. Blocks, and throws LinAlgError for a zero pivot.
template <class A, class Exec, Expression B>
auto solve_triangular(const CsrMatrix<A, Exec>& a, const B& b,
                      const TriangularOptions& options = {}) {
  using T = detail::algebra_t<Tensor<A, Exec>, B>;
  const char* const call = "solve_triangular";
  return detail::SparseAlgebra<T, Exec>::solve_triangular(
      detail::operand_as<T, Exec>(call, a), detail::operand_as<T, Exec>(call, b), options);
}

}  // namespace tenspace
