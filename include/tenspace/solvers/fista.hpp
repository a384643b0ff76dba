#pragma once

#include <optional>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace {

/// Options of `fista`.
struct FistaOptions {
  Index max_iterations = 1000;

  /// Stops once the estimated relative suboptimality of the objective and the relative change of
  /// the iterate are both below this.
  double tolerance = 0;

  /// The iterations between convergence checks, each of which synchronises with the device. By
  /// default checks become rarer as the run goes on.
  std::optional<Index> check_every = {};

  /// The step size: at most 1 / L for the Lipschitz constant L of the smooth part's gradient, or
  /// below 2 / L without momentum. By default it is 1 / L, or 0.9 / L for an estimate of L. If L is
  /// unknown, it is found by backtracking.
  std::optional<double> step = {};

  bool momentum = true;   ///< false gives the plain proximal gradient method (ISTA)
  double relaxation = 1;  ///< the fraction of each step taken, up to 1; needs `momentum = false`
  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_fista(const ErasedElement& x, const FunctionalHandle& f,
                            const FunctionalHandle& smooth, const FistaOptions& options,
                            const ErasedCallback& callback);

}  // namespace detail

/// Minimises f(x) + smooth(x) by FISTA, the accelerated proximal gradient method of Beck and
/// Teboulle, with the adaptive restart of O'Donoghue and Candès. f needs a proximal operator, and
/// `smooth` a gradient.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport fista(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                   const Functional<T, Exec>& smooth, const FistaOptions& options = {},
                   Callback&& callback = {}) {
  return detail::solve_by_fista(detail::erased(x), handle_of(f), handle_of(smooth), options,
                                detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
