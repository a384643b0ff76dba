#pragma once

// The step sizes of the solvers: their defaults, and the conditions under which they converge. A
// norm or a Lipschitz constant may be absent if all steps are given. Everything here throws
// ValueError.

#include <optional>
#include <vector>

namespace tenspace::detail {

using Known = std::optional<double>;

/// The share of a strict bound that a default takes. It leaves room for a norm estimated from
/// below.
inline constexpr double step_margin = 0.9;

/// The primal step, and a dual one for each term.
struct StepList {
  double tau = 0;
  std::vector<double> sigmas;
};

double landweber_step(Known given, Known norm);

/// An estimate of the constant comes from below, so it gets a shorter step.
double fista_step(Known given, Known lipschitz, bool is_estimate, bool has_momentum);

/// A user's list of steps, with one for each of `count` terms. An empty one stays so.
std::vector<double> for_each_term(const char* solver, std::vector<double> sigmas,
                                  std::size_t count);

// These complete and check steps of which some are given. `norm` is that of all operators in a
// column, and `norms` has that of each.

StepList pdhg_steps(Known tau, Known sigma, Known norm, std::size_t count);

/// The dual steps are the reciprocals of the σ of ADMM.
StepList admm_steps(Known tau, Known sigma, Known norm, std::size_t count);

StepList douglas_rachford_steps(Known tau, std::vector<double> sigmas,
                                const std::vector<Known>& norms);

/// For `pdhg` with a σ for each term.
StepList listed_steps(const char* solver, Known tau, std::vector<double> sigmas,
                      const std::vector<Known>& norms);

}  // namespace tenspace::detail
