#pragma once

// The C library's transcendental functions, in a form that loops can be vectorised over.
//
// glibc's libmvec has vector variants of them, within 4 ulp and with the same special values, but
// declares those only under -ffast-math. These declarations have names of their own, so a program's
// calls to std::exp stay as they are. Elsewhere the names are those of std.

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>

#if defined(__GLIBC__) && defined(__x86_64__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define TENSPACE_LIBMVEC_VERSION (100 * __GLIBC__ + __GLIBC_MINOR__)
#else
#define TENSPACE_LIBMVEC_VERSION 0
#endif

namespace tenspace::detail::vectorisable {

#define TENSPACE_DECLARE(symbol, ...) \
  [[gnu::const, gnu::simd("notinbranch")]] __VA_ARGS__ noexcept asm(symbol)
#define TENSPACE_UNARY(name)                      \
  TENSPACE_DECLARE(#name "f", float name(float)); \
  TENSPACE_DECLARE(#name, double name(double))
#define TENSPACE_BINARY(name)                            \
  TENSPACE_DECLARE(#name "f", float name(float, float)); \
  TENSPACE_DECLARE(#name, double name(double, double))

#if TENSPACE_LIBMVEC_VERSION >= 222
TENSPACE_UNARY(exp);
TENSPACE_UNARY(log);
TENSPACE_BINARY(pow);

#define TENSPACE_HAS_VECTOR_ABI
#ifndef TENSPACE_DEFINES_UNIFORM_POWER  // in backends/host/power.cpp
TENSPACE_DECLARE("tenspace_power_float", float uniform_power(float, float));
TENSPACE_DECLARE("tenspace_power_double", double uniform_power(double, double));
#endif

namespace unbounded {
TENSPACE_UNARY(sin);
TENSPACE_UNARY(cos);
}  // namespace unbounded

/// Their vector variants can exceed 1, which would make sqrt(1 - sin(x)²) NaN.
template <class Real>
Real within_one(Real value) {
  const Real at_most_one = value > 1 ? 1 : value;
  return at_most_one < -1 ? -1 : at_most_one;
}

inline auto sin(std::floating_point auto x) { return within_one(unbounded::sin(x)); }
inline auto cos(std::floating_point auto x) { return within_one(unbounded::cos(x)); }
#else
using std::cos, std::exp, std::log, std::pow, std::sin;
#endif

#if TENSPACE_LIBMVEC_VERSION >= 235
TENSPACE_UNARY(exp2);
TENSPACE_UNARY(expm1);
TENSPACE_UNARY(log2);
TENSPACE_UNARY(log1p);
TENSPACE_UNARY(tan);
TENSPACE_UNARY(asin);
TENSPACE_UNARY(acos);
TENSPACE_UNARY(atan);
TENSPACE_UNARY(sinh);
TENSPACE_UNARY(cosh);
TENSPACE_UNARY(tanh);
TENSPACE_UNARY(asinh);
TENSPACE_UNARY(acosh);
TENSPACE_UNARY(atanh);
TENSPACE_UNARY(cbrt);
TENSPACE_UNARY(erf);
TENSPACE_BINARY(atan2);

namespace near_one {
TENSPACE_UNARY(log10);
}  // namespace near_one

/// Its vector variant misses powers of ten, so it gets only the m of x = 2ᵏ m, √½ ≤ m < √2.
template <std::floating_point Real>
Real log10(Real x) {
  using Limits = std::numeric_limits<Real>;
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr int places = Limits::digits - 1;
  constexpr auto one = std::bit_cast<Bits>(Real{1});
  constexpr auto least = std::bit_cast<Bits>(std::numbers::sqrt2_v<Real> / 2);
  constexpr Real coarse = 0x1.344p-2;  // log10(2) in so few bits that its multiples are exact
  constexpr auto fine = static_cast<Real>(4.605038981195213738894724493e-6);

  const bool is_subnormal = x < Limits::min();
  const Bits bits = std::bit_cast<Bits>(is_subnormal ? x * Real{0x1p64} : x) + (one - least);
  const auto k = static_cast<Real>(static_cast<int>(bits >> places) - (Limits::max_exponent - 1)) -
                 (is_subnormal ? Real{64} : 0);
  const auto m = std::bit_cast<Real>((bits & ((Bits{1} << places) - 1)) + least);
  const bool is_plain = (x > 0) & (x <= Limits::max());
  return k * coarse + (k * fine + near_one::log10(is_plain ? m : x));
}
#else
using std::acos, std::asin, std::atan, std::atan2, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::erf, std::exp2, std::expm1, std::log10, std::log1p, std::log2;
#endif

#undef TENSPACE_BINARY
#undef TENSPACE_UNARY
#undef TENSPACE_DECLARE
#undef TENSPACE_LIBMVEC_VERSION

}  // namespace tenspace::detail::vectorisable
