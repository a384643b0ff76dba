#pragma once

#include <tenspace/solvers/linear_system.hpp>

namespace tenspace {

/// Options of `gmres`.
struct GmresOptions {
  Index max_iterations = 1000;

  /// Stops at ‖b - A x‖ ≤ tolerance ‖b‖.
  double tolerance = 0;

  /// The iterations between restarts, and so the number of vectors that are kept; at most 1000.
  Index restart = 20;

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_gmres(const LinearSystem& system, const GmresOptions& options,
                            const ErasedCallback& callback);

}  // namespace detail

/// Solves A x = b by the restarted generalized minimal residual method, GMRES(m), for any square A.
/// It needs no adjoint. Each iteration applies A once.
template <detail::Unknown X, detail::LinearMap A, Expression B, class Callback = detail::NoCallback>
SolverReport gmres(const X& x, const A& op, const B& b, const GmresOptions& options = {},
                   Callback&& callback = {}) {
  return detail::solve_by_gmres(detail::linear_system("gmres", x, op, b), options,
                                detail::callback_on<X>(callback));
}

/// `gmres` with a preconditioner, which approximates A⁻¹. It acts on the left, as SciPy's does.
/// The tolerance still holds for the true residual.
template <detail::Unknown X, detail::LinearMap A, Expression B, detail::LinearMap M,
          class Callback = detail::NoCallback>
SolverReport gmres(const X& x, const A& op, const B& b, const M& preconditioner,
                   const GmresOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_gmres(detail::linear_system("gmres", x, op, b, preconditioner), options,
                                detail::callback_on<X>(callback));
}

}  // namespace tenspace
