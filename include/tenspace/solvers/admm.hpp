#pragma once

#include <optional>

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>
#include <tenspace/solvers/term.hpp>

namespace tenspace {

/// For `linearized_admm`.
struct AdmmOptions {
  Index max_iterations = 1000;
  double tolerance = 0;                   ///< as for `pdhg`
  std::optional<Index> check_every = {};  ///< likewise

  /// The steps of f and g, which need τ ‖L‖² < σ. If one is left out, it makes that 0.9 σ. If both
  /// are, the solver chooses and adapts a σ for each term.
  std::optional<double> tau = {};
  TermSteps sigma = {};

  SolverState* state = nullptr;
};

namespace detail {

SolverReport solve_by_admm(const ErasedElement& x, const FunctionalHandle& f,
                           const std::vector<ErasedTerm>& terms, const AdmmOptions& options,
                           const ErasedCallback& callback);

}  // namespace detail

/// Minimises f(x) + g(L x) by the linearized alternating direction method of multipliers. L must
/// be linear.
template <class T, class Exec, class RangeT, class Callback = detail::NoCallback>
SolverReport linearized_admm(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                             const Functional<RangeT, Exec>& g, const Operator<T, Exec, RangeT>& op,
                             const AdmmOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_admm(detail::erased(x), handle_of(f), {{handle_of(g), handle_of(op)}},
                               options, detail::erased_callback<T, Exec>(callback));
}

/// Minimises f(x) + Σ g_i(L_i x): `linearized_admm(x, f, {{g1, L1}, {g2, L2}})`.
template <class T, class Exec, class RangeT = T, class Callback = detail::NoCallback>
SolverReport linearized_admm(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                             const std::vector<Term<T, Exec, RangeT>>& terms,
                             const AdmmOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_admm(detail::erased(x), handle_of(f), detail::erased_terms(terms),
                               options, detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
