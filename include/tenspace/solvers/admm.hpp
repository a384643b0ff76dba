#pragma once

#include <optional>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace {

/// For `linearized_admm`.
struct AdmmOptions {
  Index max_iterations = 1000;

  /// For the length of (Δx / τ, Δz / σ, (L x - z) / σ), relative to that of the first iteration.
  double tolerance = 0;
  Index check_every = 10;

  /// The steps of f and g, which need τ ‖L‖² < σ. Any that is left out makes it 0.9 σ; both, σ = 1.
  std::optional<double> tau = {};
  std::optional<double> sigma = {};

  SolverState* state = nullptr;
};

namespace detail {

SolverReport solve_by_admm(const ErasedElement& x, const FunctionalHandle& f,
                           const FunctionalHandle& g, const OperatorHandle& op,
                           const AdmmOptions& options, const ErasedCallback& callback);

}  // namespace detail

/// Minimises f(x) + g(L x) by the linearized alternating direction method of multipliers. Both
/// functionals need a proximal, and L must be linear.
template <class T, class Exec, class RangeT, class Callback = detail::NoCallback>
SolverReport linearized_admm(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                             const Functional<RangeT, Exec>& g, const Operator<T, Exec, RangeT>& op,
                             const AdmmOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_admm(detail::erased(x), handle_of(f), handle_of(g), handle_of(op),
                               options, detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
