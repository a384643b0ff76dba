#pragma once

#include <optional>
#include <vector>

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>
#include <tenspace/solvers/term.hpp>

namespace tenspace {

/// For `douglas_rachford`.
struct DouglasRachfordOptions {
  Index max_iterations = 1000;
  double tolerance = 0;                   ///< as for `pdhg`
  std::optional<Index> check_every = {};  ///< likewise

  /// The steps, which need τ Σ σ_i ‖L_i‖² < 4. If one is left out, it makes that 2. If both are,
  /// the solver chooses and adapts them.
  std::optional<double> tau = {};
  std::vector<double> sigma = {};  ///< one for all terms, or one for each

  double relaxation = 1;  ///< strictly between 0 and 2
  SolverState* state = nullptr;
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
