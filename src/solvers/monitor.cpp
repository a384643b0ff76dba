#include "solvers/monitor.hpp"

#include <cmath>

namespace tenspace::detail {
namespace {

/// No convergent method's residual grows this much on a problem that floating point can solve.
constexpr double runaway_growth = 1e10;

constexpr int most_setbacks = 3;

}  // namespace

Monitor::Monitor(const char* solver, Index max_iterations, double tolerance, Index check_every)
    : max_iterations_(max_iterations), tolerance_(tolerance), check_every_(check_every) {
  require_within(solver, "max_iterations", static_cast<double>(max_iterations), 0, HUGE_VAL);
  require_within(solver, "tolerance", tolerance, 0, HUGE_VAL);
  require_within(solver, "check_every", static_cast<double>(check_every), 1, HUGE_VAL);
}

bool Monitor::is_check_due() const {
  return report.iterations == 1 || report.iterations == max_iterations_ ||
         report.iterations % check_every_ == 0;
}

Index Monitor::unchecked_ahead() const {
  const Index done = report.iterations;
  return done == 0 ? 0 : std::min(max_iterations_ - done, check_every_ - done % check_every_) - 1;
}

bool Monitor::needs_confirming(double residual, double epsilon) const {
  return residual <= std::max(tolerance_, epsilon) * reference.value_or(0);
}

void Monitor::check(double residual) {
  const double scale = reference.value_or(residual);
  reference = scale;
  first_ = first_.value_or(residual);
  report.residual = relative(residual, scale);
  if (!std::isfinite(residual)) {
    stop(StopReason::not_finite);
  } else if (report.residual <= tolerance_) {
    stop(StopReason::converged);
  } else if (may_diverge && residual > runaway_growth * std::max(scale, first_.value_or(0))) {
    stop(StopReason::diverged);
  }
}

void Monitor::confirm(double residual) {
  check(residual);
  if (residual >= best_confirmed_ && ++setbacks_ == most_setbacks) stop(StopReason::stalled);
  best_confirmed_ = std::min(best_confirmed_, residual);
}

void Monitor::stop_at_limit() {
  if (report.iterations == max_iterations_) stop(StopReason::iteration_limit);
}

void Monitor::stop(StopReason reason) {
  if (is_running_) report.stop_reason = reason;
  is_running_ = false;
}

}  // namespace tenspace::detail
