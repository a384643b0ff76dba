#pragma once

#include <optional>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace {

/// For `fista`.
struct FistaOptions {
  Index max_iterations = 1000;
  double tolerance = 0;                   ///< as for `pdhg`
  std::optional<Index> check_every = {};  ///< likewise

  /// At most 1 / L for the Lipschitz constant L of the smooth part, or below 2 / L without
  /// momentum. By default it is 1 / L, or 0.9 / L for an estimate of L. Without an L it is found
  /// by backtracking.
  std::optional<double> step = {};

  bool momentum = true;
  double relaxation = 1;  ///< without momentum, the share of each step that is taken: up to 1
  SolverState* state = nullptr;
};

namespace detail {

SolverReport solve_by_fista(const ErasedElement& x, const FunctionalHandle& f,
                            const FunctionalHandle& smooth, const FistaOptions& options,
                            const ErasedCallback& callback);

}  // namespace detail

/// Minimises f(x) + smooth(x) by the accelerated proximal gradient method of Beck and Teboulle,
/// whose momentum restarts when it leads uphill. f needs a proximal, and `smooth` a gradient.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport fista(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                   const Functional<T, Exec>& smooth, const FistaOptions& options = {},
                   Callback&& callback = {}) {
  return detail::solve_by_fista(detail::erased(x), handle_of(f), handle_of(smooth), options,
                                detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
