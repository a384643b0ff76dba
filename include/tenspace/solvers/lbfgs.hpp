#pragma once

#include <optional>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace {

/// For `lbfgs`.
struct LbfgsOptions {
  Index max_iterations = 1000;
  double tolerance = 0;  ///< as for `pdhg`

  /// How many pairs of a step and its change in gradient are kept. They are allocated at the start.
  Index memory = 10;

  /// A fixed length for every step. Without one, a line search meets the Wolfe conditions.
  std::optional<double> step = {};

  SolverState* state = nullptr;
};

namespace detail {

/// `first_inverse` may be null.
SolverReport solve_by_lbfgs(const ErasedElement& x, const FunctionalHandle& f,
                            const OperatorHandle& first_inverse, const LbfgsOptions& options,
                            const ErasedCallback& callback);

}  // namespace detail

/// Minimises a smooth f by limited-memory BFGS. `first_inverse` is the guess at the inverse Hessian
/// that the pairs correct, and is not rescaled.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport lbfgs(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                   const Operator<T, Exec>& first_inverse, const LbfgsOptions& options = {},
                   Callback&& callback = {}) {
  return detail::solve_by_lbfgs(detail::erased(x), handle_of(f), handle_of(first_inverse), options,
                                detail::erased_callback<T, Exec>(callback));
}

/// Minimises a smooth f by limited-memory BFGS, from a multiple of the identity as the inverse
/// Hessian, which the newest pair scales.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport lbfgs(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                   const LbfgsOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_lbfgs(detail::erased(x), handle_of(f), nullptr, options,
                                detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
