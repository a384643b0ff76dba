#pragma once

// The analytic functions of a complex number. Infinities and NaN follow Annex G of the C standard,
// and the sign of a zero picks the side of a branch cut.

#include <tenspace/math/complex.hpp>

namespace tenspace::detail::math {

/// The root with a non-negative real part.
template <Real R>
TENSPACE_INLINE complex<R> sqrt(complex<R> z) {
  if (isinf(z.imag())) return {R{infinity<R>}, z.imag()};
  if (z == complex<R>(0)) return {0, z.imag()};
  const R scale = safe_scale(z);
  const complex<R> scaled = scale * z;
  const R larger = sqrt((absolute(scaled.real()) + absolute(scaled)) / 2) / sqrt(scale);
  const R smaller = absolute(z.imag()) / (2 * larger);
  if (z.real() < 0) return {smaller, copysign(larger, z.imag())};
  return {larger, copysign(smaller, z.imag())};
}

/// A product in which an exact 0 outweighs infinity and NaN.
template <Real R>
TENSPACE_INLINE R times_unless_zero(R a, R b) {
  return a == 0 || b == 0 ? copysign(R(0), a) * copysign(R(1), b) : a * b;
}

/// e^x (c + is), finite wherever that is, although e^x alone may not be.
template <Real R>
TENSPACE_INLINE complex<R> exp_times(R x, R c, R s) {
  const bool is_huge = x > static_cast<R>(sizeof(R) == 4 ? 88.72 : 709.78);
  const R part = exp(x * blend(is_huge, R(0.25), R(1)));
  const R rest = blend(is_huge, part, R(1));
  const auto times_whole = [&](R factor)
                               TENSPACE_FLAT { return factor * part * rest * rest * rest; };
  const complex<R> product(times_whole(c), blend(s == 0, s, times_whole(s)));
  return blend(both(isinf(x), isnan(c)), complex<R>(part, blend(x > 0, s, R(0))), product);
}

template <Real R>
TENSPACE_INLINE complex<R> exp(complex<R> z) {
  return exp_times(z.real(), cos(z.imag()), sin(z.imag()));
}

template <Real R>
TENSPACE_INLINE complex<R> exp2(complex<R> z) {
  const R size = exp2(z.real());
  if (size == 0 || !isfinite(size)) return math::exp(R(ln2) * z);
  return size * math::exp(complex<R>(0, R(ln2) * z.imag()));
}

template <Real R>
TENSPACE_INLINE complex<R> expm1(complex<R> z) {
  if (!(absolute(z.real()) < 1)) return math::exp(z) - R(1);
  const R y = z.imag();
  return {expm1(z.real()) * cos(y) - 2 * square(sin(y / 2)), exp(z.real()) * sin(y)};
}

template <Real R>
TENSPACE_INLINE complex<R> log(complex<R> z) {
  const R size = largest_part(z);
  if (size > R(0.5) && size < 2) {  // where the logarithm of a rounded modulus loses its digits
    const R other = minimum(absolute(z.real()), absolute(z.imag()));
    return {log1p((size - 1) * (size + 1) + other * other) / 2, angle(z)};
  }
  const R scale = safe_scale(z);
  return {log(absolute(scale * z)) - log(scale), angle(z)};
}

template <Real R>
TENSPACE_INLINE complex<R> log1p(complex<R> z) {
  const R x = z.real();
  const complex<R> shifted(1 + x, z.imag());
  if (!(largest_part(z) < R(0.5))) return math::log(shifted);
  return {log1p(x * (2 + x) + square(z.imag())) / 2, angle(shifted)};
}

/// Beyond this, e^-x no longer counts beside e^x.
inline constexpr float hyperbolic_limit = 22;

template <Real R>
TENSPACE_INLINE complex<R> cosh(complex<R> z) {
  const R x = z.real();
  const R c = cos(z.imag());
  const R s = sin(z.imag());
  if (absolute(x) > hyperbolic_limit) return exp_times(absolute(x), c / 2, x < 0 ? -s / 2 : s / 2);
  return {cosh(x) * c, times_unless_zero(sinh(x), s)};
}

template <Real R>
TENSPACE_INLINE complex<R> sinh(complex<R> z) {
  const R x = z.real();
  const R c = cos(z.imag());
  const R s = sin(z.imag());
  if (absolute(x) > hyperbolic_limit) return exp_times(absolute(x), x < 0 ? -c / 2 : c / 2, s / 2);
  return {times_unless_zero(sinh(x), c), times_unless_zero(cosh(x), s)};
}

/// Kahan's form, which has no cancellation.
template <Real R>
TENSPACE_INLINE complex<R> tanh(complex<R> z) {
  const R x = z.real();
  const R y = z.imag();
  if (isinf(x) && !isfinite(y)) return {sign(x), copysign(R(0), y)};
  if (!isfinite(y)) return {x == 0 ? x : y - y, y - y};
  if (isnan(x)) return {x, y == 0 ? y : x};
  if (absolute(x) > hyperbolic_limit) return {sign(x), 4 * sin(y) * cos(y) * exp(-2 * absolute(x))};
  const R t = tan(y);
  const R s = sinh(x);
  const R secant_squared = 1 + t * t;
  return divide(complex<R>(secant_squared * sqrt(1 + s * s) * s, t), 1 + secant_squared * s * s);
}

/// The terms that arcsin and arccos share (Kahan, "Branch cuts for complex elementary functions").
template <Real R>
struct Arc {
  R sine_angle;
  R cosine_angle;
  R height;  ///< the imaginary part of arcsin
};

template <Real R>
TENSPACE_INLINE Arc<R> arc_of(complex<R> z) {
  const R x = z.real();
  const R y = z.imag();
  if (x == 0 && isnan(y)) return {x, R(pi / 2), y};
  if (isinf(z) || largest_part(z) > 1 / epsilon<R>) {
    const R height = copysign(math::log(z).real() + R(ln2), y);
    return {arctan2(x, absolute(y)), arctan2(absolute(y), x), height};
  }
  const complex<R> minus = math::sqrt(complex<R>(1 - x, -y));
  const complex<R> plus = math::sqrt(complex<R>(1 + x, y));
  return {arctan2(x, minus.real() * plus.real() - minus.imag() * plus.imag()),
          2 * arctan2(minus.real(), plus.real()),
          arcsinh(minus.real() * plus.imag() - minus.imag() * plus.real())};
}

template <Real R>
TENSPACE_INLINE complex<R> arcsin(complex<R> z) {
  const Arc<R> arc = arc_of(z);
  return {arc.sine_angle, arc.height};
}

template <Real R>
TENSPACE_INLINE complex<R> arccos(complex<R> z) {
  const Arc<R> arc = arc_of(z);
  return {arc.cosine_angle, -arc.height};
}

template <Real R>
TENSPACE_INLINE complex<R> arccosh(complex<R> z) {
  const Arc<R> arc = arc_of(z);
  return {absolute(arc.height), copysign(arc.cosine_angle, z.imag())};
}

template <Real R>
TENSPACE_INLINE complex<R> arctanh(complex<R> z) {
  const R x = absolute(z.real());
  const R y = z.imag();
  const auto with_sign = [&](R size) { return copysign(size, z.real()); };
  if (isinf(z)) return {with_sign(0), isnan(y) ? y : copysign(R(pi / 2), y)};
  if (isnan(z)) return {x == 0 ? z.real() : x + y, x + y};
  if (largest_part(z) > 1 / epsilon<R>) {
    return {with_sign(reciprocal(z).real()), copysign(R(pi / 2), y)};
  }
  const R twice_real = x == 1 && absolute(y) < epsilon<R>
                           ? R(ln2) - log(absolute(y))
                           : log1p(4 * x / (square(1 - x) + y * y)) / 2;
  return {with_sign(twice_real / 2), arctan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

// clang-format off
template <Real R> TENSPACE_INLINE complex<R> log2(complex<R> z) { return R(log2e) * math::log(z); }
template <Real R> TENSPACE_INLINE complex<R> log10(complex<R> z) { return R(log10e) * math::log(z); }
template <Real R> TENSPACE_INLINE complex<R> sin(complex<R> z) { return over_i(math::sinh(times_i(z))); }
template <Real R> TENSPACE_INLINE complex<R> cos(complex<R> z) { return math::cosh(times_i(z)); }
template <Real R> TENSPACE_INLINE complex<R> tan(complex<R> z) { return over_i(math::tanh(times_i(z))); }
template <Real R> TENSPACE_INLINE complex<R> arctan(complex<R> z) { return over_i(arctanh(times_i(z))); }
template <Real R> TENSPACE_INLINE complex<R> arcsinh(complex<R> z) { return over_i(arcsin(times_i(z))); }
// clang-format on

/// Small whole exponents multiply, so that (1 + i)² is exactly 2i.
template <Real R>
TENSPACE_INLINE complex<R> power(complex<R> base, complex<R> exponent) {
  const R n = exponent.real();
  if (exponent == complex<R>(0)) return {1, 0};
  if (base == complex<R>(0)) {
    return n > 0 ? complex<R>(0) : complex<R>(R{not_a_number<R>}, R{not_a_number<R>});
  }
  if (exponent.imag() != 0 || n != floor(n) || absolute(n) > 100) {
    return math::exp(exponent * math::log(base));
  }
  if (n < 0) base = reciprocal(base);
  int left = static_cast<int>(absolute(n));
  for (; left % 2 == 0; left /= 2) base = square(base);
  complex<R> result = base;  // not 1 times it, which would turn an infinite part into NaN
  while ((left /= 2) > 0) {
    base = square(base);
    if (left % 2 == 1) result *= base;
  }
  return result;
}

}  // namespace tenspace::detail::math
