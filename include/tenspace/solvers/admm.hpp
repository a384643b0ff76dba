#pragma once

#include <optional>

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>
#include <tenspace/solvers/term.hpp>

namespace tenspace {

/// Options of `linearized_admm`.
struct AdmmOptions {
  Index max_iterations = 1000;

  /// Stops once the estimated relative suboptimality of the objective and the relative change of
  /// the iterate are both below this.
  double tolerance = 0;

  /// The iterations between convergence checks, each of which synchronises with the device. By
  /// default checks become rarer as the run goes on.
  std::optional<Index> check_every = {};

  /// The step sizes τ of f and σ of g, which must satisfy τ‖L‖² < σ. An omitted step is chosen so
  /// that τ‖L‖² = 0.9 σ. If both are omitted, the solver chooses a σ for each term and balances the
  /// steps adaptively.
  std::optional<double> tau = {};
  TermSteps sigma = {};

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_admm(const ErasedElement& x, const FunctionalHandle& f,
                           const std::vector<ErasedTerm>& terms, const AdmmOptions& options,
                           const ErasedCallback& callback);

}  // namespace detail

/// Minimises f(x) + g(L x) by the linearized alternating direction method of multipliers (ADMM). L
/// must be linear.
template <class T, class Exec, class RangeT, class Callback = detail::NoCallback>
SolverReport linearized_admm(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                             const Functional<RangeT, Exec>& g, const Operator<T, Exec, RangeT>& op,
                             const AdmmOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_admm(detail::erased(x), handle_of(f), {{handle_of(g), handle_of(op)}},
                               options, detail::erased_callback<T, Exec>(callback));
}

/// Minimises f(x) + Σ g_i(L_i x) by linearized ADMM: `linearized_admm(x, f, {{g1, L1}, {g2, L2}})`.
template <class T, class Exec, class RangeT = T, class Callback = detail::NoCallback>
SolverReport linearized_admm(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                             const std::vector<Term<T, Exec, RangeT>>& terms,
                             const AdmmOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_admm(detail::erased(x), handle_of(f), detail::erased_terms(terms),
                               options, detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
