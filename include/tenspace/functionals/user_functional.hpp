#pragma once

#include <functional>

#include <tenspace/functionals/detail/called.hpp>
#include <tenspace/operators/checks.hpp>

namespace tenspace {

/// The callbacks and constants that define a `custom_functional`. Any member may be omitted. An
/// `out` never overlaps its `x`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct FunctionalParts {
  using Point = Element<T, Exec>;

  /// The value f(x).
  std::function<double(const Point& x)> value = {};

  /// Sets `out` to the partial derivatives with respect to the entries; for complex ones,
  /// ∂/∂Re + i ∂/∂Im. The library divides by the space's weights to get the gradient.
  std::function<void(const Point& x, const Point& out)> partial_derivatives = {};

  /// The proximal operator, in the space's own norm.
  std::function<void(double step, const Point& x, const Point& out)> prox = {};

  /// The value f*(y) of the convex conjugate.
  std::function<double(const Point& y)> conjugate_value = {};
  std::optional<double> lipschitz = {};  ///< a Lipschitz constant of the gradient
  double strong_convexity = 0;           ///< the strong convexity modulus
};

namespace detail {

template <class T, class Exec>
FunctionalFunctions erased_parts(const FunctionalParts<T, Exec>& parts) {
  using Point = const ErasedElement&;
  const auto erased_value = [](const auto& value) -> FunctionalFunctions::Value {
    if (!value) return {};
    return [value](Point x) { return value(typed<T, Exec>(x)); };
  };
  FunctionalFunctions functions{
      .value = erased_value(parts.value),
      .conjugate_value = erased_value(parts.conjugate_value),
      .lipschitz = [known = parts.lipschitz](Norms /*norms*/) { return known; },
      .strong_convexity = parts.strong_convexity};
  if (parts.prox) {
    functions.prox = [prox = parts.prox](double step, Point x, Point out) {
      prox(step, typed<T, Exec>(x), typed<T, Exec>(out));
    };
  }
  if (parts.partial_derivatives) {
    functions.gradient = [partial = parts.partial_derivatives](double /*step*/, Point x,
                                                               Point out) {
      const auto plain = typed<T, Exec>(out);
      partial(typed<T, Exec>(x), plain);
      weigh<T, Exec>(Weigh::divide, structure_of(plain.space())->flat, plain.local(),
                     plain.local());
      out.lincomb(1 / out.space->weight, out, 0, out);
    };
  }
  return functions;
}

}  // namespace detail

/// Makes a functional from callbacks on whole elements:
/// `custom_functional(X, {.value = ..., .prox = ...})`.
template <class T, class Exec>
auto custom_functional(const TensorSpace<T, Exec>& space,
                       const std::type_identity_t<FunctionalParts<T, Exec>>& parts) {
  const char* const call = "custom_functional";
  structure_of(space)->require_inner_product(call);
  detail::require_within(call, "lipschitz", parts.lipschitz.value_or(0), 0, HUGE_VAL);
  detail::require_within(call, "strong_convexity", parts.strong_convexity, 0, HUGE_VAL);
  return Functional<T, Exec>(
      detail::functional_from(detail::erased(space), detail::erased_parts(parts)));
}

/// Checks `f.gradient(x)` against central finite differences of `f` around `x`.
template <Objective F, Expression X>
CheckResult check_derivative(const F& f, const X& x, const CheckOptions& options = {}) {
  const auto point = detail::argument_in("check_derivative", f.space(), x);
  const auto gradient = f.gradient(point);
  const auto error = [&](const auto& ahead, const auto& behind, double width,
                         const auto& direction) {
    const double quotient =
        (handle_of(f)->value(detail::erased(ahead)) - handle_of(f)->value(detail::erased(behind))) /
        width;
    const double slope = detail::math::real(detail::element_inner(gradient, direction));
    const double usual_slope = detail::element_norm(gradient) * detail::element_norm(direction) /
                               std::sqrt(static_cast<double>(point.size()));
    return detail::Mismatch{std::abs(quotient - slope), std::max(std::abs(slope), usual_slope)};
  };
  return detail::check_directional_derivatives(point, detail::math::epsilon<typename F::real_type>,
                                               options, error);
}

}  // namespace tenspace
