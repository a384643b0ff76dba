#pragma once

#include <optional>
#include <vector>

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>
#include <tenspace/solvers/term.hpp>

namespace tenspace {

/// Options of `pdhg`.
struct PdhgOptions {
  Index max_iterations = 1000;

  /// Stops once the relative suboptimality of the objective (the relative duality gap, or an
  /// estimate of it) and the relative change of the iterate are both below this.
  double tolerance = 0;

  /// The iterations between convergence checks, each of which synchronises with the device. By
  /// default checks become rarer as the run goes on.
  std::optional<Index> check_every = {};

  /// The primal and dual step sizes, which must satisfy τσ‖L‖² < 1. An omitted step is chosen so
  /// that τσ‖L‖² = 0.9. If both are omitted, the solver chooses a σ for each term and balances the
  /// steps adaptively.
  std::optional<double> tau = {};
  TermSteps sigma = {};

  /// The extrapolation parameter θ, from 0 to 1. Acceleration overrides it.
  double theta = 1;

  /// The strong convexity modulus of f, for the accelerated method. If neither modulus is given but
  /// a step size is, f's own is used; give 0 for the plain iteration.
  std::optional<double> primal_convexity = {};

  /// The strong convexity modulus of g*, for the accelerated method. It and `primal_convexity`
  /// cannot both be positive.
  std::optional<double> dual_convexity = {};

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_pdhg(const ErasedElement& x, const FunctionalHandle& f,
                           const std::vector<ErasedTerm>& terms, const PdhgOptions& options,
                           const ErasedCallback& callback);

}  // namespace detail

/// Minimises f(x) + g(L(x)) by the primal-dual hybrid gradient method (PDHG) of Chambolle and Pock.
/// A sum or a composition without a proximal operator is split into further terms, unless step
/// sizes are given.
template <class T, class Exec, class RangeT, class Callback = detail::NoCallback>
SolverReport pdhg(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                  const Functional<RangeT, Exec>& g, const Operator<T, Exec, RangeT>& op,
                  const PdhgOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_pdhg(detail::erased(x), handle_of(f), {{handle_of(g), handle_of(op)}},
                               options, detail::erased_callback<T, Exec>(callback));
}

/// Minimises f(x) + Σ g_i(L_i(x)) by the primal-dual hybrid gradient method:
/// `pdhg(x, f, {{g1, L1}, {g2, L2}})`.
template <class T, class Exec, class RangeT = T, class Callback = detail::NoCallback>
SolverReport pdhg(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                  const std::vector<Term<T, Exec, RangeT>>& terms, const PdhgOptions& options = {},
                  Callback&& callback = {}) {
  return detail::solve_by_pdhg(detail::erased(x), handle_of(f), detail::erased_terms(terms),
                               options, detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
