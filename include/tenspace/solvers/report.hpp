#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include <tenspace/core/shape.hpp>

namespace tenspace {

/// Why a solver returned.
enum class StopReason {
  converged,         ///< the residual reached the tolerance
  iteration_limit,   ///< `max_iterations` ran out before convergence
  callback,          ///< the callback returned false
  stalled,           ///< progress stopped above the tolerance
  breakdown,         ///< a Krylov method would divide by 0
  diverged,          ///< the norm of the update has grown by a factor of 10¹⁰
  not_finite,        ///< the residual is NaN or infinite, as it is once an iterate is
  singular,          ///< the operator is singular to working precision, and b is not in its range
  not_self_adjoint,  ///< the method needs a self-adjoint operator and preconditioner
  indefinite_preconditioner,  ///< `minres` needs a positive definite preconditioner
};

/// A stop reason in words, such as "reached the iteration limit".
std::string to_string(StopReason reason);

/// Writes a stop reason in words.
std::ostream& operator<<(std::ostream& stream, StopReason reason);

/// The progress of a solver, which its callback receives with the iterate.
struct Progress {
  Index iteration = 0;  ///< counts from 1
  Index max_iterations = 0;
  double residual = 1;  ///< at the latest check
};

/// The result of one convergence check.
struct SolverCheck {
  Index iteration = 0;  ///< counted over all calls of a resumed run
  double residual = 1;
  std::optional<double> objective = {};
  std::optional<double> gap = {};
};

/// The result of a solver call. Failure to converge is reported here, and does not throw.
struct SolverReport {
  Index iterations = 0;  ///< of this call
  StopReason stop_reason = StopReason::iteration_limit;
  double residual = 1;  ///< of the result: what the tolerance is compared with
  bool fused = false;   ///< whether all operators and proximal operators ran in fused kernels

  /// The objective at the result, if all functionals have values. Krylov methods report none.
  std::optional<double> objective = {};

  /// The duality gap, where it is finite. The objective is at most this far above its minimum.
  std::optional<double> gap = {};

  std::vector<SolverCheck> history = {};  ///< the checks of this call
};

}  // namespace tenspace
