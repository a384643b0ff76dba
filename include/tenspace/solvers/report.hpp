#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include <tenspace/core/shape.hpp>

namespace tenspace {

/// Why a solver returned.
enum class StopReason {
  converged,        ///< the residual reached the tolerance
  iteration_limit,  ///< it had not when the iterations ran out
  callback,         ///< the callback returned false
  stalled,          ///< above the tolerance, no step makes progress any more
  breakdown,        ///< the operator has no curvature along the search direction
  diverged,         ///< the steps have grown by a factor of 10¹⁰
  not_finite,       ///< the residual is NaN or infinite, as it is once an iterate is
};

std::string to_string(StopReason reason);
std::ostream& operator<<(std::ostream& stream, StopReason reason);

/// What a callback is told, beside the iterate.
struct Progress {
  Index iteration = 0;  ///< counts from 1
  Index max_iterations = 0;
  double residual = 1;  ///< at the latest check
};

/// What a solver found at one look at its iterate.
struct SolverCheck {
  Index iteration = 0;  ///< since the very start, also in a resumed run
  double residual = 1;
  std::optional<double> objective = {};
  std::optional<double> gap = {};
};

/// What a solver returns. One that fails to converge says so here, and does not throw.
struct SolverReport {
  Index iterations = 0;  ///< of this call
  StopReason stop_reason = StopReason::iteration_limit;
  double residual = 1;  ///< of the result: what the tolerance is compared with
  bool fused = false;   ///< whether every operator and proximal ran inside the solver's own kernels

  /// Of the result, if all functionals know their values. `cg` and `cgn` have none.
  std::optional<double> objective = {};

  /// The duality gap, where it is finite. The objective is at most this far above its least.
  std::optional<double> gap = {};

  std::vector<SolverCheck> history = {};  ///< the checks of this call
};

}  // namespace tenspace
