#pragma once

// Small integer and half-integer powers as products and a root, within 4 ulp. `Value` is a number
// or a SIMD vector of them.

#include <cmath>

#include <tenspace/core/detail/kokkos.hpp>

namespace tenspace::detail::math {

/// An exponent, in halves.
struct SmallExponent {
  static constexpr int most_halves = 12;

  int halves = 0;
  bool exists = false;

  template <class R>
  TENSPACE_INLINE explicit SmallExponent(R exponent) {
    if (!(2 * exponent >= -most_halves && 2 * exponent <= most_halves)) return;
    halves = static_cast<int>(2 * exponent);
    exists = static_cast<R>(halves) == 2 * exponent;
  }

  TENSPACE_INLINE bool has_root() const { return (halves & 1) != 0; }
  TENSPACE_INLINE bool is_negative() const { return halves < 0; }

  /// Multiplies `result` by `base` to the whole part of the exponent's size.
  template <class Value>
  TENSPACE_INLINE void multiply(Value& result, const Value& base) const {
    const int whole = (halves < 0 ? -halves : halves) / 2;
    const Value square = base * base;
    if ((whole & 1) != 0) result *= base;
    if ((whole & 2) != 0) result *= square;
    if ((whole & 4) != 0) result *= square * square;
  }

  /// Whether the product for a root or a quotient has all its digits, and needs none of the rules
  /// for special values.
  template <class R>
  TENSPACE_INLINE bool is_sound(R base, R product) const {
    constexpr R tiny = static_cast<R>(sizeof(R) == 4 ? 0x1p-126 : 0x1p-1022);
    const R size = std::fabs(product);
    return ((size >= tiny) & (size <= 1 / tiny)) | ((base == 0) & (halves > 0));
  }
};

/// `base` to the `exponent`, by `general` where products will not do.
template <class R, class General>
TENSPACE_INLINE R power_by_products(R base, R exponent, const General& general) {
  const SmallExponent small(exponent);
  if (small.exists) {
    R product = small.has_root() ? std::sqrt(base) : 1;
    small.multiply(product, base);
    if (!small.has_root() && !small.is_negative()) return product;
    if (small.is_sound(base, product)) return small.is_negative() ? 1 / product : product + 0;
  }
  return general(base, exponent);
}

}  // namespace tenspace::detail::math
