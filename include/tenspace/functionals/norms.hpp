#pragma once

// Norms, and the indicator functions of norm balls, which are the conjugates of the dual norms.

#include <tenspace/functionals/detail/threshold.hpp>
#include <tenspace/functionals/huber.hpp>

namespace tenspace {
namespace detail {

/// coefficient ‖x‖².
FunctionalHandle squared_norm_on(const char* call, const ErasedSpace::Handle& space,
                                 double coefficient);

FunctionalHandle norm_on(const ErasedSpace::Handle& space);

/// Gives an entry a new modulus, clipped to `limit`, and keeps its sign or phase.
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
                             : thresholds.threshold_to_sum(levels.copy(), weights, step);
    store("prox", map(WithModulus{limit}, x.local(), levels), out.local());
  }

  void conjugate_prox(double /*step*/, const Point& y, const Point& out) const {
    const auto levels = moduli(y);
    if (thresholds.total(levels, weights) <= 1) return out.assign(y);
    thresholds.threshold_to_sum(levels, weights, 1);
    store("prox", map(WithModulus{math::infinity<double>}, y.local(), levels), out.local());
  }

  static Levels<Exec> moduli(const Point& x) {
    return evaluated("linf", astype<double>(absolute(x.local())));
  }
};

}  // namespace detail

/// The zero functional. Its convex conjugate is the indicator function of the origin.
template <class T, class Exec>
auto zero_functional(const TensorSpace<T, Exec>& space) {
  return Functional<T, Exec>(detail::squared_norm_on("zero_functional", detail::erased(space), 0));
}

/// The ℓ1 norm ∫ |x|. Its proximal operator is soft thresholding.
template <class T, class Exec>
auto l1(const TensorSpace<T, Exec>& space) {
  return Functional<T, Exec>(detail::huber_on("l1", detail::erased(space), 0, 0));
}

/// The ℓ2 norm ‖x‖ of the space.
template <class T, class Exec>
auto l2(const TensorSpace<T, Exec>& space) {
  return Functional<T, Exec>(detail::norm_on(detail::erased(space)));
}

/// The squared ℓ2 norm ‖x‖², with no factor ½.
template <class T, class Exec>
auto l2_squared(const TensorSpace<T, Exec>& space) {
  return Functional<T, Exec>(detail::squared_norm_on("l2_squared", detail::erased(space), 1));
}

/// The ℓ∞ norm max |x|.
template <class T, class Exec>
auto linf(const TensorSpace<T, Exec>& space) {
  structure_of(space)->require_inner_product("linf");
  return detail::functional(detail::MaxNorm<T, Exec>{space});
}

/// The indicator function of the ℓ1 ball ∫ |x| ≤ `radius`. The radius must be positive.
template <class T, class Exec>
auto l1_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("l1_ball", "the radius", radius);
  return (radius * linf(space)).conjugate();
}

/// The indicator function of the ℓ2 ball ‖x‖ ≤ `radius`. The radius must be positive.
template <class T, class Exec>
auto l2_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("l2_ball", "the radius", radius);
  return (radius * l2(space)).conjugate();
}

/// The indicator function of the ℓ∞ ball max |x| ≤ `radius`. The radius must be positive.
template <class T, class Exec>
auto linf_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("linf_ball", "the radius", radius);
  return (radius * l1(space)).conjugate();
}

}  // namespace tenspace
