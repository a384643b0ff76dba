#include "solvers/steps.hpp"

#include <cmath>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

void check_step(const char* solver, const char* name, Known step) {
  require_positive(solver, name, step.value_or(1));
}

/// The norm to choose steps by. Any step suits the zero operator.
double scale_of(const char* solver, Known norm) {
  require_within(solver, "the norm of the operator", norm.value_or(0), 0, HUGE_VAL);
  return norm.value_or(0) > 0 ? norm.value_or(0) : 1;
}

void require_below(const char* solver, const char* what, double value, const char* formula,
                   double bound) {
  if (value >= bound) {
    throw ValueError(message(solver, ": ", what, " is ", value, ", but must be below ", formula,
                             bound, "; reduce the step size, or omit it for a default"));
  }
}

double inverse_square(Known norm) { return 1 / norm.value_or(0) / norm.value_or(0); }

}  // namespace

double landweber_step(Known given, Known norm) {
  const char* const solver = "landweber";
  check_step(solver, "the step", given);
  const double step = given.value_or(inverse_square(scale_of(solver, norm)));
  require_below(solver, "the step", step, "2 / |A|^2 = ", 2 * inverse_square(norm));
  return step;
}

double fista_step(Known given, Known lipschitz, bool is_estimate, bool has_momentum) {
  const char* const solver = "fista";
  check_step(solver, "the step", given);
  const double step = given.value_or((is_estimate ? step_margin : 1) / scale_of(solver, lipschitz));
  const double bound = 1 / lipschitz.value_or(0);
  if (!has_momentum) require_below(solver, "the step", step, "2 / L = ", 2 * bound);
  if (has_momentum && step > bound * (1 + 1e-12)) {  // the user's own 1 / L may round otherwise
    throw ValueError(message("fista: the step is ", step, ", but must be at most 1 / L = ", bound,
                             "; reduce the step size, or omit it for a default"));
  }
  return step;
}

std::vector<double> for_each_term(const char* solver, std::vector<double> sigmas,
                                  std::size_t count) {
  for (const double sigma : sigmas) check_step(solver, "sigma", sigma);
  if (sigmas.size() == 1) sigmas.assign(count, double{sigmas.front()});
  if (!sigmas.empty() && sigmas.size() != count) {
    throw ValueError(message(solver, ": got ", sigmas.size(), " sigmas for ", count,
                             " terms; give one for all terms, or one for each"));
  }
  return sigmas;
}

StepList pdhg_steps(Known tau, Known sigma, Known norm, std::size_t count) {
  const char* const solver = "pdhg";
  check_step(solver, "tau", tau);
  check_step(solver, "sigma", sigma);
  const double balanced = std::sqrt(step_margin) / scale_of(solver, norm);
  const double primal = tau.value_or(balanced * (balanced / sigma.value_or(balanced)));
  const double dual = sigma.value_or(balanced * (balanced / primal));
  require_below(solver, "tau * sigma", primal * dual, "1 / |L|^2 = ", inverse_square(norm));
  return {primal, std::vector(count, dual)};
}

StepList admm_steps(Known tau, Known sigma, Known norm, std::size_t count) {
  const char* const solver = "linearized_admm";
  check_step(solver, "tau", tau);
  check_step(solver, "sigma", sigma);
  const double ratio = step_margin * inverse_square(scale_of(solver, norm));
  const double outer = sigma.value_or(tau.value_or(ratio) / ratio);
  const double inner = tau.value_or(ratio * outer);
  require_below(solver, "tau", inner, "sigma / |L|^2 = ", outer * inverse_square(norm));
  return {inner, std::vector(count, 1 / outer)};
}

StepList douglas_rachford_steps(Known tau, std::vector<double> sigmas,
                                const std::vector<Known>& norms) {
  const char* const solver = "douglas_rachford";
  check_step(solver, "tau", tau);
  sigmas = for_each_term(solver, sigmas, norms.size());

  double inverse_tau = 0;
  for (std::size_t i = 0; i < norms.size(); ++i) {
    const double norm = scale_of(solver, norms[i]);
    inverse_tau += sigmas.empty() ? norm : sigmas[i] * norm * norm / 2;
  }
  StepList steps{tau.value_or(1 / inverse_tau), sigmas};
  const double share = 2 / (static_cast<double>(norms.size()) * steps.tau);
  double total = 0;
  for (std::size_t i = 0; i < norms.size(); ++i) {
    if (sigmas.empty()) steps.sigmas.push_back(share * inverse_square(scale_of(solver, norms[i])));
    total += steps.tau * steps.sigmas[i] / inverse_square(norms[i]);
  }
  require_below(solver, "tau times the sum of sigma |L|^2", total, "", 4);
  return steps;
}

StepList listed_steps(const char* solver, Known tau, std::vector<double> sigmas,
                      const std::vector<Known>& norms) {
  check_step(solver, "tau", tau);
  double total = 0;
  for (std::size_t i = 0; i < norms.size(); ++i)
    total += sigmas[i] / inverse_square(scale_of(solver, norms[i]));
  StepList steps{tau.value_or(step_margin / total), std::move(sigmas)};

  // Operators that act on different unknowns allow more than the sum would.
  for (std::size_t i = 0; i < norms.size(); ++i) {
    require_below(solver, "tau times a term's dual step", steps.tau * steps.sigmas[i],
                  "1 / |L|^2 = ", inverse_square(norms[i]));
  }
  return steps;
}

}  // namespace tenspace::detail
