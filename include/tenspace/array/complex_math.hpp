#pragma once

// The entrywise functions on complex numbers. Kokkos's own overflow or lose digits where the
// result is still representable.

#include <tenspace/array/real_math.hpp>

namespace tenspace::detail::math {

// clang-format off
template <Real R> TENSPACE_INLINE R real(const complex<R>& z) { return z.real(); }
template <Real R> TENSPACE_INLINE R imag(const complex<R>& z) { return z.imag(); }
template <Real R> TENSPACE_INLINE complex<R> conj(const complex<R>& z) { return {z.real(), -z.imag()}; }
template <Real R> TENSPACE_INLINE complex<R> times_i(const complex<R>& z) { return {-z.imag(), z.real()}; }
template <Real R> TENSPACE_INLINE complex<R> over_i(const complex<R>& z) { return {z.imag(), -z.real()}; }
template <Real R> TENSPACE_INLINE R absolute(const complex<R>& z) { return std::hypot(z.real(), z.imag()); }
template <Real R> TENSPACE_INLINE bool is_nan(const complex<R>& z) { return is_nan(z.real()) || is_nan(z.imag()); }
// clang-format on

template <Real R>
TENSPACE_INLINE R squared_modulus(const complex<R>& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

/// The larger magnitude of the two parts, which is within a factor of √2 of the modulus.
template <Floating T>
TENSPACE_INLINE real_t<T> largest_part(const T& z) {
  const real_t<T> x = std::fabs(math::real(z));
  const real_t<T> y = std::fabs(math::imag(z));
  if constexpr (is_complex<T>) return x > y ? x : y;
  return x;
}

/// NumPy's order: by real part, then by imaginary part.
template <Real R>
TENSPACE_INLINE bool is_less(const complex<R>& a, const complex<R>& b) {
  return a.real() < b.real() || (a.real() == b.real() && a.imag() < b.imag());
}

template <class A, class B>
concept AnyComplex = is_complex<A> || is_complex<B>;

template <class A, class B>
  requires AnyComplex<A, B>
TENSPACE_INLINE auto maximum(const A& first, const B& second) {
  const complex<real_t<A>> a(first);
  const complex<real_t<A>> b(second);
  return is_nan(a) || (!is_nan(b) && is_less(b, a)) ? a : b;
}

template <class A, class B>
  requires AnyComplex<A, B>
TENSPACE_INLINE auto minimum(const A& first, const B& second) {
  const complex<real_t<A>> a(first);
  const complex<real_t<A>> b(second);
  return is_nan(a) || (!is_nan(b) && is_less(a, b)) ? a : b;
}

template <Real R>
TENSPACE_INLINE complex<R> divide(const complex<R>& a, R b) {
  return {a.real() / b, a.imag() / b};
}

/// Smith's method, on operands halved where their sums would overflow.
template <Floating A, Real R>
TENSPACE_INLINE complex<R> divide(const A& numerator, const complex<R>& denominator) {
  const R a_scale = largest_part(numerator) > largest<R> / 2 ? R(0.5) : R(1);
  const R b_scale = largest_part(denominator) > largest<R> / 2 ? R(0.5) : R(1);
  complex<R> a = a_scale * complex<R>(numerator);
  complex<R> b = b_scale * denominator;
  if (b.real() == 0 && b.imag() == 0) return divide(a, R(0));
  if (std::fabs(b.real()) < std::fabs(b.imag())) {
    a = over_i(a);
    b = over_i(b);
  }
  const R ratio = b.imag() / b.real();
  const complex<R> rotated(a.real() + a.imag() * ratio, a.imag() - a.real() * ratio);
  return b_scale / a_scale * divide(rotated, b.real() + b.imag() * ratio);
}

/// The root with a non-negative real part; the sign of a zero picks the side of the cut.
template <Real R>
TENSPACE_INLINE complex<R> sqrt(const complex<R>& z) {
  if (std::isinf(z.imag())) return {R{infinity<R>}, z.imag()};
  if (z.real() == 0 && z.imag() == 0) return {0, z.imag()};
  const R size = largest_part(z);
  const R root_scale = size > largest<R> / 4           ? R(0.5)
                       : size < smallest_normal<R> * 4 ? 1 / epsilon<R>
                                                       : 1;
  const complex<R> scaled = root_scale * root_scale * z;
  const R larger = std::sqrt((std::fabs(scaled.real()) + absolute(scaled)) / 2) / root_scale;
  const R smaller = std::fabs(z.imag()) / (2 * larger);
  if (z.real() < 0) return {smaller, std::copysign(larger, z.imag())};
  return {larger, std::copysign(smaller, z.imag())};
}

/// e^x (c + is), finite wherever that is, although e^x alone may not be.
template <Real R>
TENSPACE_INLINE complex<R> exp_times(R x, R c, R s) {
  const R whole = std::exp(x);
  if (whole <= largest<R>) return {whole * c, whole * s};
  const R half = std::exp(x / 2);
  return {half * c * half, s == 0 ? s : half * s * half};
}

template <Real R>
TENSPACE_INLINE complex<R> exp(const complex<R>& z) {
  if (z.real() == -infinity<R> && !std::isfinite(z.imag())) return {0, 0};
  return exp_times(z.real(), std::cos(z.imag()), std::sin(z.imag()));
}

template <Real R>
TENSPACE_INLINE complex<R> log(const complex<R>& z) {
  const R angle = std::atan2(z.imag(), z.real());
  const R size = largest_part(z);
  if (size > R(0.5) && size < 2) {  // where the logarithm of a rounded modulus loses its digits
    const R other = minimum(std::fabs(z.real()), std::fabs(z.imag()));
    return {std::log1p((size - 1) * (size + 1) + other * other) / 2, angle};
  }
  const R scale = size > largest<R> / 2 ? R(0.5) : size < smallest_normal<R> ? 1 / epsilon<R> : 1;
  return {std::log(absolute(scale * z)) - std::log(scale), angle};
}

/// Beyond this, e^-x no longer counts beside e^x.
inline constexpr float hyperbolic_limit = 22;

template <Real R>
TENSPACE_INLINE complex<R> cosh(const complex<R>& z) {
  const R x = z.real();
  const R c = std::cos(z.imag());
  const R s = std::sin(z.imag());
  if (std::fabs(x) > hyperbolic_limit)
    return exp_times(std::fabs(x), c / 2, x < 0 ? -s / 2 : s / 2);
  return {std::cosh(x) * c, std::sinh(x) * s};
}

template <Real R>
TENSPACE_INLINE complex<R> sinh(const complex<R>& z) {
  const R x = z.real();
  const R c = std::cos(z.imag());
  const R s = std::sin(z.imag());
  if (std::fabs(x) > hyperbolic_limit)
    return exp_times(std::fabs(x), x < 0 ? -c / 2 : c / 2, s / 2);
  return {std::sinh(x) * c, std::cosh(x) * s};
}

/// Kahan's form, which has no cancellation.
template <Real R>
TENSPACE_INLINE complex<R> tanh(const complex<R>& z) {
  const R x = z.real();
  if (std::fabs(x) > hyperbolic_limit) {
    const R decay = std::exp(-2 * std::fabs(x));
    return {std::copysign(R(1), x), 4 * std::sin(z.imag()) * std::cos(z.imag()) * decay};
  }
  const R t = std::tan(z.imag());
  const R s = std::sinh(x);
  const R secant_squared = 1 + t * t;
  return divide(complex<R>(secant_squared * std::sqrt(1 + s * s) * s, t),
                1 + secant_squared * s * s);
}

// clang-format off
template <Real R> TENSPACE_INLINE complex<R> sin(const complex<R>& z) { return over_i(math::sinh(times_i(z))); }
template <Real R> TENSPACE_INLINE complex<R> cos(const complex<R>& z) { return math::cosh(times_i(z)); }
template <Real R> TENSPACE_INLINE complex<R> tan(const complex<R>& z) { return over_i(math::tanh(times_i(z))); }
// clang-format on

/// Small whole exponents multiply, so that (1 + i)² is exactly 2i.
template <class A, class B>
  requires AnyComplex<A, B>
TENSPACE_INLINE auto power(const A& first, const B& second) {
  using R = real_t<A>;
  complex<R> base(first);
  const complex<R> exponent(second);
  const R n = exponent.real();
  if (n != 0 && base == complex<R>(0)) {
    return n > 0 ? complex<R>(0) : complex<R>(R{not_a_number<R>}, R{not_a_number<R>});
  }
  if (exponent.imag() != 0 || n != std::floor(n) || std::fabs(n) > 100) {
    return math::exp(exponent * math::log(base));
  }
  if (n < 0) base = divide(R(1), base);
  complex<R> result(1);
  for (int left = static_cast<int>(std::fabs(n)); left > 0; left /= 2, base *= complex<R>(base)) {
    if (left % 2 == 1) result *= base;
  }
  return result;
}

}  // namespace tenspace::detail::math
