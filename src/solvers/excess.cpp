#include "solvers/excess.hpp"

#include <algorithm>
#include <cmath>

namespace tenspace::detail {
namespace {

/// A step that moved x by more lengths of its own than this would leave few of its digits.
constexpr double longest_reach = 1e4;

}  // namespace

bool is_negligible(double objective, const Method& method) {
  if (objective == 0) return true;
  const ErasedElement half = ErasedElement::empty(method.iterate().space);
  half.lincomb(0.5, method.iterate(), 0, half);
  const double size = 4 * (method.merit(half).value_or(0) - objective);
  const double error = std::max(8 * half.space->epsilon(), 1e-10);
  return size < HUGE_VAL && std::abs(objective) <= math::square(error) * size;
}

double fraction_of(double amount, double objective) {
  if (amount <= 0) return 0;
  return amount < std::abs(objective) ? amount / std::abs(objective) : 1;
}

double long_step_gain(const FunctionalNode& f, const ErasedElement& x, double f_of_x,
                      const ErasedElement& slope,
                      const std::function<double(const ErasedElement&)>& linear_fall,
                      double objective, double step) {
  const double size = x.norm();
  const double reach =
      std::fmin(size / std::abs(objective) * size, longest_reach * size / slope.norm());
  const double length = std::isfinite(reach) ? std::max(step, reach) : step;
  const ErasedElement& moved = slope;
  moved.lincomb(1, x, -length, slope);
  f.apply_prox(length, moved.values, moved.values);

  // The gain is never below this, and has to be taken from it if f refuses its own projection.
  const double least = math::square(moved.distance(x)) / length;
  const double fall = linear_fall(moved);
  return std::max(least, fall + f_of_x - f.value_in_place(moved));
}

}  // namespace tenspace::detail
