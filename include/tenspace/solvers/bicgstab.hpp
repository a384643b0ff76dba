#pragma once

#include <tenspace/solvers/linear_system.hpp>

namespace tenspace {

/// Options of `bicgstab`.
struct BicgstabOptions {
  Index max_iterations = 1000;

  /// Stops at ‖b - A x‖ ≤ tolerance ‖b‖.
  double tolerance = 0;

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_bicgstab(const LinearSystem& system, const BicgstabOptions& options,
                               const ErasedCallback& callback);

}  // namespace detail

/// Solves A x = b by the biconjugate gradient stabilized method, BiCGStab, for any square A. It
/// needs no adjoint. Each iteration applies A twice.
template <detail::Unknown X, detail::LinearMap A, Expression B, class Callback = detail::NoCallback>
SolverReport bicgstab(const X& x, const A& op, const B& b, const BicgstabOptions& options = {},
                      Callback&& callback = {}) {
  return detail::solve_by_bicgstab(detail::linear_system("bicgstab", x, op, b), options,
                                   detail::callback_on<X>(callback));
}

/// `bicgstab` with a preconditioner, which approximates A⁻¹ and acts on the right.
template <detail::Unknown X, detail::LinearMap A, Expression B, detail::LinearMap M,
          class Callback = detail::NoCallback>
SolverReport bicgstab(const X& x, const A& op, const B& b, const M& preconditioner,
                      const BicgstabOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_bicgstab(detail::linear_system("bicgstab", x, op, b, preconditioner),
                                   options, detail::callback_on<X>(callback));
}

}  // namespace tenspace
