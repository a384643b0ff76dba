#pragma once

// Square systems by LU with partial pivoting. Leading axes are batches, which broadcast. The calls
// that factor wait, and throw LinAlgError for a singular matrix.

#include <tenspace/array/detail/operands.hpp>

namespace tenspace {

/// Options of `solve`, `inv` and `cholesky`.
struct SolveOptions {
  /// Whether only a pivot of exactly 0 is an error, as inverse iteration needs. Otherwise a matrix
  /// that is singular to working precision is too.
  bool allow_near_singular = false;
};

namespace detail {

/// Column-major factors of matrices of `shape`, without the batch axes along which those repeat.
template <class T, class Exec>
struct Lu {
  Shape shape;
  Tensor<T, Exec> factors;
  Tensor<int, Exec> pivots;
};

template <class T, class Exec>
struct LinearSystems {
  using Input = Tensor<const T, Exec>;

  static Lu<T, Exec> factor(const char* call, const Input& a, const SolveOptions& options);
  static Tensor<T, Exec> solve(const char* call, const Lu<T, Exec>& a, const Input& b);
  static Tensor<T, Exec> solve(const Input& a, const Input& b, const SolveOptions& options);
  static Tensor<T, Exec> inv(const Input& a, const SolveOptions& options);
};

}  // namespace detail

/// What `lu_factor` gives `lu_solve`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class LuFactors {
 public:
  LuFactors() = default;
  explicit LuFactors(const detail::Lu<T, Exec>& lu) : lu_(lu) {}

 private:
  friend const detail::Lu<T, Exec>& lu_of(const LuFactors& factors) { return factors.lu_; }

  detail::Lu<T, Exec> lu_;
};

/// The LU factors of each matrix, with which `lu_solve` solves any number of systems.
template <Expression A>
auto lu_factor(const A& a, const SolveOptions& options = {}) {
  using Systems = detail::LinearSystems<detail::algebra_t<A>, detail::backend_t<A>>;
  return LuFactors(Systems::factor("lu_factor", detail::stored("lu_factor", a), options));
}

/// Solves `a x = b` with the factors of `a`, in their entry type. It does not wait.
template <class T, class Exec, Expression B>
Tensor<T, Exec> lu_solve(const LuFactors<T, Exec>& factors, const B& b) {
  return detail::LinearSystems<T, Exec>::solve("lu_solve", lu_of(factors),
                                               detail::operand_as<T, Exec>("lu_solve", b));
}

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
