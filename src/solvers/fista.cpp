#include <tenspace/solvers/fista.hpp>

#include "solvers/proximal_gradient.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {

SolverReport solve_by_fista(const ErasedElement& x, const FunctionalHandle& f,
                            const FunctionalHandle& smooth, const FistaOptions& options,
                            const ErasedCallback& callback) {
  const char* const solver = "fista";
  require_fit(solver, "f and x", *f->space, *x.space);
  require_fit(solver, "the smooth part and x", *smooth->space, *x.space);
  require_no_alias(solver, x, all_data(f->data, smooth->data));
  if (!f->has_prox()) {
    refuse(solver,
           "f has no known proximal operator; move its smooth terms into the smooth part, or use "
           "pdhg, which can split a sum or a composition");
  }
  require_positive(solver, "relaxation", options.relaxation);
  require_within(solver, "relaxation", options.relaxation, 0, 1);
  if (options.momentum && options.relaxation != 1)
    refuse(solver, "a relaxation needs momentum = false");

  const auto choose_step = [&](const ErasedElement& /*start*/) -> Known {
    const auto known = smooth->lipschitz(Norms::known);
    const auto lipschitz = known || options.step ? known : smooth->lipschitz(Norms::estimated);
    if (!lipschitz && !options.step) return {};
    return fista_step(options.step, lipschitz, !known, options.momentum);
  };
  ProximalGradient method(solver, options.max_iterations, f, smooth,
                          {choose_step, options.momentum, options.relaxation});
  return iterate(solver, method, x, x.space->partition.get(), stopping_of(options), callback);
}

}  // namespace tenspace::detail
