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
  return size < HUGE_VAL && std::abs(objective) <= math::square(negligible_error) * size;
}

double share_of(double amount, double objective) {
  if (amount <= 0) return 0;
  return amount < std::abs(objective) ? amount / std::abs(objective) : 1;
}

double long_step_gain(const FunctionalNode& f, const ErasedElement& x, double f_of_x,
                      const ErasedElement& slope, double objective, double step) {
  const double size = x.norm();
  const double reach =
      std::fmin(size / std::abs(objective) * size, longest_reach * size / slope.norm());
  const double length = std::isfinite(reach) ? std::max(step, reach) : step;
  const ErasedElement moved = ErasedElement::empty(x.space);
  moved.lincomb(1, x, -length, slope);
  f.apply_prox(length, moved.values, moved.values);
  const double fall = f_of_x - f.value(moved);
  moved.lincomb(1, x, -1, moved);

  // The gain is never below this, and has to be taken from it if f refuses its own projection.
  const double least = math::square(moved.norm()) / length;
  return std::max(least, fall + slope.dot(moved));
}

}  // namespace tenspace::detail
