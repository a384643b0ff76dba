#pragma once

#include <tenspace/operators/linear_operator.hpp>
#include <tenspace/space/norm.hpp>

namespace tenspace {
namespace detail {

/// Fixed pseudo-random values in (-1, 1): no structure that an operator could annihilate.
template <class T, class Exec>
void fill_with_noise(const Tensor<T, Exec>& out);

}  // namespace detail

/// sup ‖A x‖ / ‖x‖: exact where it is known, else an estimate from below by the power method.
template <LinearMap A>
double operator_norm(const A& op) {
  if (const auto known = op.known_norm()) return *known;
  constexpr int most_rounds = 50;
  const auto adjoint = op.adjoint();
  const auto x = op.domain().empty();
  const auto y = op.range().empty();
  detail::fill_with_noise(x.tensor());
  double length = norm(x);
  double estimate = 0;
  for (int round = 0; round < most_rounds && length > 0; ++round) {
    op.apply(1 / length, x, 0, y);
    const double gain = norm(y);
    if (!(gain > 0)) return gain;
    adjoint.apply(1 / gain, y, 0, x);  // normalising twice keeps ‖A‖² from overflowing
    length = norm(x);
    const double previous = std::exchange(estimate, length);
    if (std::abs(estimate - previous) <= 1e-5 * estimate) break;
  }
  return estimate;
}

}  // namespace tenspace
