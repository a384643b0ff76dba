#pragma once

// The entrywise functions on real numbers, with NumPy's treatment of NaN.

#include <cmath>
#include <limits>

#include <tenspace/kernel/values.hpp>

namespace tenspace::detail::math {

template <class R>
inline constexpr R infinity = std::numeric_limits<R>::infinity();

template <class R>
inline constexpr R not_a_number = std::numeric_limits<R>::quiet_NaN();

template <class R>
inline constexpr R largest = std::numeric_limits<R>::max();

template <class R>
inline constexpr R smallest_normal = std::numeric_limits<R>::min();

template <class R>
inline constexpr R epsilon = std::numeric_limits<R>::epsilon();

template <class R>
concept Real = std::floating_point<R>;

// clang-format off
template <class A, class B> TENSPACE_INLINE auto add(const A& a, const B& b) { return a + b; }
template <class A, class B> TENSPACE_INLINE auto subtract(const A& a, const B& b) { return a - b; }
template <class A, class B> TENSPACE_INLINE auto multiply(const A& a, const B& b) { return a * b; }
template <class T> TENSPACE_INLINE T negative(const T& x) { return -x; }
template <class T> TENSPACE_INLINE T square(const T& x) { return x * x; }

template <Real R> TENSPACE_INLINE R divide(R a, R b) { return a / b; }
template <Real R> TENSPACE_INLINE R power(R a, R b) { return std::pow(a, b); }
template <Real R> TENSPACE_INLINE R hypot(R a, R b) { return std::hypot(a, b); }
template <Real R> TENSPACE_INLINE R arctan2(R y, R x) { return std::atan2(y, x); }
template <Real R> TENSPACE_INLINE R absolute(R x) { return std::fabs(x); }
template <Real R> TENSPACE_INLINE R squared_modulus(R x) { return x * x; }
template <Real R> TENSPACE_INLINE R real(R x) { return x; }
template <Real R> TENSPACE_INLINE R imag(R /*x*/) { return 0; }
template <Real R> TENSPACE_INLINE R conj(R x) { return x; }
template <Real R> TENSPACE_INLINE R sqrt(R x) { return std::sqrt(x); }
template <Real R> TENSPACE_INLINE R exp(R x) { return std::exp(x); }
template <Real R> TENSPACE_INLINE R log(R x) { return std::log(x); }
template <Real R> TENSPACE_INLINE R sin(R x) { return std::sin(x); }
template <Real R> TENSPACE_INLINE R cos(R x) { return std::cos(x); }
template <Real R> TENSPACE_INLINE R tan(R x) { return std::tan(x); }
template <Real R> TENSPACE_INLINE R sinh(R x) { return std::sinh(x); }
template <Real R> TENSPACE_INLINE R cosh(R x) { return std::cosh(x); }
template <Real R> TENSPACE_INLINE R tanh(R x) { return std::tanh(x); }
template <Real R> TENSPACE_INLINE R floor(R x) { return std::floor(x); }
template <Real R> TENSPACE_INLINE R ceil(R x) { return std::ceil(x); }
template <Real R> TENSPACE_INLINE bool is_nan(R x) { return std::isnan(x); }
template <Real R> TENSPACE_INLINE bool is_less(R a, R b) { return a < b; }
// clang-format on

/// A NaN in either argument is the result.
template <Real R>
TENSPACE_INLINE R maximum(R a, R b) {
  const R larger = a > b ? a : b;
  return is_nan(a) ? a : larger;
}

template <Real R>
TENSPACE_INLINE R minimum(R a, R b) {
  const R smaller = a < b ? a : b;
  return is_nan(a) ? a : smaller;
}

}  // namespace tenspace::detail::math
