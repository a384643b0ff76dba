#pragma once

#include <functional>

#include <tenspace/functionals/derived.hpp>
#include <tenspace/operators/checks.hpp>

namespace tenspace {

/// What a user knows of a functional. Any member may be left out. An `out` never overlaps its `x`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct FunctionalParts {
  using Point = Element<T, Exec>;

  std::function<double(const Point& x)> value = {};

  /// Sets `out` to the plain derivatives by the entries; for complex ones, by the real part plus i
  /// times by the imaginary part. The library divides by the weights to get the gradient.
  std::function<void(const Point& x, const Point& out)> partial_derivatives = {};

  /// In the space's own norm.
  std::function<void(double step, const Point& x, const Point& out)> prox = {};

  std::function<double(const Point& y)> conjugate_value = {};
  std::optional<double> lipschitz = {};
  double strong_convexity = 0;
};

namespace detail {

template <class T, class Exec>
struct UserDefinition {
  using Point = Element<T, Exec>;

  TensorSpace<T, Exec> space;
  FunctionalParts<T, Exec> parts;

  double value(const Point& x) const {
    if (!parts.value) refuse("functional", "its value is not known");
    return parts.value(x);
  }

  double conjugate_value(const Point& y) const {
    if (!parts.conjugate_value) refuse("functional", "the value of its conjugate is not known");
    return parts.conjugate_value(y);
  }

  void gradient(const Point& x, const Point& out) const {
    if (!parts.partial_derivatives) refuse("gradient", "this functional has no known gradient");
    const Point plain = space.empty();
    parts.partial_derivatives(x, plain);
    const auto& weights = structure_of(space)->flat;
    weigh<T, Exec>(Weigh::divide, weights, plain.local(), plain.local());
    lincomb(1 / weights.constant, plain, 0, plain, out);
  }

  void prox(double step, const Point& x, const Point& out) const {
    parts.prox(step, shares_memory(x.local(), out.local()) ? x.copy() : x, out);
  }

  bool has_prox() const { return static_cast<bool>(parts.prox); }
  double strong_convexity() const { return parts.strong_convexity; }
  std::optional<double> lipschitz(Norms /*norms*/) const { return parts.lipschitz; }
};

}  // namespace detail

/// A user's own functional of whole elements: `custom_functional(X, {.value = ..., .prox = ...})`.
template <class T, class Exec>
auto custom_functional(const TensorSpace<T, Exec>& space,
                       const std::type_identity_t<FunctionalParts<T, Exec>>& parts) {
  const char* const call = "custom_functional";
  structure_of(space)->require_inner_product(call);
  detail::require_within(call, "lipschitz", parts.lipschitz.value_or(0), 0, HUGE_VAL);
  detail::require_within(call, "strong_convexity", parts.strong_convexity, 0, HUGE_VAL);
  return detail::functional(detail::UserDefinition<T, Exec>{space, parts});
}

/// Whether `f.gradient(x)` agrees with differences of `f` around `x`.
template <Objective F, Expression X>
CheckResult check_derivative(const F& f, const X& x, const CheckOptions& options = {}) {
  const auto point = detail::argument_in("check_derivative", f.space(), x);
  const auto gradient = f.gradient(point);
  const auto error = [&](const auto& ahead, const auto& behind, double width,
                         const auto& direction) {
    const double quotient = (wide_value(f, ahead) - wide_value(f, behind)) / width;
    const double slope = detail::math::real(detail::element_inner(gradient, direction));
    const double usual_slope = detail::element_norm(gradient) * detail::element_norm(direction) /
                               std::sqrt(static_cast<double>(point.size()));
    return detail::Mismatch{std::abs(quotient - slope), std::max(std::abs(slope), usual_slope)};
  };
  return detail::check_slopes(point, detail::math::epsilon<typename F::real_type>, options, error);
}

}  // namespace tenspace
