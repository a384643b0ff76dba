#pragma once

// Division by an invariant integer, with a multiplication and a shift (Granlund and Montgomery,
// 1994). Unlike a processor's own division, it vectorises.

#include <bit>
#include <concepts>
#include <cstdint>

#include <tenspace/core/detail/kokkos.hpp>

namespace tenspace::detail {

/// The upper half of the product.
TENSPACE_INLINE std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
}

TENSPACE_INLINE std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else  // in halves, for which there are vector instructions
  constexpr std::uint64_t low = 0xffffffff;
  const std::uint64_t first = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
  const std::uint64_t second = (a & low) * (b >> 32) + (first & low);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
#endif
}

/// For an unsigned `Word` of N bits, the divisor is from 1 and the numbers from 0, up to 2^(N-1).
template <class Word>
class FastDivisor {
 public:
  FastDivisor() = default;

  explicit FastDivisor(Word value) : shift_(std::bit_width(value - 1)) {
    using Wide = std::conditional_t<sizeof(Word) == 4, std::uint64_t, __uint128_t>;
    const Wide excess = (Word{1} << shift_) - value;
    multiplier_ = static_cast<Word>((excess << 8 * sizeof(Word)) / value + 1);
  }

  template <std::integral Int>
  TENSPACE_INLINE Int quotient(Int number) const {
    const auto n = static_cast<Word>(number);
    return static_cast<Int>((multiply_high(n, multiplier_) + n) >> shift_);
  }

 private:
  Word multiplier_ = 1;
  Word shift_ = 0;
};

}  // namespace tenspace::detail
