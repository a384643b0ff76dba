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

  /// For the change in the governing sequences over their steps, relative to the first iteration's.
  double tolerance = 0;
  Index check_every = 10;

  /// The steps, which need τ Σ σ_i ‖L_i‖² < 4. Any that is left out makes it 2.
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
