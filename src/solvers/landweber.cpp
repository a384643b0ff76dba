#include <tenspace/functionals/combined.hpp>
#include <tenspace/functionals/norms.hpp>
#include <tenspace/solvers/landweber.hpp>

#include "solvers/proximal_gradient.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {

SolverReport solve_by_landweber(const ErasedElement& x, const OperatorHandle& op,
                                const ErasedElement& b, const FunctionalHandle& constraint,
                                const LandweberOptions& options, const ErasedCallback& callback) {
  const char* const solver = "landweber";
  check_equation(solver, x, *op, b);
  if (constraint) {
    require_fit(solver, "the constraint and x", *constraint->space, *x.space);
    require_no_alias(solver, x, constraint->data);
  }
  const FunctionalHandle misfit =
      composition_of(translated_by(squared_norm_on(solver, b.space, 0.5), b.values), op);
  const auto choose_step = [&](const ErasedElement& start) -> Known {
    return landweber_step(options.step, norm_for_steps({op}, start, options.step.has_value()));
  };
  ProximalGradient method(solver, options.max_iterations,
                          constraint ? constraint : squared_norm_on(solver, x.space, 0), misfit,
                          {choose_step});
  return iterate(solver, method, x, partition_of_problem(x, {op}), stopping_of(options), callback);
}

}  // namespace tenspace::detail
