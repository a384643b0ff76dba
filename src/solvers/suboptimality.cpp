#include "solvers/suboptimality.hpp"

#include <algorithm>
#include <cmath>

namespace tenspace::detail {
namespace {

/// The longest trial step, relative to ‖x‖. A longer one would leave few of the digits of x.
constexpr double max_relative_step = 1e4;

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

double long_step_decrease(const FunctionalNode& f, const ErasedElement& x, double f_of_x,
                          const ErasedElement& gradient,
                          const std::function<double(const ErasedElement&)>& linear_decrease,
                          double objective, double step) {
  const double size = x.norm();
  const double reach =
      std::fmin(size / std::abs(objective) * size, max_relative_step * size / gradient.norm());
  const double length = std::isfinite(reach) ? std::max(step, reach) : step;
  const ErasedElement& moved = gradient;
  moved.lincomb(1, x, -length, gradient);
  f.apply_prox(length, moved.values, moved.values);

  // A lower bound on the decrease, which is needed if f is infinite at its own projection.
  const double least = math::square(moved.distance(x)) / length;
  const double decrease = linear_decrease(moved);
  return std::max(least, decrease + f_of_x - f.value_in_place(moved));
}

}  // namespace tenspace::detail
