#pragma once

// The entrywise functions on integers and bool. As in NumPy, results wrap around, and what C++
// leaves undefined has a value.

#include <tenspace/kernel/values.hpp>

namespace tenspace::detail::math {

/// `x` in a type whose arithmetic wraps, and is not promoted to a signed one.
template <Integer I>
TENSPACE_INLINE auto wrapping(I x) {
  return static_cast<std::make_unsigned_t<decltype(+x)>>(+x);
}

template <std::integral I>
TENSPACE_INLINE bool is_negative([[maybe_unused]] I x) {
  if constexpr (std::is_signed_v<I>) return x < 0;
  return false;
}

// clang-format off
TENSPACE_INLINE bool add(OneOf<bool> auto a, bool b) { return a || b; }
TENSPACE_INLINE bool multiply(OneOf<bool> auto a, bool b) { return a && b; }
TENSPACE_INLINE bool absolute(OneOf<bool> auto x) { return x; }
TENSPACE_INLINE bool invert(OneOf<bool> auto x) { return !x; }
TENSPACE_INLINE bool logical_not(bool x) { return !x; }
TENSPACE_INLINE bool logical_and(bool a, bool b) { return both(a, b); }
TENSPACE_INLINE bool logical_or(bool a, bool b) { return either(a, b); }
TENSPACE_INLINE bool logical_xor(bool a, bool b) { return a != b; }

template <Integer I> TENSPACE_INLINE I add(I a, I b) { return I(wrapping(a) + wrapping(b)); }
template <Integer I> TENSPACE_INLINE I subtract(I a, I b) { return I(wrapping(a) - wrapping(b)); }
template <Integer I> TENSPACE_INLINE I multiply(I a, I b) { return I(wrapping(a) * wrapping(b)); }
template <Integer I> TENSPACE_INLINE I positive(I x) { return x; }
template <Integer I> TENSPACE_INLINE I negative(I x) { return subtract(I(0), x); }
template <Integer I> TENSPACE_INLINE I square(I x) { return multiply(x, x); }
template <Integer I> TENSPACE_INLINE I absolute(I x) { return is_negative(x) ? negative(x) : x; }
template <Integer I> TENSPACE_INLINE I sign(I x) { return is_negative(x) ? I(-1) : I(x != 0); }
template <Integer I> TENSPACE_INLINE I reciprocal(I x) { return absolute(x) == 1 ? x : I(0); }
template <Integer I> TENSPACE_INLINE I invert(I x) { return I(~x); }

template <std::integral I> TENSPACE_INLINE I bitwise_and(I a, I b) { return I(a & b); }
template <std::integral I> TENSPACE_INLINE I bitwise_or(I a, I b) { return I(a | b); }
template <std::integral I> TENSPACE_INLINE I bitwise_xor(I a, I b) { return I(a ^ b); }
template <std::integral I> TENSPACE_INLINE I maximum(I a, I b) { return a > b ? a : b; }
template <std::integral I> TENSPACE_INLINE I minimum(I a, I b) { return a < b ? a : b; }
template <std::integral I> TENSPACE_INLINE I floor(I x) { return x; }
template <std::integral I> TENSPACE_INLINE I ceil(I x) { return x; }
template <std::integral I> TENSPACE_INLINE I trunc(I x) { return x; }
template <std::integral I> TENSPACE_INLINE I real(I x) { return x; }
template <std::integral I> TENSPACE_INLINE I imag(I /*x*/) { return 0; }
template <std::integral I> TENSPACE_INLINE I conj(I x) { return x; }
template <std::integral I> TENSPACE_INLINE bool isnan(I /*x*/) { return false; }
template <std::integral I> TENSPACE_INLINE bool isinf(I /*x*/) { return false; }
template <std::integral I> TENSPACE_INLINE bool isfinite(I /*x*/) { return true; }
// clang-format on

// Comparisons are exact, also between int64 and uint64, which no integer type holds both of.

template <std::integral A, std::integral B>
TENSPACE_INLINE bool equal(A a, B b) {
  using Common = decltype(a + b);
  return both(is_negative(a) == is_negative(b), convert<Common>(a) == convert<Common>(b));
}

template <std::integral A, std::integral B>
TENSPACE_INLINE bool less(A a, B b) {
  using Common = decltype(a + b);
  if constexpr (std::is_signed_v<Common>) return Common(a) < Common(b);
  return is_negative(a) == is_negative(b) ? Common(a) < Common(b) : is_negative(a);
}

/// Dividing by 0 traps, and so does dividing the lowest value by -1.
template <Integer I>
TENSPACE_INLINE bool is_safe_divisor(I b) {
  return b != 0 && !(is_negative(b) && b == I(-1));
}

template <Integer I>
TENSPACE_INLINE I fmod(I a, I b) {
  return is_safe_divisor(b) ? I(a % b) : I(0);
}

/// Has the sign of `b`.
template <Integer I>
TENSPACE_INLINE I remainder(I a, I b) {
  const I rest = fmod(a, b);
  return rest != 0 && is_negative(rest) != is_negative(b) ? I(rest + b) : rest;
}

template <Integer I>
TENSPACE_INLINE I floor_divide(I a, I b) {
  if (!is_safe_divisor(b)) return multiply(a, b);
  return I(a / b - (a % b != 0 && is_negative(a) != is_negative(b) ? 1 : 0));
}

/// A negative exponent, which NumPy refuses, gives the true value rounded towards 0.
template <Integer I>
TENSPACE_INLINE I power(I base, I exponent) {
  if (is_negative(exponent)) return reciprocal(exponent % 2 == 0 && base == I(-1) ? I(1) : base);
  I result = 1;
  for (; exponent != 0; exponent /= 2, base = square(base)) {
    if (exponent % 2 == 1) result = multiply(result, base);
  }
  return result;
}

template <Integer I>
TENSPACE_INLINE I left_shift(I a, I bits) {
  return wrapping(bits) < 8 * sizeof(I) ? I(wrapping(a) << bits) : I(0);
}

template <Integer I>
TENSPACE_INLINE I right_shift(I a, I bits) {
  return wrapping(bits) < 8 * sizeof(I) ? I(a >> bits) : I(is_negative(a) ? -1 : 0);
}

}  // namespace tenspace::detail::math
