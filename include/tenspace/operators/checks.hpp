#pragma once

// Tests, at random points, for the operators that users write.

#include <iosfwd>

#include <tenspace/operators/operator_norm.hpp>
#include <tenspace/space/inner.hpp>

namespace tenspace {

/// For `check_adjoint` and `check_derivative`.
struct CheckOptions {
  int trials = 3;
  std::optional<double> tolerance = {};  ///< by default what rounding in the precision explains
  std::uint64_t seed = 0;
};

/// True if the check passed.
struct [[nodiscard]] CheckResult {
  double error;  ///< relative, and the largest of all trials
  double tolerance;

  explicit operator bool() const { return error <= tolerance; }
};

std::ostream& operator<<(std::ostream& stream, const CheckResult& result);

namespace detail {

/// `gap / scale`, where no gap is no error.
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

/// Compares central differences with a derivative, by `error(ahead, behind, width, direction)`. Too
/// long a step bends and too short a one rounds, so the best step counts. A derivative of 0 is
/// measured against the longest step's gap.
template <class T, class Exec, class Error>
CheckResult check_slopes(const Element<T, Exec>& x, double epsilon, const CheckOptions& options,
                         const Error& error) {
  const auto ahead = x.space().empty();
  const auto behind = x.space().empty();
  const double size = element_norm(x);
  return run_trials("check_derivative", options, 4 * std::sqrt(epsilon), [&](Generator& generator) {
    const auto direction = generator.normal(x.space());
    const double unit = size > 0 ? size / element_norm(direction) : 1;
    double best = math::not_a_number<double>;
    double first_gap = best;
    for (int halvings = 0; std::ldexp(1, -halvings) > std::sqrt(epsilon) / 16; halvings += 2) {
      const double step = std::ldexp(unit, -halvings);
      lincomb(1, x, step, direction, ahead);
      lincomb(1, x, -step, direction, behind);
      const auto [gap, scale] = error(ahead, behind, 2 * step, direction);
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

/// Whether Re⟨A x, y⟩ = Re⟨x, A* y⟩.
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
    const auto back = adjoint(y);
    return detail::relative(
        std::abs(detail::math::real(element_inner(ax, y)) -
                 detail::math::real(element_inner(x, back))),
        element_norm(ax) * element_norm(y) + element_norm(x) * element_norm(back));
  };
  return detail::run_trials("check_adjoint", options, 16 * detail::epsilon_of<A>, error);
}

/// Whether `op.derivative(x)` agrees with differences of `op` around `x`.
template <Mapping A, Expression X>
CheckResult check_derivative(const A& op, const X& x, const CheckOptions& options = {}) {
  const auto point = detail::argument_in("check_derivative", op.domain(), x);
  const auto derivative = op.derivative(point);
  const auto error = [&](const auto& ahead, const auto& behind, double width,
                         const auto& direction) {
    const auto quotient = op(ahead);
    op.apply(-1 / width, behind, 1 / width, quotient);
    const auto slope = derivative(direction);
    return detail::Mismatch{detail::element_distance(quotient, slope), detail::element_norm(slope)};
  };
  return detail::check_slopes(point, detail::epsilon_of<A>, options, error);
}

}  // namespace tenspace
