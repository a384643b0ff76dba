#include <ostream>

#include <tenspace/solvers/report.hpp>

namespace tenspace {

std::string to_string(StopReason reason) {
  switch (reason) {
    case StopReason::converged:
      return "converged";
    case StopReason::iteration_limit:
      return "reached the iteration limit";
    case StopReason::callback:
      return "stopped by the callback";
    case StopReason::stalled:
      return "stalled";
    case StopReason::breakdown:
      return "broke down";
    case StopReason::diverged:
      return "diverged";
    case StopReason::not_finite:
      return "met NaN or infinity";
    case StopReason::singular:
      return "met a singular system with no solution";
    case StopReason::not_self_adjoint:
      return "met an operator or preconditioner that is not self-adjoint (symmetric)";
    case StopReason::indefinite_preconditioner:
      return "met a preconditioner that is not positive definite";
  }
  return "unknown";
}

std::ostream& operator<<(std::ostream& stream, StopReason reason) {
  return stream << to_string(reason);
}

}  // namespace tenspace
