#pragma once

// Estimates of the suboptimality of an objective, where there is no finite duality gap.

#include <tenspace/functionals/detail/functional_node.hpp>

#include "solvers/method.hpp"

namespace tenspace::detail {

/// Whether the iterate's objective is no more than a quadratic would gain from an error in the last
/// digit of x, or in its tenth digit. A relative tolerance can never be met at a minimum of 0,
/// which counts as reached then.
bool is_negligible(double objective, const Method& method);

/// `amount` / |objective|, clamped to [0, 1].
double fraction_of(double amount, double objective);

/// The decrease of f + ⟨gradient, ·⟩ from x in one proximal gradient step that is long enough to
/// move x by ‖x‖, if the gradient could remove the whole `objective` over that distance. This is
/// the duality gap of the problem with a weak proximal term at x, and rounding cannot hide it as it
/// can a solver's own `step`. It overwrites `gradient`, so `linear_decrease(z)` must give
/// ⟨gradient, x - z⟩ without it.
double long_step_decrease(const FunctionalNode& f, const ErasedElement& x, double f_of_x,
                          const ErasedElement& gradient,
                          const std::function<double(const ErasedElement&)>& linear_decrease,
                          double objective, double step);

}  // namespace tenspace::detail
