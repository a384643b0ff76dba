#pragma once

// The rules that make one functional from another. Each keeps a pointwise proximal pointwise.

#include <tenspace/functionals/conjugate.hpp>
#include <tenspace/space/inner.hpp>

namespace tenspace::detail {

/// `a x`, as an expression.
template <class Real, Expression X>
auto lazily_scaled(double a, const X& x) {
  return pointwise("gradient", Scale<Real>{static_cast<Real>(a)}, x);
}

/// `x + b y`, as an expression.
template <class Real, Expression X, Expression Y>
auto lazily_added(const X& x, double b, const Y& y) {
  return pointwise("gradient", Combine<Real>{1, static_cast<Real>(b)}, x, y);
}

/// A definition that adds an affine function to an inner one, or moves it.
template <class F>
struct SameCurvature : Derived<F> {
  double strong_convexity() const { return this->inner.strong_convexity(); }
  std::optional<double> lipschitz(Norms norms) const { return lipschitz_of(this->inner, norms); }
};

/// The same with an element as data.
template <class F>
struct DerivedWithData : SameCurvature<F> {
  typename F::element_type data;

  bool reads(const RawTensor& array) const {
    return shares_memory(raw_of(data.local()), array) || Derived<F>::reads(array);
  }

  /// `x + sign data`, as an expression.
  template <Expression X>
  auto plus_data(const X& x, double sign) const {
    return lazily_added<typename F::real_type>(x, sign,
                                               point_values<point_components<X>>(data.local()));
  }

  /// The data at a point is a Tuple of the element's value and the inner functional's data.
  template <int N, class Rule, class InnerData>
  auto with_data(const Rule& rule, const InnerData& inner_data) const {
    return experimental::local_prox(rule, zip("prox", point_values<N>(data.local()), inner_data));
  }
};

template <class Inner>
struct TranslatedRule {
  Inner inner;

  template <class V, class Data>
  TENSPACE_INLINE V operator()(const V& v, const Data& data) const {
    return member<0>(data) + inner(v - member<0>(data), member<1>(data));
  }
};

/// f(x - b).
template <class F>
struct Translated : DerivedWithData<F> {
  using Point = typename F::element_type;

  double value(const Point& x) const {
    const Point moved = shifted(x, this->space.empty());
    const double plain = wide_value(this->inner, moved);
    if (plain != math::infinity<double> || !this->has_prox()) return plain;
    // Adding and subtracting a large shift can round a projection out of its own set.
    constexpr double epsilon = math::epsilon<typename F::real_type>;
    const Point inside = this->inner.prox(epsilon, moved);
    const double rounding = 2 * epsilon * element_norm(x);
    return element_distance(inside, moved) <= rounding ? wide_value(this->inner, inside) : plain;
  }

  void gradient(const Point& x, const Point& out) const {
    this->inner.gradient(shifted(x, this->space.empty()), out);
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const {
    return experimental::visit_gradient(this->inner, this->plus_data(x, -1), visitor);
  }

  void prox(double step, const Point& x, const Point& out) const {
    this->inner.prox(step, shifted(x, out), out);
    lincomb(1, out, 1, this->data, out);
  }

  template <int N>
  auto local(double step) const {
    auto [rule, inner_data] = this->template inner_local<N>(step);
    return this->template with_data<N>(TranslatedRule<decltype(rule)>{rule}, inner_data);
  }

  auto conjugate() const { return this->inner.conjugate().tilted(this->data); }

 private:
  Point shifted(const Point& x, const Point& out) const {
    lincomb(1, x, -1, this->data, out);
    return out;
  }
};

template <class Inner, class Real>
struct TiltedRule {
  Inner inner;
  Real step;

  template <class V, class Data>
  TENSPACE_INLINE V operator()(const V& v, const Data& data) const {
    return inner(v - step * member<0>(data), member<1>(data));
  }
};

/// f(x) + Re⟨x, b⟩.
template <class F>
struct Tilted : DerivedWithData<F> {
  using Point = typename F::element_type;
  using Real = typename F::real_type;

  double value(const Point& x) const {
    return wide_value(this->inner, x) + math::real(element_inner(x, this->data));
  }

  void gradient(const Point& x, const Point& out) const {
    this->inner.gradient(x, out);
    lincomb(1, out, 1, this->data, out);
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const {
    return experimental::visit_gradient(
        this->inner, x, [&](const auto& own) { return visitor(this->plus_data(own, 1)); });
  }

  void prox(double step, const Point& x, const Point& out) const {
    lincomb(1, x, -step, this->data, out);
    this->inner.prox(step, out, out);
  }

  template <int N>
  auto local(double step) const {
    auto [rule, inner_data] = this->template inner_local<N>(step);
    return this->template with_data<N>(
        TiltedRule<decltype(rule), Real>{rule, static_cast<Real>(step)}, inner_data);
  }

  auto conjugate() const { return this->inner.conjugate().translated(this->data); }
};

template <class Inner, class Real>
struct RescaledRule {
  Inner inner;
  Real before;
  Real after;

  template <class V, class Data>
  TENSPACE_INLINE V operator()(const V& v, const Data& data) const {
    return after * inner(before * v, data);
  }
};

/// factor f(scale x), a family that is closed under conjugation.
template <class F>
struct Rescaled : Derived<F> {
  using Point = typename F::element_type;
  using Real = typename F::real_type;

  double factor;
  double scale;

  double value(const Point& x) const {
    return factor * wide_value(this->inner, scale == 1 ? x : scaled(scale, x, this->space.empty()));
  }

  void gradient(const Point& x, const Point& out) const {
    this->inner.gradient(scale == 1 ? x : scaled(scale, x, this->space.empty()), out);
    scaled(factor * scale, out, out);
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const {
    return experimental::visit_gradient(
        this->inner, lazily_scaled<Real>(scale, x),
        [&](const auto& own) { return visitor(lazily_scaled<Real>(factor * scale, own)); });
  }

  void prox(double step, const Point& x, const Point& out) const {
    this->inner.prox(curvature() * step, scale == 1 ? x : scaled(scale, x, out), out);
    scaled(1 / scale, out, out);
  }

  template <int N>
  auto local(double step) const {
    auto [rule, data] = this->template inner_local<N>(curvature() * step);
    return experimental::local_prox(
        RescaledRule<decltype(rule), Real>{rule, static_cast<Real>(scale),
                                           static_cast<Real>(1 / scale)},
        data);
  }

  auto conjugate() const {
    auto dual = this->inner.conjugate();
    return functional(Rescaled<decltype(dual)>{{this->space, dual}, factor, 1 / (factor * scale)});
  }

  double strong_convexity() const { return curvature() * this->inner.strong_convexity(); }

  std::optional<double> lipschitz(Norms norms) const {
    const auto own = lipschitz_of(this->inner, norms);
    return own ? std::optional(curvature() * *own) : std::nullopt;
  }

 private:
  double curvature() const { return factor * scale * scale; }

  static Point scaled(double by, const Point& x, const Point& out) {
    lincomb(by, x, 0, x, out);
    return out;
  }
};

/// f(x) + constant.
template <class F>
struct Raised : SameCurvature<F> {
  using Point = typename F::element_type;

  double constant;

  double value(const Point& x) const { return wide_value(this->inner, x) + constant; }
  void gradient(const Point& x, const Point& out) const { this->inner.gradient(x, out); }
  void prox(double step, const Point& x, const Point& out) const { this->inner.prox(step, x, out); }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const {
    return experimental::visit_gradient(this->inner, x, visitor);
  }

  template <int N>
  auto local(double step) const {
    return this->template inner_local<N>(step);
  }

  auto conjugate() const { return this->inner.conjugate() - constant; }
};

/// f(x) + factor ‖x‖².
template <class F>
struct PlusQuadratic : Derived<F> {
  using Point = typename F::element_type;
  using Real = typename F::real_type;

  double factor;

  double value(const Point& x) const {
    return wide_value(this->inner, x) + factor * math::square(element_norm(x));
  }

  void gradient(const Point& x, const Point& out) const {
    lincomb(1, this->inner.gradient(x), 2 * factor, x, out);
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const {
    return experimental::visit_gradient(this->inner, x, [&](const auto& own) {
      return visitor(lazily_added<Real>(own, 2 * factor, x));
    });
  }

  void prox(double step, const Point& x, const Point& out) const {
    lincomb(damping(step), x, 0, x, out);
    this->inner.prox(damping(step) * step, out, out);
  }

  template <int N>
  auto local(double step) const {
    auto [rule, data] = this->template inner_local<N>(damping(step) * step);
    return experimental::local_prox(
        RescaledRule<decltype(rule), Real>{rule, static_cast<Real>(damping(step)), 1}, data);
  }

  double conjugate_value(const Point& y) const {
    if (factor == 0) return wide_value(this->inner.conjugate(), y);
    const Point best = this->space.empty();
    conjugate_gradient(y, best);
    return math::real(element_inner(best, y)) - value(best);
  }

  /// The point at which the conjugate's supremum is reached.
  void conjugate_gradient(const Point& y, const Point& out) const {
    if (factor == 0) return this->inner.conjugate().gradient(y, out);
    lincomb(0.5 / factor, y, 0, y, out);
    this->inner.prox(0.5 / factor, out, out);
  }

  double strong_convexity() const { return this->inner.strong_convexity() + 2 * factor; }

  std::optional<double> lipschitz(Norms norms) const {
    const auto own = lipschitz_of(this->inner, norms);
    return own ? std::optional(*own + 2 * factor) : std::nullopt;
  }

 private:
  double damping(double step) const { return 1 / (1 + 2 * step * factor); }
};

}  // namespace tenspace::detail
