#pragma once

// How far an objective is above its least where no finite duality gap says so.

#include <tenspace/functionals/detail/functional_node.hpp>

#include "solvers/method.hpp"

namespace tenspace::detail {

/// Whether the objective of the iterate is no more than a square would gain from an error in the
/// last digit of x, or in its tenth. A least objective of 0 is never within a share of itself, and
/// counts as reached then.
bool is_negligible(double objective, const Method& method);

/// The share of `objective` that `amount` is, from 0 to 1.
double fraction_of(double amount, double objective);

/// How much f + ⟨slope, ·⟩ falls from x in one proximal step that is long enough to move x by its
/// own length, if the slope could remove the whole `objective` so. That is the duality gap of a
/// problem with a weak pull towards x, and rounding cannot hide it as it can a solver's own `step`.
/// It overwrites `slope`, so `linear_fall(z)` must give ⟨slope, x - z⟩ without it.
double long_step_gain(const FunctionalNode& f, const ErasedElement& x, double f_of_x,
                      const ErasedElement& slope,
                      const std::function<double(const ErasedElement&)>& linear_fall,
                      double objective, double step);

}  // namespace tenspace::detail
