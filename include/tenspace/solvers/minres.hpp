#pragma once

#include <tenspace/solvers/linear_system.hpp>

namespace tenspace {

/// Options of `minres`.
struct MinresOptions {
  Index max_iterations = 1000;

  /// Stops at ‖b - A x‖ ≤ tolerance ‖b‖.
  double tolerance = 0;

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_minres(const LinearSystem& system, const MinresOptions& options,
                             const ErasedCallback& callback);

}  // namespace detail

/// Solves A x = b by the minimal residual method, MINRES, for an A that is self-adjoint in the
/// space's inner product, and may be indefinite.
template <detail::Unknown X, detail::LinearMap A, Expression B, class Callback = detail::NoCallback>
SolverReport minres(const X& x, const A& op, const B& b, const MinresOptions& options = {},
                    Callback&& callback = {}) {
  return detail::solve_by_minres(detail::linear_system("minres", x, op, b), options,
                                 detail::callback_on<X>(callback));
}

/// `minres` with a self-adjoint preconditioner, which must be positive definite even if A is not.
template <detail::Unknown X, detail::LinearMap A, Expression B, detail::LinearMap M,
          class Callback = detail::NoCallback>
SolverReport minres(const X& x, const A& op, const B& b, const M& preconditioner,
                    const MinresOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_minres(detail::linear_system("minres", x, op, b, preconditioner), options,
                                 detail::callback_on<X>(callback));
}

}  // namespace tenspace
