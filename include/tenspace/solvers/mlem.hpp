#pragma once

// Maximum-likelihood expectation maximisation, for Poisson counts.

#include <vector>

#include <tenspace/operators/operator.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace {

/// Options of `mlem`.
struct MlemOptions {
  Index max_iterations = 1000;  ///< each takes all subsets in turn

  /// Stops once the relative change of the iterate is below this, and the objective has settled.
  double tolerance = 0;

  /// The iterations between convergence checks, each of which synchronises with the device. By
  /// default checks become rarer as the run goes on.
  std::optional<Index> check_every = {};

  double epsilon = 0;            ///< an optional lower bound on every denominator
  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

/// One of the ordered subsets of `mlem`: some of the counts, and the operator that gives their
/// means.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct Subset {
  Operator<T, Exec> op;
  Element<T, Exec> data;
};

namespace detail {

struct ErasedSubset {
  OperatorHandle op;
  ErasedElement data;
};

SolverReport solve_by_mlem(const ErasedElement& x, const std::vector<ErasedSubset>& subsets,
                           const MlemOptions& options, const ErasedCallback& callback);

}  // namespace detail

/// Ordered-subsets expectation maximisation (OSEM): `mlem(x, {{A1, b1}, {A2, b2}})` updates x with
/// each subset in turn. An entry to which a subset has no sensitivity keeps its value. Throws
/// ValueError for a negative or NaN start or count, and for a start that is 0 everywhere.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport mlem(const Element<T, Exec>& x, const std::vector<Subset<T, Exec>>& subsets,
                  const MlemOptions& options = {}, Callback&& callback = {}) {
  static_assert(std::floating_point<T>, "tenspace: mlem needs real spaces");
  std::vector<detail::ErasedSubset> all;
  for (const auto& [op, data] : subsets) all.push_back({handle_of(op), detail::erased(data)});
  return detail::solve_by_mlem(detail::erased(x), all, options,
                               detail::erased_callback<T, Exec>(callback));
}

/// Maximum-likelihood expectation maximisation (MLEM, or Richardson-Lucy): repeats x ← x A*(b / A
/// x) / A* 1, for an A without negative entries. An entry of x that is 0 stays so. For counts with
/// a background r, give the operator `A + r`.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport mlem(const Element<T, Exec>& x, const Operator<T, Exec>& op, const Element<T, Exec>& b,
                  const MlemOptions& options = {}, Callback&& callback = {}) {
  return mlem(x, std::vector<Subset<T, Exec>>{{op, b}}, options, callback);
}

}  // namespace tenspace
