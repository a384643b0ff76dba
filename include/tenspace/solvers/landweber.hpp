#pragma once

#include <optional>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace {

/// Options of `landweber`.
struct LandweberOptions {
  Index max_iterations = 1000;

  /// Stops once the estimated relative suboptimality of the objective and the relative change of
  /// the iterate are both below this.
  double tolerance = 0;

  /// The iterations between convergence checks, each of which synchronises with the device. By
  /// default checks become rarer as the run goes on.
  std::optional<Index> check_every = {};

  std::optional<double> step = {};  ///< below 2 / ‖A‖²; by default 1 / ‖A‖²
  SolverState* state = nullptr;     ///< to resume from and to save to, if not null
};

namespace detail {

/// The `constraint` may be null.
SolverReport solve_by_landweber(const ErasedElement& x, const OperatorHandle& op,
                                const ErasedElement& b, const FunctionalHandle& constraint,
                                const LandweberOptions& options, const ErasedCallback& callback);

}  // namespace detail

/// Minimises ‖A(x) - b‖² / 2 by Landweber iteration: gradient descent with a fixed step size.
template <class T, class Exec, class RangeT, class Callback = detail::NoCallback>
SolverReport landweber(const Element<T, Exec>& x, const Operator<T, Exec, RangeT>& op,
                       const std::type_identity_t<Element<RangeT, Exec>>& b,
                       const LandweberOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_landweber(detail::erased(x), handle_of(op), detail::erased(b), nullptr,
                                    options, detail::erased_callback<T, Exec>(callback));
}

/// Minimises ‖A(x) - b‖² / 2 within a set, such as `nonnegativity(X)`, by projected Landweber
/// iteration: each gradient step is followed by the projection.
template <class T, class Exec, class RangeT, Objective Constraint,
          class Callback = detail::NoCallback>
SolverReport landweber(const Element<T, Exec>& x, const Operator<T, Exec, RangeT>& op,
                       const std::type_identity_t<Element<RangeT, Exec>>& b,
                       const Constraint& constraint, const LandweberOptions& options = {},
                       Callback&& callback = {}) {
  const Functional<T, Exec>& set = constraint;
  return detail::solve_by_landweber(detail::erased(x), handle_of(op), detail::erased(b),
                                    handle_of(set), options,
                                    detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
