#pragma once

// Randomized tests of user-written operators: the dot-product test and a finite-difference check.

#include <iosfwd>

#include <tenspace/operators/operator_norm.hpp>
#include <tenspace/space/inner.hpp>

namespace tenspace {

/// Options of `check_adjoint` and `check_derivative`.
struct CheckOptions {
  int trials = 3;
  std::optional<double> tolerance = {};  ///< by default from the precision's machine epsilon
  std::uint64_t seed = 0;
};

/// The outcome of `check_adjoint` or `check_derivative`. It converts to true if the check passed.
struct [[nodiscard]] CheckResult {
  double error;  ///< relative, and the largest of all trials
  double tolerance;

  explicit operator bool() const { return error <= tolerance; }
};

std::ostream& operator<<(std::ostream& stream, const CheckResult& result);

namespace detail {

/// `gap / scale`, with 0 / 0 taken as 0.
inline double relative(double gap, double scale) { return gap == 0 ? 0 : gap / scale; }

/// The largest `error(generator)` of the trials.
template <class Error>
CheckResult run_trials(const char* call, const CheckOptions& options, double usual_tolerance,
                       const Error& error) {
  require_positive(call, "the number of trials", options.trials);
  Generator generator(options.seed);
  CheckResult result{0, options.tolerance.value_or(usual_tolerance)};
  for (int trial = 0; trial < options.trials; ++trial) {
    result.error = math::maximum(result.error, error(generator));
  }
  return result;
}

struct Mismatch {
  double gap;
  double scale;
};

/// Compares central differences with a derivative, by `error(x_plus, x_minus, width, direction)`.
/// Truncation error dominates long steps and rounding error short ones, so the best step counts. A
/// derivative of 0 is measured against the longest step's error.
template <class T, class Exec, class Error>
CheckResult check_directional_derivatives(const Element<T, Exec>& x, double epsilon,
                                          const CheckOptions& options, const Error& error) {
  const auto x_plus = x.space().empty();
  const auto x_minus = x.space().empty();
  const double size = element_norm(x);
  return run_trials("check_derivative", options, 4 * std::sqrt(epsilon), [&](Generator& generator) {
    const auto direction = generator.normal(x.space());
    const double unit = size > 0 ? size / element_norm(direction) : 1;
    double best = math::not_a_number<double>;
    double first_gap = best;
    for (int halvings = 0; std::ldexp(1, -halvings) > std::sqrt(epsilon) / 16; halvings += 2) {
      const double step = std::ldexp(unit, -halvings);
      lincomb(1, x, step, direction, x_plus);
      lincomb(1, x, -step, direction, x_minus);
      const auto [gap, scale] = error(x_plus, x_minus, 2 * step, direction);
      if (!std::isfinite(first_gap)) first_gap = gap;
      best = std::fmin(best, relative(gap, scale == 0 ? first_gap : scale));
    }
    return best;
  });
}

template <Mapping A>
inline constexpr double epsilon_of =
    std::max<double>(math::epsilon<real_t<typename A::domain_type::value_type>>,
                     math::epsilon<real_t<typename A::range_type::value_type>>);

}  // namespace detail

/// The adjoint (dot-product) test: whether Re⟨A x, y⟩ = Re⟨x, A* y⟩ for random x and y.
template <Mapping A>
CheckResult check_adjoint(const A& op, const CheckOptions& options = {}) {
  using detail::element_inner;
  using detail::element_norm;
  const auto adjoint = op.adjoint();
  const auto error = [&](Generator& generator) {
    const auto x = detail::random_element(op.domain(), generator);
    const auto y = detail::random_element(op.range(), generator);
    const auto ax = op(x);
    // Unrelated x and y would make both sides tiny in a large space, and hide a wrong factor.
    lincomb(detail::relative(element_norm(ax), element_norm(y)), y, 1, ax, y);
    if (element_norm(ax) == 0) y.assign(detail::random_element(op.range(), generator));
    const auto adjoint_y = adjoint(y);
    return detail::relative(
        std::abs(detail::math::real(element_inner(ax, y)) -
                 detail::math::real(element_inner(x, adjoint_y))),
        element_norm(ax) * element_norm(y) + element_norm(x) * element_norm(adjoint_y));
  };
  return detail::run_trials("check_adjoint", options, 16 * detail::epsilon_of<A>, error);
}

/// Whether the Fréchet derivative `op.derivative(x)` agrees with central differences of `op` around
/// `x`, in random directions.
template <Mapping A, Expression X>
CheckResult check_derivative(const A& op, const X& x, const CheckOptions& options = {}) {
  const auto point = detail::argument_in("check_derivative", op.domain(), x);
  const auto derivative = op.derivative(point);
  const auto error = [&](const auto& x_plus, const auto& x_minus, double width,
                         const auto& direction) {
    const auto quotient = op(x_plus);
    op.apply(-1 / width, x_minus, 1 / width, quotient);
    const auto directional = derivative(direction);
    return detail::Mismatch{detail::element_distance(quotient, directional),
                            detail::element_norm(directional)};
  };
  return detail::check_directional_derivatives(point, detail::epsilon_of<A>, options, error);
}

}  // namespace tenspace
