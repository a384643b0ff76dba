#pragma once

#include <optional>
#include <vector>

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>
#include <tenspace/solvers/term.hpp>

namespace tenspace {

/// For `pdhg`.
struct PdhgOptions {
  Index max_iterations = 1000;

  /// Stops once the objective is within about this share of its least, and a step changes the
  /// iterate by less than it.
  double tolerance = 0;

  /// The iterations between checks, each of which waits for the device. By default checks become
  /// rarer as the run goes on.
  std::optional<Index> check_every = {};

  /// The primal and dual steps, which need τ σ ‖L‖² < 1. If one is left out, it makes that 0.9. If
  /// both are, the solver chooses and adapts a σ for each term.
  std::optional<double> tau = {};
  TermSteps sigma = {};

  /// The extrapolation, from 0 to 1, where there is no acceleration.
  double theta = 1;

  /// Accelerates by the strong convexity of f or of g*, not both. If neither is given but a step
  /// is, f's own is used; give 0 for the plain iteration.
  std::optional<double> primal_convexity = {};
  std::optional<double> dual_convexity = {};

  SolverState* state = nullptr;
};

namespace detail {

SolverReport solve_by_pdhg(const ErasedElement& x, const FunctionalHandle& f,
                           const std::vector<ErasedTerm>& terms, const PdhgOptions& options,
                           const ErasedCallback& callback);

}  // namespace detail

/// Minimises f(x) + g(L(x)) by the primal-dual hybrid gradient method of Chambolle and Pock. A sum
/// or a composition that has no proximal becomes terms of its own, unless steps are given.
template <class T, class Exec, class RangeT, class Callback = detail::NoCallback>
SolverReport pdhg(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                  const Functional<RangeT, Exec>& g, const Operator<T, Exec, RangeT>& op,
                  const PdhgOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_pdhg(detail::erased(x), handle_of(f), {{handle_of(g), handle_of(op)}},
                               options, detail::erased_callback<T, Exec>(callback));
}

/// Minimises f(x) + Σ g_i(L_i(x)): `pdhg(x, f, {{g1, L1}, {g2, L2}})`.
template <class T, class Exec, class RangeT = T, class Callback = detail::NoCallback>
SolverReport pdhg(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                  const std::vector<Term<T, Exec, RangeT>>& terms, const PdhgOptions& options = {},
                  Callback&& callback = {}) {
  return detail::solve_by_pdhg(detail::erased(x), handle_of(f), detail::erased_terms(terms),
                               options, detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
