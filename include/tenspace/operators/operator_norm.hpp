#pragma once

#include <tenspace/array/random.hpp>
#include <tenspace/operators/any_operator.hpp>
#include <tenspace/space/norm.hpp>

namespace tenspace {

/// For `operator_norm`.
struct OperatorNormOptions {
  Index max_applications = 100;  ///< of the operator and of its adjoint together
  double tolerance = 1e-5;       ///< stops once the estimate changes by less than this share
  std::uint64_t seed = 0;        ///< of the start
};

namespace detail {

/// Normal in the space's own norm, so that light entries count as much as heavy ones. Compiled
/// once.
template <class T, class Exec>
Element<T, Exec> random_element(const TensorSpace<T, Exec>& space, Generator& generator);

}  // namespace detail

/// sup ‖A x‖ / ‖x‖: exact where it is known, else an estimate from below by the power method.
/// Throws ValueError unless A is linear.
template <Mapping A>
double operator_norm(const A& op, const OperatorNormOptions& options = {}) {
  const char* const call = "operator_norm";
  constexpr double any = detail::math::infinity<double>;
  detail::require_within(call, "max_applications", static_cast<double>(options.max_applications), 2,
                         any);
  detail::require_within(call, "tolerance", options.tolerance, 0, any);
  detail::require_linear(call, op);
  if (const auto known = op.known_norm()) return *known;

  const auto adjoint = op.adjoint();
  Generator generator(options.seed);
  const auto x = detail::random_element(op.domain(), generator);
  const auto y = op.range().empty();
  double length = detail::element_norm(x);
  double estimate = 0;
  // In a large space, a lone largest singular value takes this long to show.
  const double fewest_rounds = 2 * std::log2(static_cast<double>(x.size()));
  for (Index round = 0; round < options.max_applications / 2 && length > 0; ++round) {
    op.apply(1 / length, x, 0, y);
    const double gain = detail::element_norm(y);
    if (!(gain > 0)) return gain;
    adjoint.apply(1 / gain, y, 0, x);  // normalising twice keeps ‖A‖² from overflowing
    length = detail::element_norm(x);
    const double previous = std::exchange(estimate, length);
    const bool has_settled = std::abs(estimate - previous) <= options.tolerance * estimate;
    if (has_settled && static_cast<double>(round) >= fewest_rounds) break;
  }
  return estimate;
}

}  // namespace tenspace
