#pragma once

// Conjugate gradients, for a linear system (CG) and for least squares (CGLS).

#include <tenspace/solvers/linear_system.hpp>

namespace tenspace {

/// Options of `cg` and `cgn`.
struct CgOptions {
  Index max_iterations = 1000;

  /// Stops at ‖b - A x‖ ≤ tolerance ‖b‖, or for `cgn` at ‖A*(b - A x)‖ ≤ tolerance ‖A* b‖.
  double tolerance = 0;

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_cg(const LinearSystem& system, const CgOptions& options,
                         const ErasedCallback& callback);
SolverReport solve_by_cgn(const LinearSystem& system, const CgOptions& options,
                          const ErasedCallback& callback);

}  // namespace detail

/// Solves A x = b by conjugate gradients (CG), for an A that is positive and self-adjoint in the
/// space's inner product.
template <detail::Unknown X, detail::LinearMap A, Expression B, class Callback = detail::NoCallback>
SolverReport cg(const X& x, const A& op, const B& b, const CgOptions& options = {},
                Callback&& callback = {}) {
  return detail::solve_by_cg(detail::linear_system("cg", x, op, b), options,
                             detail::callback_on<X>(callback));
}

/// `cg` with a positive, self-adjoint preconditioner, which approximates A⁻¹.
template <detail::Unknown X, detail::LinearMap A, Expression B, detail::LinearMap M,
          class Callback = detail::NoCallback>
SolverReport cg(const X& x, const A& op, const B& b, const M& preconditioner,
                const CgOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_cg(detail::linear_system("cg", x, op, b, preconditioner), options,
                             detail::callback_on<X>(callback));
}

/// Minimises ‖A x - b‖ by conjugate gradients on the normal equations (CGLS, or CGNR).
template <detail::Unknown X, detail::LinearMap A, Expression B, class Callback = detail::NoCallback>
SolverReport cgn(const X& x, const A& op, const B& b, const CgOptions& options = {},
                 Callback&& callback = {}) {
  return detail::solve_by_cgn(detail::linear_system("cgn", x, op, b), options,
                              detail::callback_on<X>(callback));
}

}  // namespace tenspace
