#pragma once

// The entrywise functions on real numbers, with NumPy's treatment of NaN.

#include <cmath>
#include <limits>
#include <numbers>

#include <tenspace/kernel/detail/gpu/tuning.hpp>
#include <tenspace/math/detail/float_exp.hpp>
#include <tenspace/math/detail/small_power.hpp>
#include <tenspace/math/detail/vector_math.hpp>
#include <tenspace/math/integer.hpp>

namespace tenspace::detail::math {

template <class R>
inline constexpr R infinity = std::numeric_limits<R>::infinity();

template <class R>
inline constexpr R not_a_number = std::numeric_limits<R>::quiet_NaN();

template <class R>
inline constexpr R largest = std::numeric_limits<R>::max();

template <class R>
inline constexpr R lowest = std::numeric_limits<R>::lowest();

template <class R>
inline constexpr R smallest_normal = std::numeric_limits<R>::min();

template <class R>
inline constexpr R epsilon = std::numeric_limits<R>::epsilon();

using std::numbers::ln2;
using std::numbers::log10e;
using std::numbers::log2e;
using std::numbers::pi;

template <class R>
concept Real = std::floating_point<R>;

// clang-format off
template <Floating T> TENSPACE_INLINE T add(T a, T b) { return a + b; }
template <Floating T> TENSPACE_INLINE T subtract(T a, T b) { return a - b; }
template <Floating T> TENSPACE_INLINE T multiply(T a, T b) { return a * b; }
template <Floating T> TENSPACE_INLINE T positive(T x) { return x; }
template <Floating T> TENSPACE_INLINE T negative(T x) { return -x; }
template <Floating T> TENSPACE_INLINE T square(T x) { return x * x; }
template <Floating T> TENSPACE_INLINE bool equal(T a, T b) { return a == b; }

template <Real R> TENSPACE_INLINE R divide(R a, R b) { return a / b; }
template <Real R> TENSPACE_INLINE R reciprocal(R x) { return 1 / x; }
template <Real R> TENSPACE_INLINE R power(R a, R b) { return vectorisable::pow(a, b); }
template <Real R> TENSPACE_INLINE R arctan2(R y, R x) { return vectorisable::atan2(y, x); }
template <Real R> TENSPACE_INLINE R copysign(R a, R b) { return std::copysign(a, b); }
template <Real R> TENSPACE_INLINE R nextafter(R a, R b) { return std::nextafter(a, b); }
template <Real R> TENSPACE_INLINE R absolute(R x) { return std::fabs(x); }
template <Real R> TENSPACE_INLINE R sign(R x) { return x > 0 ? 1 : x < 0 ? -1 : std::fabs(x); }
template <Real R> TENSPACE_INLINE R squared_modulus(R x) { return x * x; }
template <Real R> TENSPACE_INLINE R real(R x) { return x; }
template <Real R> TENSPACE_INLINE R imag(R /*x*/) { return 0; }
template <Real R> TENSPACE_INLINE R conj(R x) { return x; }
template <Real R> TENSPACE_INLINE R sqrt(R x) { return std::sqrt(x); }
template <Real R> TENSPACE_INLINE R exp2(R x) { return vectorisable::exp2(x); }
template <Real R> TENSPACE_INLINE R expm1(R x) { return vectorisable::expm1(x); }
template <Real R> TENSPACE_INLINE R log(R x) { return vectorisable::log(x); }
template <Real R> TENSPACE_INLINE R log2(R x) { return vectorisable::log2(x); }
template <Real R> TENSPACE_INLINE R log10(R x) { return vectorisable::log10(x); }
template <Real R> TENSPACE_INLINE R log1p(R x) { return vectorisable::log1p(x); }
template <Real R> TENSPACE_INLINE R sin(R x) { return vectorisable::sin(x); }
template <Real R> TENSPACE_INLINE R cos(R x) { return vectorisable::cos(x); }
template <Real R> TENSPACE_INLINE R tan(R x) { return vectorisable::tan(x); }
template <Real R> TENSPACE_INLINE R arcsin(R x) { return vectorisable::asin(x); }
template <Real R> TENSPACE_INLINE R arccos(R x) { return vectorisable::acos(x); }
template <Real R> TENSPACE_INLINE R arctan(R x) { return vectorisable::atan(x); }
template <Real R> TENSPACE_INLINE R sinh(R x) { return vectorisable::sinh(x); }
template <Real R> TENSPACE_INLINE R cosh(R x) { return vectorisable::cosh(x); }
template <Real R> TENSPACE_INLINE R tanh(R x) { return vectorisable::tanh(x); }
template <Real R> TENSPACE_INLINE R arcsinh(R x) { return vectorisable::asinh(x); }
template <Real R> TENSPACE_INLINE R arccosh(R x) { return vectorisable::acosh(x); }
template <Real R> TENSPACE_INLINE R arctanh(R x) { return vectorisable::atanh(x); }
template <Real R> TENSPACE_INLINE R cbrt(R x) { return vectorisable::cbrt(x); }
template <Real R> TENSPACE_INLINE R erf(R x) { return vectorisable::erf(x); }
template <Real R> TENSPACE_INLINE R erfc(R x) { return std::erfc(x); }
template <Real R> TENSPACE_INLINE R gamma(R x) { return std::tgamma(x); }
template <Real R> TENSPACE_INLINE R deg2rad(R x) { return x * R(pi / 180); }
template <Real R> TENSPACE_INLINE R rad2deg(R x) { return x * R(180 / pi); }
template <Real R> TENSPACE_INLINE R floor(R x) { return std::floor(x); }
template <Real R> TENSPACE_INLINE R ceil(R x) { return std::ceil(x); }
template <Real R> TENSPACE_INLINE R trunc(R x) { return std::trunc(x); }
template <Real R> TENSPACE_INLINE R rint(R x) { return std::rint(x); }
template <Real R> TENSPACE_INLINE bool isnan(R x) { return std::isnan(x); }
template <Real R> TENSPACE_INLINE bool isinf(R x) { return std::isinf(x); }
template <Real R> TENSPACE_INLINE bool isfinite(R x) { return std::isfinite(x); }
template <Real R> TENSPACE_INLINE bool signbit(R x) { return std::copysign(R(1), x) < 0; }
template <Real R> TENSPACE_INLINE bool less(R a, R b) { return a < b; }
// clang-format on

template <Real R>
TENSPACE_INLINE R exp(R x) {
#ifndef __CUDA_ARCH__
  if constexpr (std::same_as<R, float>) return float_exp(x);
#endif
  return vectorisable::exp(x);
}

/// `power`, where a whole loop has one exponent. Small multiples of ½ take products and a root.
template <Real R>
TENSPACE_INLINE R uniform_power(R base, R exponent) {
#ifdef TENSPACE_HAS_VECTOR_ABI
  return vectorisable::uniform_power(base, exponent);
#elif defined(__CUDA_ARCH__)
  return power_by_products(base, exponent, gpu::pow_out_of_line<R>);
#else
  return power_by_products(base, exponent, power<R>);
#endif
}

/// A NaN in either argument is the result.
template <Real R>
TENSPACE_INLINE R maximum(R a, R b) {
  const R larger = a > b ? a : b;
  return isnan(a) ? a : larger;
}

template <Real R>
TENSPACE_INLINE R minimum(R a, R b) {
  const R smaller = a < b ? a : b;
  return isnan(a) ? a : smaller;
}

/// Without a branch or a call. Sides far from 1 are scaled by a power of two, which is exact.
template <Real R>
TENSPACE_INLINE R hypot(R a, R b) {
  constexpr auto far = static_cast<R>(sizeof(R) == 4 ? 0x1p50 : 0x1p500);
  constexpr auto step = static_cast<R>(sizeof(R) == 4 ? 0x1p90 : 0x1p600);
  const R longer = absolute(a) > absolute(b) ? absolute(a) : absolute(b);
  const R shorter = absolute(a) > absolute(b) ? absolute(b) : absolute(a);
  const R scale = longer > far ? 1 / step : longer < 1 / far ? step : 1;
  const R unit = longer > far ? step : longer < 1 / far ? 1 / step : 1;
  const R length = unit * sqrt(square(scale * longer) + square(scale * shorter));
  return either(longer == infinity<R>, shorter == infinity<R>) ? R{infinity<R>} : length;
}

/// Where the quotient is an exact integer, one fused product gives the rest exactly.
template <Real R>
TENSPACE_INLINE R fmod(R a, R b) {
#ifndef __CUDA_ARCH__
  const R whole = trunc(absolute(a / b));
  if (whole < 1 / epsilon<R> && isfinite(b)) {
    const R rest = std::fma(-whole, absolute(b), absolute(a));
    return copysign(rest < 0 ? rest + absolute(b) : rest, a);  // the quotient may have rounded up
  }
#endif
  return std::fmod(a, b);
}

/// The whole part of `x` is taken off first, so that the zeros are exact.
template <Real R>
TENSPACE_INLINE R sinc(R x) {
  const R whole = rint(x);
  const R sine = sin(R(pi) * (x - whole));
  const R signed_sine = whole == 2 * rint(whole / 2) ? sine : -sine;
  return absolute(x) < epsilon<R> ? 1 : signed_sine / x / R(pi);
}

/// The fraction and the whole part.
template <Real R>
TENSPACE_INLINE Vector<R, 2> modf(R x) {
  const R whole = trunc(x);
  return {{copysign(isinf(x) ? R(0) : x - whole, x), whole}};
}

/// Has the sign of `b`.
template <Real R>
TENSPACE_INLINE R remainder(R a, R b) {
  const R rest = fmod(a, b);
  if (rest == 0) return copysign(R(0), b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Agrees with `remainder`, which `floor(a / b)` does not where the quotient rounds up.
template <Real R>
TENSPACE_INLINE R floor_divide(R a, R b) {
  if (b == 0) return a / b;
  const R rest = fmod(a, b);
  const R quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  if (quotient == 0) return copysign(R(0), a / b);
  const R whole = floor(quotient);
  return quotient - whole > R(0.5) ? whole + 1 : whole;
}

/// The distance that counts in a sum of exponentials. Equal infinities have none.
template <Real R>
TENSPACE_INLINE R exponent_gap(R a, R b) {
  return a == b ? R(0) : absolute(a - b);
}

template <Real R>
TENSPACE_INLINE R logaddexp(R a, R b) {
  return maximum(a, b) + log1p(exp(-exponent_gap(a, b)));
}

template <Real R>
TENSPACE_INLINE R logaddexp2(R a, R b) {
  return maximum(a, b) + R(log2e) * log1p(exp2(-exponent_gap(a, b)));
}

}  // namespace tenspace::detail::math
