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
  }
  return "unknown";
}

std::ostream& operator<<(std::ostream& stream, StopReason reason) {
  return stream << to_string(reason);
}

}  // namespace tenspace
