#pragma once

// The C library's transcendental functions, in a form that loops can be vectorised over.
//
// glibc's libmvec has vector variants of them, within 4 ulp and with the same special values, but
// declares those only under -ffast-math. These declarations have names of their own, so a program's
// calls to std::exp stay as they are. Elsewhere the names are those of std.
//
// log10 is left out, since its vector variant misses the powers of ten.

#include <cmath>
#include <concepts>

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
#else
using std::acos, std::asin, std::atan, std::atan2, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::erf, std::exp2, std::expm1, std::log1p, std::log2;
#endif

#undef TENSPACE_BINARY
#undef TENSPACE_UNARY
#undef TENSPACE_DECLARE
#undef TENSPACE_LIBMVEC_VERSION

}  // namespace tenspace::detail::vectorisable
