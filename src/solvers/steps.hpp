#pragma once

// The step sizes of the solvers: their defaults, and the conditions under which they converge. A
// norm or a Lipschitz constant may be absent if all steps are given. Everything here throws
// ValueError.

#include <optional>
#include <vector>

namespace tenspace::detail {

using Known = std::optional<double>;

/// A default step is this fraction of its strict bound, which leaves room for an underestimated
/// norm.
inline constexpr double step_margin = 0.9;

/// The primal step, and a dual one for each term.
struct StepList {
  double tau = 0;
  std::vector<double> sigmas;
};

double landweber_step(Known given, Known norm);

/// An estimated Lipschitz constant is a lower bound, so it gets a shorter step.
double fista_step(Known given, Known lipschitz, bool is_estimate, bool has_momentum);

/// Expands a user's steps to one for each of `count` terms. An empty list stays so.
std::vector<double> for_each_term(const char* solver, std::vector<double> sigmas,
                                  std::size_t count);

// These fill in omitted steps and check the given ones. `norm` is that of all operators stacked in
// a column, and `norms` has that of each.

StepList pdhg_steps(Known tau, Known sigma, Known norm, std::size_t count);

/// The dual steps are the reciprocals of the σ of ADMM.
StepList admm_steps(Known tau, Known sigma, Known norm, std::size_t count);

StepList douglas_rachford_steps(Known tau, std::vector<double> sigmas,
                                const std::vector<Known>& norms);

/// The steps of `pdhg` or `linearized_admm` when each term has its own σ.
StepList listed_steps(const char* solver, Known tau, std::vector<double> sigmas,
                      const std::vector<Known>& norms);

}  // namespace tenspace::detail
