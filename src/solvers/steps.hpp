#pragma once

// The step sizes of the solvers: their defaults, and the conditions under which they converge. A
// norm or a Lipschitz constant may be absent if all steps are given. Everything here throws
// ValueError.

#include <optional>
#include <vector>

namespace tenspace::detail {

using Known = std::optional<double>;

struct StepPair {
  double tau;
  double sigma;
};

struct StepList {
  double tau;
  std::vector<double> sigmas;
};

double landweber_step(Known given, Known norm);

/// An estimate of the constant comes from below, so it gets a shorter step.
double fista_step(Known given, Known lipschitz, bool is_estimate, bool has_momentum);

StepPair pdhg_steps(Known tau, Known sigma, Known norm);
StepPair admm_steps(Known tau, Known sigma, Known norm);
StepList douglas_rachford_steps(Known tau, std::vector<double> sigmas,
                                const std::vector<Known>& norms);

}  // namespace tenspace::detail
