#pragma once

// Square systems by LU with partial pivoting. Leading axes are batches, which broadcast. Both calls
// wait, and throw LinAlgError for a singular matrix.

#include <tenspace/array/detail/operands.hpp>

namespace tenspace {

/// Options of `solve`, `inv` and `cholesky`.
struct SolveOptions {
  /// Whether only a pivot of exactly 0 is an error, as inverse iteration needs. Otherwise a matrix
  /// that is singular to working precision is too.
  bool allow_near_singular = false;
};

namespace detail {

template <class T, class Exec>
struct LinearSystems {
  using Input = Tensor<const T, Exec>;

  static Tensor<T, Exec> solve(const Input& a, const Input& b, const SolveOptions& options);
  static Tensor<T, Exec> inv(const Input& a, const SolveOptions& options);
};

}  // namespace detail

/// Solves `a x = b` by LU with partial pivoting. Blocks, and throws LinAlgError if `a` is singular.
/// As in NumPy, `b` is a vector only if it has rank 1. A matrix that the batch shares is factored
/// once.
template <Expression A, Expression B>
auto solve(const A& a, const B& b, const SolveOptions& options = {}) {
  using T = detail::algebra_t<A, B>;
  using Exec = detail::backend_t<A, B>;
  return detail::LinearSystems<T, Exec>::solve(detail::operand_as<T, Exec>("solve", a),
                                               detail::operand_as<T, Exec>("solve", b), options);
}

/// The inverse of each matrix in the last two axes. Blocks, and throws LinAlgError for a singular
/// one.
template <Expression A>
auto inv(const A& a, const SolveOptions& options = {}) {
  using T = detail::algebra_t<A>;
  using Exec = detail::backend_t<A>;
  return detail::LinearSystems<T, Exec>::inv(detail::operand_as<T, Exec>("inv", a), options);
}

}  // namespace tenspace
