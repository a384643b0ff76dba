#pragma once

// The exponential of a float for CPUs, within 1.1 ulp. Inlined in a vector loop, it saves the call
// of the C library's, across which no vector register keeps its value.

#include <bit>
#include <cstdint>
#include <limits>

#include <tenspace/kernel/values.hpp>

namespace tenspace::detail::math {

/// exp(x) = 2ⁿ exp(r), where r = x - n ln 2 is at most ln 2 / 2 in size.
[[gnu::always_inline]] inline float float_exp(float x) {
  // The sum holds n + 254 in its lowest bits, which is the exponent fields of two factors of 2ⁿ.
  // Each of them is a normal number, also where 2ⁿ is not.
  constexpr float rounder = 0x1.8p23F + 254;
  const auto bits = std::bit_cast<std::uint32_t>(x * 0x1.715476p0F + rounder);
  const auto low = std::bit_cast<float>(bits << 22 & 0x7f800000U);
  const auto high = std::bit_cast<float>(((bits << 22) + (1U << 22)) & 0x7f800000U);

  const auto n =
      static_cast<float>(static_cast<std::int32_t>(bits - std::bit_cast<std::uint32_t>(rounder)));
  const float r = x - n * 0x1.62e4p-1F - n * 0x1.7f7d1cp-20F;  // the first product is exact

  // The minimax polynomial for (exp(r) - 1 - r) / r².
  const float tail =
      0x1.fffffcp-2F +
      r * (0x1.555492p-3F + r * (0x1.5558f2p-5F + r * (0x1.123a0ap-7F + r * 0x1.6a23f2p-10F)));
  const float result = ((r + r * r * tail) * low + low) * high;
  return blend(x < -105, 0.0F, blend(x > 89, std::numeric_limits<float>::infinity(), result));
}

}  // namespace tenspace::detail::math
