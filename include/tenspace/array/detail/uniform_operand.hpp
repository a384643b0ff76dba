#pragma once

// Faster forms of binary ufuncs, for a second operand that is one number.

#include <tenspace/kernel/detail/fast_divisor.hpp>
#include <tenspace/math/complex_analytic.hpp>

namespace tenspace::detail {

template <class T>
struct UniformPower {
  T exponent;

  template <class Base>
  TENSPACE_INLINE T operator()(const Base& base) const {
    if constexpr (math::Real<T>) {
      return math::uniform_power(convert<T>(base), exponent);
    } else {
      return exponent == T(2) ? math::square(convert<T>(base))
                              : math::power(convert<T>(base), exponent);
    }
  }
};

struct HasUniformPower {
  template <class T>
  static UniformPower<T> with_scalar(T exponent) {
    return {exponent};
  }
};

/// `floor_divide` or `remainder` of integers. Signs and a divisor of 0 are masks, not branches.
template <Integer I, bool GivesRemainder>
class UniformDivision {
  using Word =
      std::conditional_t<(sizeof(I) + std::is_unsigned_v<I> > 4), std::uint64_t, std::uint32_t>;

 public:
  explicit UniformDivision(I divisor)
      : divisor_(convert<Word>(divisor)),
        flip_(math::is_negative(divisor) ? ~Word{0} : 0),
        keep_(divisor != 0 ? ~Word{0} : 0),
        size_(divisor != 0 ? (divisor_ ^ flip_) - flip_ : 1) {}

  template <class T>
  TENSPACE_INLINE I operator()(const T& number) const {
    const auto n = convert<Word>(convert<I>(number));
    // ⌊m / d⌋ = ~(~m / d) for m < 0 < d. Here m is n, or -n for a negative divisor.
    const Word negative = n == 0 ? 0 : Word{0} - ((n ^ flip_) >> (8 * sizeof(Word) - 1));
    const Word quotient = size_.quotient(((n ^ flip_) - flip_) ^ negative) ^ negative;
    return static_cast<I>((GivesRemainder ? n - quotient * divisor_ : quotient) & keep_);
  }

 private:
  Word divisor_;
  Word flip_;
  Word keep_;
  FastDivisor<Word> size_;
};

template <bool GivesRemainder>
struct HasUniformDivision {
  template <Integer I>
    requires(!std::same_as<I, std::uint64_t>)  // which leaves FastDivisor no spare bit
  static auto with_scalar(I divisor) {
    return UniformDivision<I, GivesRemainder>(divisor);
  }
};

}  // namespace tenspace::detail
