#include <cmath>

#include <tenspace/solvers/pdhg.hpp>
#include <tenspace/solvers/steps.hpp>

namespace tenspace::detail {

PdhgSchedule::PdhgSchedule(const PdhgOptions& options, std::optional<double> norm,
                           double convexity_of_f)
    : primal_convexity_(
          options.primal_convexity.value_or(options.dual_convexity ? 0 : convexity_of_f)),
      dual_convexity_(options.dual_convexity.value_or(0)) {
  require_within("pdhg", "theta", options.theta, 0, 1);
  require_within("pdhg", "primal_convexity", primal_convexity_, 0, HUGE_VAL);
  require_within("pdhg", "dual_convexity", dual_convexity_, 0, HUGE_VAL);
  if (primal_convexity_ > 0 && dual_convexity_ > 0) {
    refuse("pdhg", "give primal_convexity or dual_convexity, not both");
  }
  const auto [tau, sigma] = pdhg_steps(options.tau, options.sigma, norm);
  steps_ = {tau, options.theta, sigma};
  next_tau_ = tau;
}

const PdhgSteps& PdhgSchedule::advance() {
  auto& [tau, theta, sigma] = steps_;
  tau = next_tau_;
  if (primal_convexity_ > 0) {
    theta = 1 / std::sqrt(1 + 2 * primal_convexity_ * tau);
    next_tau_ *= theta;
    sigma /= theta;
  } else if (dual_convexity_ > 0) {
    theta = 1 / std::sqrt(1 + 2 * dual_convexity_ * sigma);
    sigma *= theta;
    next_tau_ /= theta;
  }
  return steps_;
}

}  // namespace tenspace::detail
