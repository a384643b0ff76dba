#pragma once

// Functionals made of several, or of one and an operator.

#include <tenspace/functionals/any_functional.hpp>
#include <tenspace/functionals/derived.hpp>
#include <tenspace/operators/local.hpp>
#include <tenspace/operators/operator_norm.hpp>

namespace tenspace {
namespace detail {

/// The norm of A's linear part, if A is affine and it can be had in this way.
template <Mapping A>
std::optional<double> norm_by(Norms norms, const A& op) {
  if (!op.is_affine()) return std::nullopt;
  const auto linear = op.derivative(op.domain().zero());
  return norms == Norms::estimated ? operator_norm(linear) : linear.known_norm();
}

template <class F, class G>
struct FunctionalSum {
  using Point = typename F::element_type;

  typename F::space_type space;
  F f;
  G g;

  double value(const Point& x) const { return wide_value(f, x) + wide_value(g, x); }

  void gradient(const Point& x, const Point& out) const {
    const Point second = g.gradient(x);
    f.gradient(x, out);
    lincomb(1, out, 1, second, out);
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const {
    return experimental::visit_gradient(f, x, [&](const auto& first) {
      return experimental::visit_gradient(g, x, [&](const auto& second) {
        return visitor(lazily_added<typename F::real_type>(first, 1, second));
      });
    });
  }

  double strong_convexity() const { return f.strong_convexity() + g.strong_convexity(); }

  std::optional<double> lipschitz(Norms norms) const {
    const auto first = lipschitz_of(f, norms);
    const auto second = lipschitz_of(g, norms);
    return first && second ? std::optional(*first + *second) : std::nullopt;
  }

  bool reads(const RawTensor& array) const {
    return detail::reads(definition_of(f), array) || detail::reads(definition_of(g), array);
  }
};

/// f(A(x)).
template <class F, class A>
struct Composed {
  using Point = typename A::domain_type::element_type;

  typename A::domain_type space;
  F f;
  A op;

  double value(const Point& x) const { return wide_value(f, op(x)); }

  void gradient(const Point& x, const Point& out) const {
    const auto outer = op(x);
    f.gradient(outer, outer);
    // A user's derivative may keep its point, which `out` may be.
    op.derivative(op.is_linear() ? x : x.copy()).adjoint().apply(outer, out);
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const
    requires(point_components<X> == 0)
  {
    const auto factor = adjoint_factor(op.domain(), op.range());
    if (!factor || partition_of(space) != nullptr) return false;
    bool result = false;
    experimental::visit_local(op, [&](const auto& matrix) {
      const auto image = experimental::forward(matrix, x);
      result = experimental::visit_gradient(f, image, [&](const auto& outer) {
        return visitor(lazily_scaled<typename F::real_type>(
            *factor, experimental::conj_transpose(matrix, outer)));
      });
    });
    return result;
  }

  std::optional<double> lipschitz(Norms norms) const {
    const auto own = lipschitz_of(f, norms);
    const auto norm = own ? norm_by(norms, op) : std::nullopt;
    return own && norm ? std::optional(*own * *norm * *norm) : std::nullopt;
  }

  bool reads(const RawTensor& array) const {
    return detail::reads(definition_of(f), array) || detail::reads(action_of(op), array);
  }
};

}  // namespace detail

/// x ↦ f(x) + g(x). It has a value and a gradient, but no proximal.
template <Objective F, Objective G>
auto operator+(const F& f, const G& g) {
  detail::require_same_space("f + g", f.space(), g.space());
  return detail::functional(detail::FunctionalSum<F, G>{f.space(), f, g});
}

/// x ↦ f(A(x)). It has a value and a gradient, but no proximal.
template <Objective F, Mapping A>
auto operator*(const F& f, const A& op) {
  detail::require_same_space("f * A (the space of f and the range of A)", f.space(), op.range());
  return detail::functional(detail::Composed<F, A>{op.domain(), f, op});
}

}  // namespace tenspace
