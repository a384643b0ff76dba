#pragma once

// Norms, and the balls that are their conjugates.

#include <tenspace/functionals/pointwise.hpp>
#include <tenspace/functionals/threshold.hpp>

namespace tenspace {
namespace detail {

struct ZeroPsi;
struct ModulusPsi;

struct OriginPsi {
  using Dual = ZeroPsi;

  template <class T>
  TENSPACE_INLINE static double value(const T& x) {
    return indicator(math::absolute(x));
  }

  template <class T>
  TENSPACE_INLINE static T prox(real_t<T> /*step*/, const T& /*x*/) {
    return T(0);
  }
};

struct ZeroPsi {
  using Dual = OriginPsi;
  static constexpr double lipschitz = 0;

  template <class T>
  TENSPACE_INLINE static real_t<T> value(const T& /*x*/) {
    return 0;
  }

  template <class T>
  TENSPACE_INLINE static T prox(real_t<T> /*step*/, const T& x) {
    return x;
  }

  template <class T>
  TENSPACE_INLINE static T slope(const T& /*x*/) {
    return T(0);
  }
};

struct UnitDiscPsi {
  using Dual = ModulusPsi;

  template <class T>
  TENSPACE_INLINE static double value(const T& y) {
    return indicator(math::absolute(y) - (1 + slack<T>));
  }

  template <class T>
  TENSPACE_INLINE static T prox(real_t<T> /*step*/, const T& y) {
    return math::divide(y, math::maximum(math::absolute(y), real_t<T>(1)));
  }
};

struct ModulusPsi {
  using Dual = UnitDiscPsi;

  template <class T>
  TENSPACE_INLINE static real_t<T> value(const T& x) {
    return math::absolute(x);
  }

  template <class T>
  TENSPACE_INLINE static T prox(real_t<T> step, const T& x) {
    return math::maximum(math::absolute(x) - step, real_t<T>(0)) * math::sign(x);
  }

  template <class T>
  TENSPACE_INLINE static T slope(const T& x) {
    return math::sign(x);
  }
};

template <class Real>
struct ShrinkRule {
  Real factor;

  template <class V>
  TENSPACE_INLINE V operator()(const V& v, experimental::NoData /*data*/) const {
    return factor * v;
  }
};

/// coefficient ‖x‖².
template <class T, class Exec>
struct L2Squared {
  static constexpr auto locality = experimental::Locality::entrywise;

  TensorSpace<T, Exec> space;
  double coefficient;

  double value(const Element<T, Exec>& x) const {
    return coefficient * math::square(element_norm(x));
  }

  void gradient(const Element<T, Exec>& x, const Element<T, Exec>& out) const {
    lincomb(2 * coefficient, x, 0, x, out);
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const {
    return visitor(lazily_scaled<real_t<T>>(2 * coefficient, x));
  }

  template <int N>
  auto local(double step) const {
    using Real = real_t<T>;
    return experimental::local_prox(
        ShrinkRule<Real>{static_cast<Real>(1 / (1 + 2 * coefficient * step))});
  }

  auto conjugate() const { return functional(L2Squared{space, 1 / (4 * coefficient)}); }
  double strong_convexity() const { return 2 * coefficient; }
  std::optional<double> lipschitz(Norms /*norms*/) const { return 2 * coefficient; }
};

template <class T, class Exec>
struct L2Norm {
  using Point = Element<T, Exec>;

  TensorSpace<T, Exec> space;

  double value(const Point& x) const { return element_norm(x); }
  double conjugate_value(const Point& y) const { return indicator(value(y) - (1 + slack<T>)); }

  void prox(double step, const Point& x, const Point& out) const {
    lincomb(1 - step / math::maximum(value(x), step), x, 0, x, out);
  }

  void conjugate_prox(double /*step*/, const Point& y, const Point& out) const {
    lincomb(1 / math::maximum(value(y), 1.0), y, 0, y, out);
  }

  void gradient(const Point& x, const Point& out) const {
    const double length = value(x);
    lincomb(length == 0 ? 0 : 1 / length, x, 0, x, out);
  }
};

/// An entry with another modulus, of at most `limit`.
struct WithModulus {
  double limit;

  template <class T>
  TENSPACE_INLINE T operator()(const T& x, double modulus) const {
    return static_cast<real_t<T>>(math::minimum(modulus, limit)) * math::sign(x);
  }
};

template <class T, class Exec>
struct MaxNorm {
  using Point = Element<T, Exec>;

  TensorSpace<T, Exec> space;
  Levels<Exec> weights = Thresholds<Exec>::weights_of(*structure_of(space));
  Thresholds<Exec> thresholds{partition_of(space)};

  double value(const Point& x) const { return x.size() == 0 ? 0 : thresholds.largest(moduli(x)); }

  double conjugate_value(const Point& y) const {
    return indicator(thresholds.total(moduli(y), weights) - (1 + sum_slack<T>(y.size())));
  }

  void prox(double step, const Point& x, const Point& out) const {
    const auto levels = moduli(x);
    const double limit = thresholds.total(levels, weights) <= step
                             ? 0
                             : thresholds.keep_excess(levels.copy(), weights, step);
    store("prox", map(WithModulus{limit}, x.local(), levels), out.local());
  }

  void conjugate_prox(double /*step*/, const Point& y, const Point& out) const {
    const auto levels = moduli(y);
    if (thresholds.total(levels, weights) <= 1) return out.assign(y);
    thresholds.keep_excess(levels, weights, 1);
    store("prox", map(WithModulus{math::infinity<double>}, y.local(), levels), out.local());
  }

  static Levels<Exec> moduli(const Point& x) {
    return evaluated("linf", astype<double>(absolute(x.local())));
  }
};

}  // namespace detail

/// 0 everywhere. Its conjugate is the indicator of the origin.
template <class T, class Exec>
auto zero_functional(const TensorSpace<T, Exec>& space) {
  return detail::integral_of("zero_functional", space, detail::ZeroPsi{});
}

/// ∫ |x|.
template <class T, class Exec>
auto l1(const TensorSpace<T, Exec>& space) {
  return detail::integral_of("l1", space, detail::ModulusPsi{});
}

/// ‖x‖.
template <class T, class Exec>
auto l2(const TensorSpace<T, Exec>& space) {
  structure_of(space)->require_inner_product("l2");
  return detail::functional(detail::L2Norm<T, Exec>{space});
}

/// ‖x‖², with no factor ½.
template <class T, class Exec>
auto l2_squared(const TensorSpace<T, Exec>& space) {
  structure_of(space)->require_inner_product("l2_squared");
  return detail::functional(detail::L2Squared<T, Exec>{space, 1});
}

/// max |x|.
template <class T, class Exec>
auto linf(const TensorSpace<T, Exec>& space) {
  structure_of(space)->require_inner_product("linf");
  return detail::functional(detail::MaxNorm<T, Exec>{space});
}

/// 0 where ∫ |x| ≤ `radius`, and infinite elsewhere. The radius of any ball must be positive.
template <class T, class Exec>
auto l1_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("l1_ball", "the radius", radius);
  return (radius * linf(space)).conjugate();
}

/// The same for ‖x‖.
template <class T, class Exec>
auto l2_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("l2_ball", "the radius", radius);
  return (radius * l2(space)).conjugate();
}

/// The same for max |x|.
template <class T, class Exec>
auto linf_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("linf_ball", "the radius", radius);
  return (radius * l1(space)).conjugate();
}

}  // namespace tenspace
