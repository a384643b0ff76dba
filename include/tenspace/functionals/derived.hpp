#pragma once

// The rules that make one functional from another. Each keeps a pointwise proximal pointwise.

#include <tenspace/functionals/functional.hpp>
#include <tenspace/space/inner.hpp>

namespace tenspace::detail {

/// What every definition in terms of one inner functional passes on.
template <class F>
struct Derived {
  static constexpr auto locality = experimental::locality<F>;

  typename F::space_type space;
  F inner;

  bool is_local() const { return experimental::is_local(definition_of(inner)); }
  bool reads(const RawTensor& array) const { return detail::reads(definition_of(inner), array); }

  template <int N>
  auto inner_local(double step) const {
    return definition_of(inner).template local<N>(step);
  }
};

/// The same with an element as data.
template <class F>
struct DerivedWithData : Derived<F> {
  typename F::element_type data;

  double strong_convexity() const { return this->inner.strong_convexity(); }

  bool reads(const RawTensor& array) const {
    return shares_memory(raw_of(data.tensor()), array) || Derived<F>::reads(array);
  }

  /// The data at a point is a Tuple of the element's value and the inner functional's data.
  template <int N, class Rule, class InnerData>
  auto with_data(const Rule& rule, const InnerData& inner_data) const {
    return experimental::local_prox(rule, zip("prox", point_values<N>(data.tensor()), inner_data));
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

template <class F>
struct Tilted;

/// f(x - b).
template <class F>
struct Translated : DerivedWithData<F> {
  using Point = typename F::element_type;

  double value(const Point& x) const { return this->inner(shifted(x, this->space.empty())); }
  void gradient(const Point& x, const Point& out) const {
    this->inner.gradient(shifted(x, out), out);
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

  auto conjugate() const {
    auto dual = this->inner.conjugate();
    return functional(Tilted<decltype(dual)>{{{this->space, dual}, this->data}});
  }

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
    return this->inner(x) + math::real(element_inner(x, this->data));
  }

  void gradient(const Point& x, const Point& out) const {
    this->inner.gradient(x, out);
    lincomb(1, out, 1, this->data, out);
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
  Real scale;
  Real inverse_scale;

  template <class V, class Data>
  TENSPACE_INLINE V operator()(const V& v, const Data& data) const {
    return inverse_scale * inner(scale * v, data);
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
    return factor * this->inner(scale == 1 ? x : scaled(scale, x, this->space.empty()));
  }

  void gradient(const Point& x, const Point& out) const {
    this->inner.gradient(scaled(scale, x, out), out);
    scaled(factor * scale, out, out);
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

 private:
  double curvature() const { return factor * scale * scale; }

  static Point scaled(double by, const Point& x, const Point& out) {
    lincomb(by, x, 0, x, out);
    return out;
  }
};

template <class Inner, class Real>
struct MoreauRule {
  Inner inner;
  Real step;
  Real inverse_step;

  template <class V, class Data>
  TENSPACE_INLINE V operator()(const V& v, const Data& data) const {
    return v - step * inner(inverse_step * v, data);
  }
};

/// The conjugate of a functional that has no formula for it. Moreau's identity gives its proximal.
template <class F>
struct MoreauConjugate : Derived<F> {
  using Point = typename F::element_type;
  using Real = typename F::real_type;

  void prox(double step, const Point& x, const Point& out) const {
    const Point primal = this->space.empty();
    lincomb(1 / step, x, 0, x, primal);
    this->inner.prox(1 / step, primal, primal);
    lincomb(1, x, -step, primal, out);
  }

  template <int N>
  auto local(double step) const {
    auto [rule, data] = this->template inner_local<N>(1 / step);
    return experimental::local_prox(MoreauRule<decltype(rule), Real>{rule, static_cast<Real>(step),
                                                                     static_cast<Real>(1 / step)},
                                    data);
  }

  F conjugate() const { return this->inner; }
};

}  // namespace tenspace::detail
