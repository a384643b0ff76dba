#pragma once

// The values, proximals and derivatives of the Kullback-Leibler divergence, in each of its two
// arguments, and those of their conjugates. `g` is the data.

#include <tenspace/math/real.hpp>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// The root of z² - b z = c that is not negative, for c ≥ 0, without cancellation or overflow.
template <class Real>
TENSPACE_INLINE Real upper_root(Real b, Real c) {
  const Real half = std::fabs(b / 2);
  const Real root = std::sqrt(c);
  const Real larger = half > root ? half : root;
  const Real smaller = half > root ? root : half;
  const Real ratio = smaller / larger;
  const Real far = larger * std::sqrt(1 + (larger == 0 ? 0 : ratio * ratio)) + half;
  const Real near = c / far;
  return b >= 0 ? far : near;
}

template <class Real>
TENSPACE_INLINE Real kl_prox(Real step, Real x, Real g) {
  return upper_root(x - step, step * g);
}

/// The proximal of the divergence's conjugate. It stays below 1, where rounding would put it on the
/// pole.
template <class Real>
TENSPACE_INLINE Real kl_dual_prox(Real step, Real y, Real g) {
  const Real least = g > 0 ? math::epsilon<Real> / 2 : 0;
  const Real gap = upper_root(1 - y, step * g);
  return 1 - (gap < least ? least : gap);
}

/// Lambert's W(exp(z)), the w with w + log w = z. Newton's method converges to log w from above.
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

/// a log(a / b) - a + b, where 0 log 0 is 0. Near a = b the terms cancel, so it takes Loader's
/// series in v = (a - b) / (a + b) there.
template <class Real>
TENSPACE_INLINE Real kl_div(Real a, Real b) {
  const Real v = (a / 2 - b / 2) / (a / 2 + b / 2);
  if (std::fabs(v) < Real(0.125)) {
    Real series = 0;
    for (int power = sizeof(Real) == 4 ? 9 : 19; power > 1; power -= 2)
      series = v * v * (series + 1 / static_cast<Real>(power));
    return v * (a - b + 2 * series * a);
  }
  const Real ratio = a / b;
  const bool is_normal = ratio >= math::smallest_normal<Real> && ratio <= math::largest<Real>;
  return b - a + (a == 0 ? 0 : a * (is_normal ? std::log(ratio) : std::log(a) - std::log(b)));
}

/// Evaluates any entropy leaf except `kl_prox` and `kl_dual_prox`, which are kept apart because a
/// CPU can vectorise them.
template <class Real>
TENSPACE_INLINE Real entropy_leaf(Leaf leaf, Real step, Real x, Real g) {
  constexpr Real infinity = math::infinity<Real>;
  if (const bool is_kl = leaf == Leaf::kl_value; is_kl || leaf == Leaf::cross_entropy_value) {
    return x < 0 ? infinity : kl_div(is_kl ? g : x, is_kl ? x : g);
  }
  if (leaf == Leaf::kl_dual_value) return x > 1 ? infinity : g == 0 ? 0 : -g * std::log1p(-x);
  if (leaf == Leaf::cross_entropy_dual_value) return g == 0 ? 0 : g * std::expm1(x);
  if (leaf == Leaf::kl_derivative) return x < 0 ? math::not_a_number<Real> : g == 0 ? 1 : 1 - g / x;
  if (leaf == Leaf::kl_dual_derivative) {
    return x > 1 ? math::not_a_number<Real> : g == 0 ? 0 : g / (1 - x);
  }
  if (leaf == Leaf::cross_entropy_derivative) return std::log(x / g);
  if (leaf == Leaf::cross_entropy_dual_derivative) return g == 0 ? 0 : g * std::exp(x);
  if (leaf == Leaf::cross_entropy_prox) {
    return step * wright_omega(x / step + std::log(g) - std::log(step));
  }
  const Real offset = std::log(step) + std::log(g);
  const Real w = wright_omega(x + offset);
  return w > 1 ? std::log(w) - offset : x - w;
}

}  // namespace tenspace::detail::fusion
