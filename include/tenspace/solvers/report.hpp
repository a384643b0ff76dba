#pragma once

#include <iosfwd>
#include <string>

#include <tenspace/core/shape.hpp>

namespace tenspace {

/// Why a solver returned.
enum class StopReason {
  converged,        ///< the residual reached the tolerance
  iteration_limit,  ///< it had not when the iterations ran out
  callback,         ///< the callback returned false
  stalled,          ///< above the tolerance, no step makes progress any more
  breakdown,        ///< the operator has no curvature along the search direction
  diverged,         ///< the residual has grown by a factor of 10¹⁰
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

/// What a solver returns. One that fails to converge says so here, and does not throw.
struct SolverReport {
  Index iterations = 0;  ///< of this call
  StopReason stop_reason = StopReason::iteration_limit;
  double residual = 1;  ///< of the result, relative as each solver defines it
  bool fused = false;   ///< whether every operator and proximal ran inside the solver's own kernels
};

}  // namespace tenspace
