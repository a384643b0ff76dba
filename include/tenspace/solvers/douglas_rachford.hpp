#pragma once

#include <optional>
#include <vector>

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>
#include <tenspace/solvers/term.hpp>

namespace tenspace {

/// Options of `douglas_rachford`.
struct DouglasRachfordOptions {
  Index max_iterations = 1000;

  /// Stops once the estimated relative suboptimality of the objective and the relative change of
  /// the iterate are both below this.
  double tolerance = 0;

  /// The iterations between convergence checks, each of which synchronises with the device. By
  /// default checks become rarer as the run goes on.
  std::optional<Index> check_every = {};

  /// The primal and dual step sizes, which must satisfy τ Σ σ_i ‖L_i‖² < 4. An omitted step is
  /// chosen so that τ Σ σ_i ‖L_i‖² = 2. If both are omitted, the solver chooses them and balances
  /// them adaptively.
  std::optional<double> tau = {};
  std::vector<double> sigma = {};  ///< one for all terms, or one for each

  double relaxation = 1;         ///< strictly between 0 and 2
  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_douglas_rachford(const ErasedElement& x, const FunctionalHandle& f,
                                       const std::vector<ErasedTerm>& terms,
                                       const DouglasRachfordOptions& options,
                                       const ErasedCallback& callback);

}  // namespace detail

/// Minimises f(x) + Σ g_i(L_i x) by the primal-dual Douglas-Rachford method of Boţ and Hendrich:
/// `douglas_rachford(x, f, {{g1, L1}, {g2, L2}})`.
template <class T, class Exec, class RangeT = T, class Callback = detail::NoCallback>
SolverReport douglas_rachford(const Element<T, Exec>& x, const Functional<T, Exec>& f,
                              const std::vector<Term<T, Exec, RangeT>>& terms,
                              const DouglasRachfordOptions& options = {},
                              Callback&& callback = {}) {
  return detail::solve_by_douglas_rachford(detail::erased(x), handle_of(f),
                                           detail::erased_terms(terms), options,
                                           detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
