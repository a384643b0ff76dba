#pragma once

#include <iosfwd>
#include <string>

#include <tenspace/core/shape.hpp>

namespace tenspace {

enum class StopReason {
  converged,        ///< the residual reached the tolerance
  iteration_limit,  ///< it had not when the iterations ran out
  callback,         ///< the callback returned false
  not_finite,       ///< an iterate holds NaN or infinity
};

std::string to_string(StopReason reason);
std::ostream& operator<<(std::ostream& stream, StopReason reason);

/// What a callback is told after each iteration, beside the iterate.
struct Progress {
  Index iteration = 0;  ///< counts from 1
  Index max_iterations = 0;
  double residual = 1;  ///< at the latest check
};

struct SolverReport {
  Index iterations = 0;
  StopReason stop_reason = StopReason::iteration_limit;
  double residual = 1;  ///< of the last iteration, relative to that of the first
  bool fused = false;   ///< whether each iteration was a single kernel
};

}  // namespace tenspace
