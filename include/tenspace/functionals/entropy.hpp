#pragma once

// The Kullback-Leibler divergence, in each of its two arguments.

#include <tenspace/functionals/pointwise.hpp>

namespace tenspace {
namespace detail {

/// The root of z² - b z = c that is not negative, for c ≥ 0, without cancellation.
template <class Real>
TENSPACE_INLINE Real upper_root(Real b, Real c) {
  const Real far = math::hypot(b / 2, std::sqrt(c)) + math::absolute(b / 2);
  return b >= 0 ? far : c / far;
}

/// a log(a / b), which is 0 where a is.
template <class Real>
TENSPACE_INLINE Real relative_entropy(Real a, Real b) {
  const Real ratio = a / b;
  const bool is_normal = ratio >= math::smallest_normal<Real> && ratio <= math::largest<Real>;
  return a == 0 ? 0 : a * (is_normal ? std::log(ratio) : std::log(a) - std::log(b));
}

/// Lambert's W(exp(z)), the w with w + log w = z. Newton's method falls to log w from above.
template <class Real>
TENSPACE_INLINE Real wright_omega(Real z) {
  if (math::isinf(z)) return z > 0 ? z : 0;
  Real log_w = z > 1 ? std::log(z) : z;
  for (int round = 0; round < 6; ++round) {
    const Real w = std::exp(log_w);
    log_w -= (w + log_w - z) / (w + 1);
  }
  return z > 1 ? z - log_w : std::exp(log_w);
}

struct KlPsi;
struct CrossEntropyPsi;

struct KlDualPsi {
  using Dual = KlPsi;

  template <class Real>
  TENSPACE_INLINE static Real value(Real y, Real g) {
    if (y > 1) return math::infinity<Real>;
    return g == 0 ? 0 : -g * std::log1p(-y);
  }

  /// It stays below 1, where rounding would put it on the pole.
  template <class Real>
  TENSPACE_INLINE static Real prox(Real step, Real y, Real g) {
    const Real least = g > 0 ? math::epsilon<Real> / 2 : 0;
    return 1 - math::maximum(upper_root(1 - y, step * g), least);
  }

  template <class Real>
  TENSPACE_INLINE static Real slope(Real y, Real g) {
    if (y > 1) return math::not_a_number<Real>;
    return g == 0 ? 0 : g / (1 - y);
  }
};

struct KlPsi {
  using Dual = KlDualPsi;

  template <class Real>
  TENSPACE_INLINE static Real value(Real x, Real g) {
    if (x < 0) return math::infinity<Real>;
    return x - g + relative_entropy(g, x);
  }

  template <class Real>
  TENSPACE_INLINE static Real prox(Real step, Real x, Real g) {
    return upper_root(x - step, step * g);
  }

  template <class Real>
  TENSPACE_INLINE static Real slope(Real x, Real g) {
    if (x < 0) return math::not_a_number<Real>;
    return g == 0 ? 1 : 1 - g / x;
  }
};

struct CrossEntropyDualPsi {
  using Dual = CrossEntropyPsi;

  template <class Real>
  TENSPACE_INLINE static Real value(Real y, Real g) {
    return g == 0 ? 0 : g * std::expm1(y);
  }

  template <class Real>
  TENSPACE_INLINE static Real prox(Real step, Real y, Real g) {
    const Real offset = std::log(step) + std::log(g);
    const Real w = wright_omega(y + offset);
    return w > 1 ? std::log(w) - offset : y - w;
  }

  template <class Real>
  TENSPACE_INLINE static Real slope(Real y, Real g) {
    return g == 0 ? 0 : g * std::exp(y);
  }
};

struct CrossEntropyPsi {
  using Dual = CrossEntropyDualPsi;

  template <class Real>
  TENSPACE_INLINE static Real value(Real x, Real g) {
    if (x < 0) return math::infinity<Real>;
    return g - x + relative_entropy(x, g);
  }

  template <class Real>
  TENSPACE_INLINE static Real prox(Real step, Real x, Real g) {
    return step * wright_omega(x / step + std::log(g) - std::log(step));
  }

  template <class Real>
  TENSPACE_INLINE static Real slope(Real x, Real g) {
    return std::log(x / g);
  }
};

template <class Psi, class T, class Exec, ExpressionOrScalar X>
auto entropy(const char* call, const TensorSpace<T, Exec>& space, const X& data) {
  static_assert(std::floating_point<T>, "tenspace: an entropy needs a real space");
  const auto g = datum_in(call, space, data);
  if (!holds_everywhere(call, space, g >= T(0)))
    refuse(call, "the data must not be negative or NaN");
  return integral_of(call, space, Psi{}, g);
}

}  // namespace detail

// The data g ≥ 0 is a number, or an Element, which is shared. 0 log 0 is 0.

/// ∫ x - g + g log(g / x): the data term for Poisson counts g with the means x.
template <class T, class Exec, ExpressionOrScalar X = int>
auto kullback_leibler(const TensorSpace<T, Exec>& space, const X& data = 1) {
  return detail::entropy<detail::KlPsi>("kullback_leibler", space, data);
}

/// ∫ g - x + x log(x / g).
template <class T, class Exec, ExpressionOrScalar X = int>
auto kl_cross_entropy(const TensorSpace<T, Exec>& space, const X& data = 1) {
  return detail::entropy<detail::CrossEntropyPsi>("kl_cross_entropy", space, data);
}

}  // namespace tenspace
