#pragma once

#include <optional>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace {

/// Options of `lbfgs`.
struct LbfgsOptions {
  Index max_iterations = 1000;

  /// Stops once the estimated relative suboptimality of the objective and the relative change of
  /// the iterate are both below this.
  double tolerance = 0;

  /// The number of curvature pairs (s, y) that are kept. They are allocated at the start.
  Index memory = 10;

  /// A fixed step length. Without one, a line search looks for the strong Wolfe conditions.
  std::optional<double> step = {};

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

/// `first_inverse` may be null.
SolverReport solve_by_lbfgs(const ErasedElement& x, const FunctionalHandle& f,
                            const OperatorHandle& first_inverse, const LbfgsOptions& options,
                            const ErasedCallback& callback);

}  // namespace detail

/// Minimises a smooth f by limited-memory BFGS (L-BFGS). `first_inverse` is the initial inverse
/// Hessian approximation H₀, and is not rescaled.
template <class T, class Exec, std::derived_from<Operator<T, Exec>> Inverse,
          class Callback = detail::NoCallback>
SolverReport lbfgs(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                   const Inverse& first_inverse, const LbfgsOptions& options = {},
                   Callback&& callback = {}) {
  return detail::solve_by_lbfgs(detail::erased(x), handle_of(f), handle_of(first_inverse), options,
                                detail::erased_callback<T, Exec>(callback));
}

/// Minimises a smooth f by limited-memory BFGS (L-BFGS). The initial inverse Hessian approximation
/// is γ I, with γ = ⟨s, y⟩ / ⟨y, y⟩ from the newest curvature pair, or I if the step is fixed.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport lbfgs(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                   const LbfgsOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_lbfgs(detail::erased(x), handle_of(f), nullptr, options,
                                detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
