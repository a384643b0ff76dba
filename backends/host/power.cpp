// `uniform_power` and its vector variants, under the names of the x86-64 vector function ABI. They
// branch on the exponent once for a whole vector, which no loop that the compiler vectorises can.

#define TENSPACE_DEFINES_UNIFORM_POWER  // or the compiler would make the variants itself
#include <tenspace/math/detail/small_power.hpp>
#include <tenspace/math/detail/vector_math.hpp>

#ifdef TENSPACE_HAS_VECTOR_ABI

namespace tenspace::detail::vectorisable {
namespace {

template <class R, class Lanes>
[[gnu::always_inline]] inline void raise_lanes(Lanes& base, R exponent) {
  constexpr int count = sizeof(Lanes) / sizeof(R);
  const math::SmallExponent small(exponent);
  if (small.exists) {
    Lanes product = Lanes{} + 1;
    if (small.has_root()) {
#pragma omp simd simdlen(count)
      for (int k = 0; k < count; ++k) product[k] = std::sqrt(base[k]);
    }
    small.multiply(product, base);
    if (!small.has_root() && !small.is_negative()) {
      base = product;
      return;
    }
    std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t> unsound = 0;
#pragma omp simd simdlen(count) reduction(| : unsound)
    for (int k = 0; k < count; ++k) unsound |= small.is_sound<R>(base[k], product[k]) ? 0 : 1;
    if (unsound == 0) {
      base = small.is_negative() ? 1 / product : product + 0;
      return;
    }
  }
#pragma omp simd simdlen(count)
  for (int k = 0; k < count; ++k) base[k] = pow(R{base[k]}, exponent);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define TENSPACE_VARIANT(R, isa, count, features)                                            \
  using R##_##isa [[gnu::vector_size(count * sizeof(R))]] = R;                               \
  [[gnu::target(features), gnu::noinline]] static R##_##isa raised_##isa(R##_##isa base,     \
                                                                         R exponent) {       \
    raise_lanes<R>(base, exponent);                                                          \
    return base;                                                                             \
  }                                                                                          \
  extern "C" [[gnu::target(features)]] R##_##isa _ZGV##isa##N##count##vv_tenspace_power_##R( \
      R##_##isa base, R##_##isa exponent) {                                                  \
    return exponent[0] == 2 ? base * base : raised_##isa(base, exponent[0]);                 \
  }

#define TENSPACE_VARIANTS(R, in_128_bits, in_256_bits, in_512_bits)                          \
  extern "C" R tenspace_power_##R(R base, R exponent) {                                      \
    return math::power_by_products(base, exponent, [](R x, R y) { return std::pow(x, y); }); \
  }                                                                                          \
  TENSPACE_VARIANT(R, b, in_128_bits, "sse2")                                                \
  TENSPACE_VARIANT(R, c, in_256_bits, "avx")                                                 \
  TENSPACE_VARIANT(R, d, in_256_bits, "avx2")                                                \
  TENSPACE_VARIANT(R, e, in_512_bits, "avx512f")
// NOLINTEND(bugprone-macro-parentheses)

TENSPACE_VARIANTS(float, 4, 8, 16)
TENSPACE_VARIANTS(double, 2, 4, 8)

}  // namespace tenspace::detail::vectorisable

#endif
