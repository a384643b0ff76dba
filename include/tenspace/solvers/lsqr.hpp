#pragma once

#include <tenspace/solvers/linear_system.hpp>

namespace tenspace {

/// Options of `lsqr`.
struct LsqrOptions {
  Index max_iterations = 1000;

  /// Stops at ‖A*(b - A x) - damping² x‖ ≤ tolerance ‖A* b‖.
  double tolerance = 0;

  double damping = 0;  ///< of x itself, whatever the initial guess

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_lsqr(const LinearSystem& system, const LsqrOptions& options,
                           const ErasedCallback& callback);

}  // namespace detail

/// Minimises ‖A x - b‖² + damping² ‖x‖² by Paige and Saunders's LSQR, for any A with an adjoint.
template <detail::Unknown X, detail::LinearMap A, Expression B, class Callback = detail::NoCallback>
SolverReport lsqr(const X& x, const A& op, const B& b, const LsqrOptions& options = {},
                  Callback&& callback = {}) {
  return detail::solve_by_lsqr(detail::linear_system("lsqr", x, op, b), options,
                               detail::callback_on<X>(callback));
}

}  // namespace tenspace
