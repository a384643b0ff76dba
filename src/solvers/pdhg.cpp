#include <cmath>

#include <tenspace/solvers/pdhg.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

void require_within(const char* what, double value, double low, double high) {
  if (!(value >= low && value <= high)) {
    throw ValueError(message("pdhg: ", what, " must be ",
                             high < math::largest<double> ? message("between ", low, " and ", high)
                                                          : message("finite and at least ", low),
                             ", got ", value));
  }
}

}  // namespace

PdhgControl::PdhgControl(const PdhgOptions& options, std::optional<double> norm,
                         double convexity_of_f)
    : options_(options),
      primal_convexity_(
          options.primal_convexity.value_or(options.dual_convexity ? 0 : convexity_of_f)),
      dual_convexity_(options.dual_convexity.value_or(0)),
      is_running_(options.max_iterations > 0) {
  constexpr double any = math::largest<double>;
  require_within("max_iterations", static_cast<double>(options.max_iterations), 0, any);
  require_within("check_every", static_cast<double>(options.check_every), 1, any);
  require_within("tolerance", options.tolerance, 0, any);
  require_within("theta", options.theta, 0, 1);
  require_within("primal_convexity", primal_convexity_, 0, any);
  require_within("dual_convexity", dual_convexity_, 0, any);
  require_within("the norm of the operator", norm.value_or(0), 0, any);
  if (options.tau) require_positive("pdhg", "tau", *options.tau);
  if (options.sigma) require_positive("pdhg", "sigma", *options.sigma);
  if (primal_convexity_ > 0 && dual_convexity_ > 0) {
    throw ValueError("pdhg: give primal_convexity or dual_convexity, not both");
  }

  const double bound = norm.value_or(0);
  const double balanced = std::sqrt(0.9) / (bound > 0 ? bound : 1);
  tau_ = options.tau.value_or(balanced * (balanced / options.sigma.value_or(balanced)));
  sigma_ = options.sigma.value_or(balanced * (balanced / tau_));
  if (tau_ * bound * sigma_ * bound >= 1) {
    throw ValueError(message("pdhg: tau * sigma is ", tau_ * sigma_,
                             ", but must be below 1 / |L|^2 = ", 1 / (bound * bound)));
  }
}

PdhgSteps PdhgControl::begin_iteration() {
  ++report.iterations;
  const double tau = tau_;
  double theta = options_.theta;
  if (primal_convexity_ > 0) {
    theta = 1 / std::sqrt(1 + 2 * primal_convexity_ * tau_);
    tau_ *= theta;
    sigma_ /= theta;
  } else if (dual_convexity_ > 0) {
    theta = 1 / std::sqrt(1 + 2 * dual_convexity_ * sigma_);
    sigma_ *= theta;
    tau_ /= theta;
  }
  return {tau, theta, sigma_};
}

bool PdhgControl::is_check_due() const {
  return report.iterations == 1 || report.iterations == options_.max_iterations ||
         report.iterations % options_.check_every == 0;
}

void PdhgControl::check(const PdhgSteps& steps, double primal_change, double dual_change) {
  const double residual = std::hypot(primal_change / steps.tau, dual_change / steps.sigma);
  if (report.iterations == 1) first_residual_ = residual;
  report.residual = residual == 0 ? 0 : residual / first_residual_;
  if (!std::isfinite(residual)) {
    stop(StopReason::not_finite);
  } else if (report.residual <= options_.tolerance) {
    stop(StopReason::converged);
  } else if (report.iterations == options_.max_iterations) {
    stop(StopReason::iteration_limit);
  }
}

void PdhgControl::stop(StopReason reason) {
  if (is_running_) report.stop_reason = reason;
  is_running_ = false;
}

}  // namespace tenspace::detail
