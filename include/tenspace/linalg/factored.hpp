#pragma once

// Cholesky factors that solve many systems, triangular systems, and determinants, under SciPy's and
// NumPy's names. Leading axes are batches, which broadcast, and `b` is a vector only if it has
// rank 1.

#include <tenspace/linalg/factorizations.hpp>
#include <tenspace/linalg/matmul.hpp>

namespace tenspace {

/// What `cho_factor` gives `cho_solve`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class CholeskyFactor {
 public:
  CholeskyFactor() = default;
  explicit CholeskyFactor(const Tensor<const T, Exec>& lower) : lower_(lower) {}

 private:
  friend const Tensor<const T, Exec>& lower_of(const CholeskyFactor& factor) {
    return factor.lower_;
  }

  Tensor<const T, Exec> lower_;
};

/// Options of `solve_triangular`.
struct TriangularOptions {
  bool lower = false;          ///< which triangle is read
  bool unit_diagonal = false;  ///< whether the diagonal is taken for 1s, and not read
  Op op = Op::none;            ///< solves op(a) x = b
};

/// The result of `slogdet`: the determinant is `sign` times the exponential of `logabsdet`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct SlogdetResult {
  Tensor<T, Exec> sign;
  Tensor<real_t<T>, Exec> logabsdet;
};

namespace detail {

/// Explicitly instantiated.
template <class T, class Exec>
struct FactoredSystems {
  using Input = Tensor<const T, Exec>;

  static CholeskyFactor<T, Exec> cho_factor(const Input& a, const SolveOptions& options);
  static Tensor<T, Exec> cho_solve(const Input& lower, const Input& b);
  static Tensor<T, Exec> solve_triangular(const Input& a, const Input& b,
                                          const TriangularOptions& options);
  static std::pair<Tensor<T, Exec>, SlogdetResult<T, Exec>> determinants(const char* call,
                                                                         const Input& a);
};

template <Expression A>
auto determinants_of(const char* call, const A& a) {
  using T = floating_t<value_t<A>>;
  return FactoredSystems<T, backend_t<A>>::determinants(call, operand_as<T, backend_t<A>>(call, a));
}

}  // namespace detail

/// The Cholesky factor of each matrix, for `cho_solve`. It reads and throws as `cholesky` does.
template <Expression A>
auto cho_factor(const A& a, const SolveOptions& options = {}) {
  return detail::FactoredSystems<detail::algebra_t<A>, detail::backend_t<A>>::cho_factor(
      detail::stored("cho_factor", a), options);
}

/// Solves `a x = b` with the factor of `a`, in its entry type. It does not wait.
template <class T, class Exec, Expression B>
Tensor<T, Exec> cho_solve(const CholeskyFactor<T, Exec>& factor, const B& b) {
  return detail::FactoredSystems<T, Exec>::cho_solve(lower_of(factor),
                                                     detail::operand_as<T, Exec>("cho_solve", b));
}

/// Solves `a x = b` by substitution, for the upper triangle of `a` or as the options say. Blocks,
/// and throws LinAlgError for a 0 on the diagonal.
template <Expression A, Expression B>
auto solve_triangular(const A& a, const B& b, const TriangularOptions& options = {}) {
  using T = detail::algebra_t<A, B>;
  using Exec = detail::backend_t<A, B>;
  const char* const call = "solve_triangular";
  return detail::FactoredSystems<T, Exec>::solve_triangular(
      detail::operand_as<T, Exec>(call, a), detail::operand_as<T, Exec>(call, b), options);
}

/// The determinant of each matrix in the last two axes, by LU. Integers give doubles.
template <Expression A>
auto det(const A& a) {
  return detail::determinants_of("det", a).first;
}

/// The sign and the logarithm of the size of each determinant, which cannot overflow. A singular
/// matrix gives 0 and -∞.
template <Expression A>
auto slogdet(const A& a) {
  return detail::determinants_of("slogdet", a).second;
}

}  // namespace tenspace
