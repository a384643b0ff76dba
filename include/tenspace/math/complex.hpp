#pragma once

// Complex arithmetic and order. Kokkos's own overflows or loses digits where the result is still
// representable.

#include <tenspace/math/real.hpp>

namespace tenspace::detail::math {

// clang-format off
template <Real R> TENSPACE_INLINE R real(complex<R> z) { return z.real(); }
template <Real R> TENSPACE_INLINE R imag(complex<R> z) { return z.imag(); }
template <Real R> TENSPACE_INLINE complex<R> conj(complex<R> z) { return {z.real(), -z.imag()}; }
template <Real R> TENSPACE_INLINE complex<R> times_i(complex<R> z) { return {-z.imag(), z.real()}; }
template <Real R> TENSPACE_INLINE complex<R> over_i(complex<R> z) { return {z.imag(), -z.real()}; }
template <Real R> TENSPACE_INLINE complex<R> rint(complex<R> z) { return {rint(z.real()), rint(z.imag())}; }
template <Real R> TENSPACE_INLINE R absolute(complex<R> z) { return hypot(z.real(), z.imag()); }
template <Real R> TENSPACE_INLINE bool isnan(complex<R> z) { return isnan(z.real()) || isnan(z.imag()); }
template <Real R> TENSPACE_INLINE bool isinf(complex<R> z) { return isinf(z.real()) || isinf(z.imag()); }
template <Real R> TENSPACE_INLINE bool isfinite(complex<R> z) { return isfinite(z.real()) && isfinite(z.imag()); }
template <Floating T> TENSPACE_INLINE auto angle(T z) { return arctan2(math::imag(z), math::real(z)); }
// clang-format on

template <Real R>
TENSPACE_INLINE R squared_modulus(complex<R> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

/// The larger magnitude of the two parts, which is within a factor of √2 of the modulus.
template <Floating T>
TENSPACE_INLINE real_t<T> largest_part(T z) {
  const real_t<T> x = absolute(math::real(z));
  const real_t<T> y = absolute(math::imag(z));
  if constexpr (is_complex<T>) return x > y ? x : y;
  return x;
}

/// A power of four that takes `z` away from the ends of the range, where sums overflow and
/// subnormal numbers lack digits.
template <Real R>
TENSPACE_INLINE R safe_scale(complex<R> z) {
  const R size = largest_part(z);
  if (size > largest<R> / 4) return R(0.25);
  return size < smallest_normal<R> / epsilon<R> ? 1 / (epsilon<R> * epsilon<R>) : 1;
}

/// NumPy's order: by real part, then by imaginary part. NaN in either part is unordered.
template <Real R>
TENSPACE_INLINE bool less(complex<R> a, complex<R> b) {
  if (a.real() == b.real()) return a.imag() < b.imag();
  return a.real() < b.real() && !isnan(a.imag()) && !isnan(b.imag());
}

template <Real R>
TENSPACE_INLINE complex<R> maximum(complex<R> a, complex<R> b) {
  return isnan(a) || less(b, a) ? a : b;
}

template <Real R>
TENSPACE_INLINE complex<R> minimum(complex<R> a, complex<R> b) {
  return isnan(a) || less(a, b) ? a : b;
}

template <Real R>
TENSPACE_INLINE complex<R> divide(complex<R> a, R b) {
  return {a.real() / b, a.imag() / b};
}

/// Smith's method, on scaled operands.
template <Real R>
TENSPACE_INLINE complex<R> divide(complex<R> numerator, complex<R> denominator) {
  if (denominator == complex<R>(0)) return divide(numerator, R(0));
  const R a_scale = safe_scale(numerator);
  const R b_scale = safe_scale(denominator);
  complex<R> a = a_scale * numerator;
  complex<R> b = b_scale * denominator;
  if (absolute(b.real()) < absolute(b.imag())) {
    a = over_i(a);
    b = over_i(b);
  }
  const R ratio = b.imag() / b.real();
  const complex<R> rotated(a.real() + a.imag() * ratio, a.imag() - a.real() * ratio);
  return b_scale / a_scale * divide(rotated, b.real() + b.imag() * ratio);
}

template <Real R>
TENSPACE_INLINE complex<R> reciprocal(complex<R> z) {
  return divide(complex<R>(1), z);
}

/// z / |z|. An infinite part alone decides the direction.
template <Real R>
TENSPACE_INLINE complex<R> sign(complex<R> z) {
  if (z == complex<R>(0)) return {0, 0};
  if (isinf(z.real()) != isinf(z.imag())) {
    return isinf(z.real()) ? complex<R>(sign(z.real()), 0) : complex<R>(0, sign(z.imag()));
  }
  const complex<R> scaled = safe_scale(z) * z;
  return divide(scaled, absolute(scaled));
}

// What follows from the functions above, for every type.

// clang-format off
template <class A, class B> TENSPACE_INLINE bool not_equal(A a, B b) { return !equal(a, b); }
template <class A, class B> TENSPACE_INLINE bool greater(A a, B b) { return less(b, a); }
template <class A, class B> TENSPACE_INLINE bool less_equal(A a, B b) { return either(less(a, b), equal(a, b)); }
template <class A, class B> TENSPACE_INLINE bool greater_equal(A a, B b) { return less_equal(b, a); }
template <class T> TENSPACE_INLINE T fmax(T a, T b) { return math::isnan(b) || less(b, a) ? a : b; }
template <class T> TENSPACE_INLINE T fmin(T a, T b) { return math::isnan(b) || less(a, b) ? a : b; }
template <class T> TENSPACE_INLINE T clip(T x, T low, T high) { return minimum(maximum(x, low), high); }
// clang-format on

}  // namespace tenspace::detail::math
