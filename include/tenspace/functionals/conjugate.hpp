#pragma once

#include <tenspace/functionals/functional.hpp>

namespace tenspace::detail {

/// What every definition in terms of one inner functional passes on.
template <class F>
struct Derived {
  static constexpr auto locality = experimental::locality<F>;

  typename F::space_type space;
  F inner;

  bool has_prox() const { return inner.has_prox(); }
  bool is_local() const { return experimental::is_local(definition_of(inner)); }
  bool reads(const RawTensor& array) const { return detail::reads(definition_of(inner), array); }

  template <int N>
  auto inner_local(double step) const {
    return definition_of(inner).template local<N>(step);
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

/// The conjugate of a functional that names none. Moreau's identity gives its proximal, unless the
/// definition has a formula that rounds less.
template <class F>
struct Conjugate : Derived<F> {
  using Point = typename F::element_type;
  using Real = typename F::real_type;

  double value(const Point& y) const
    requires requires(const F& f) { definition_of(f).conjugate_value(y); }
  {
    return definition_of(this->inner).conjugate_value(y);
  }

  void gradient(const Point& y, const Point& out) const
    requires requires(const F& f) { definition_of(f).conjugate_gradient(y, out); }
  {
    definition_of(this->inner).conjugate_gradient(y, out);
  }

  void prox(double step, const Point& y, const Point& out) const {
    if constexpr (requires { definition_of(this->inner).conjugate_prox(step, y, out); }) {
      definition_of(this->inner).conjugate_prox(step, y, out);
    } else {
      const Point primal = this->space.empty();
      lincomb(1 / step, y, 0, y, primal);
      this->inner.prox(1 / step, primal, primal);
      lincomb(1, y, -step, primal, out);
    }
  }

  template <int N>
  auto local(double step) const {
    auto [rule, data] = this->template inner_local<N>(1 / step);
    return experimental::local_prox(MoreauRule<decltype(rule), Real>{rule, static_cast<Real>(step),
                                                                     static_cast<Real>(1 / step)},
                                    data);
  }

  F conjugate() const { return this->inner; }

  std::optional<double> lipschitz(Norms /*norms*/) const {
    const double convexity = this->inner.strong_convexity();
    return convexity > 0 ? std::optional(1 / convexity) : std::nullopt;
  }
};

}  // namespace tenspace::detail
