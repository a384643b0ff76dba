#include <tenspace/array/algorithms/random.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/kernel/detail/fast_divisor.hpp>

#define R123_CUDA_DEVICE KOKKOS_FUNCTION  // kernels are compiled for the host too
#define R123_USE_SSE 0                    // whose vector types Philox does not need
#include <Random123/philox.h>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// The 128 random bits of one entry. One that needs more takes further attempts.
struct RandomBits {
  std::uint64_t first;
  std::uint64_t second;

  TENSPACE_INLINE RandomBits(const PhiloxState& draws, Index entry, std::uint32_t attempt = 0) {
    const auto low = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
    const std::uint64_t position = draws.position + entry;
    const auto words = r123::Philox4x32{}({{low(position), low(position >> 32), attempt, 0}},
                                          {{low(draws.seed), low(draws.seed >> 32)}});
    first = std::uint64_t{words.v[1]} << 32 | words.v[0];
    second = std::uint64_t{words.v[3]} << 32 | words.v[2];
  }
};

/// In [0, 1), from as many of the highest bits as `Real` has digits.
template <class Real>
TENSPACE_INLINE Real unit_fraction(std::uint64_t bits) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  return static_cast<Real>(bits >> (64 - digits)) / static_cast<Real>(std::uint64_t{1} << digits);
}

template <class Real>
struct DrawUniform {
  PhiloxState draws;
  Real low;
  Real width;
  Real highest;

  TENSPACE_INLINE Real operator()(Index entry) const {
    const Real fraction = unit_fraction<Real>(RandomBits(draws, entry).first);
    // Fused explicitly, so that no backend rounds differently.
    return math::minimum(std::fma(fraction, width, low), highest);
  }
};

/// The Box-Muller transform.
template <class T>
struct DrawNormal {
  using Real = real_t<T>;

  PhiloxState draws;
  T mean;
  Real deviation;

  TENSPACE_INLINE T operator()(Index entry) const {
    const RandomBits bits(draws, entry);
    // All bits count towards small values, so that float has the same tails as double.
    const Real exponential = -math::log(static_cast<Real>(1 - unit_fraction<double>(bits.first)));
    const Real angle = Real(2 * math::pi) * unit_fraction<Real>(bits.second);
    if constexpr (is_complex<T>) {
      return mean + deviation * math::sqrt(exponential) * T(math::cos(angle), math::sin(angle));
    } else {
      return mean + deviation * math::sqrt(2 * exponential) * math::cos(angle);
    }
  }
};

/// Scales all 128 bits to the range, which leaves a bias below 2^-64.
struct DrawInteger {
  PhiloxState draws;
  std::uint64_t low;
  std::uint64_t count;

  TENSPACE_INLINE Index operator()(Index entry) const {
    const RandomBits bits(draws, entry);
    const std::uint64_t fraction = bits.first * count;
    const bool carries = fraction + multiply_high(bits.second, count) < fraction;
    return static_cast<Index>(low + multiply_high(bits.first, count) + (carries ? 1 : 0));
  }
};

struct DrawPoisson {
  PhiloxState draws;

  KOKKOS_FUNCTION Index operator()(Index entry, double mean) const {
    return static_cast<Index>(mean < 10 ? by_inversion(entry, mean) : by_rejection(entry, mean));
  }

  KOKKOS_FUNCTION double by_inversion(Index entry, double mean) const {
    double rest = unit_fraction<double>(RandomBits(draws, entry).first);
    double count = 0;
    // Rounding can leave a rest that no term reaches.
    for (double term = math::exp(-mean); rest >= term && term > 0x1p-60; term *= mean / ++count) {
      rest -= term;
    }
    return count;
  }

  /// log(e^-mean mean^k / k!). Its terms cancel for a large mean, so Stirling's series does that
  /// first.
  KOKKOS_FUNCTION static double log_probability(double k, double mean) {
    if (k < 1000) return k * math::log(mean) - mean - log_factorial(k);
    const double gap = k - mean;
    return gap - k * math::log1p(gap / mean) - math::log(2 * math::pi * k) / 2 - 1 / (12 * k);
  }

  /// The standard library's lgamma sets a global, so threads cannot share it.
  KOKKOS_FUNCTION static double log_factorial(double k) {
    double factors = 1;
    while (k < 30) factors *= ++k;
    const double series = (1 - (1 - 2 / (7 * k * k)) / (30 * k * k)) / (12 * k);
    return k * math::log(k) - k + math::log(2 * math::pi * k) / 2 + series - math::log(factors);
  }

  /// Algorithm PTRS of Hörmann, "The transformed rejection method for generating Poisson random
  /// variables" (1993).
  KOKKOS_FUNCTION double by_rejection(Index entry, double mean) const {
    const double b = 0.931 + 2.53 * math::sqrt(mean);
    const double a = -0.059 + 0.02483 * b;
    const double inverse_alpha = 1.1239 + 1.1328 / (b - 3.4);
    const double squeeze = 0.9277 - 3.6224 / (b - 2);
    for (std::uint32_t attempt = 0;; ++attempt) {
      const RandomBits bits(draws, entry, attempt);
      const double u = unit_fraction<double>(bits.first) - 0.5;
      const double v = unit_fraction<double>(bits.second);
      const double margin = 0.5 - math::absolute(u);
      const double k = math::floor((2 * a / margin + b) * u + mean + 0.43);
      if (margin >= 0.07 && v <= squeeze) return k;
      if (k < 0 || (margin < 0.013 && v > margin)) continue;
      const double envelope = inverse_alpha / (a / (margin * margin) + b);
      if (math::log(v * envelope) <= log_probability(k, mean)) return k;
    }
  }
};

struct IsPoissonMean {
  TENSPACE_INLINE bool operator()(double mean) const { return mean >= 0 && mean <= 0x1p53; }
};

/// Draws whole SIMD vectors only. The remainder of a loop would take the scalar functions, and an
/// entry's rounding would depend on how the sequence is cut.
template <class T>
struct DrawVectors {
  DrawNormal<T> draw;

  [[gnu::flatten]] void operator()(const RowBlock& block) const {
    constexpr Index lanes = 64;
    const DrawNormal<T> local = draw;
    for (Index row = 0; row < block.rows; ++row) {
      const BlockOperand* next = block.operands;
      const RowBinder binder{next, row};
      T* const out = binder.accessor<T>({}).data;
      const auto positions = binder.counter({});
      for (Index first = 0; first < block.columns; first += lanes) {
        std::array<T, lanes> values;
        run_simd(0, lanes,
                 [&](Index k) { values[k] = local(positions(in_row<any_stride>(first + k))); });
        std::copy_n(values.begin(), std::min(lanes, block.columns - first), out + first);
      }
    }
  }
};

template <class Exec, class Draw, class... X>
auto drawn(const char* call, const Positions& positions, const Draw& draw, const X&... parameters) {
  current_queue_state<Exec>().require_not_recording(call, "would repeat its numbers");
  const auto values = pointwise(call, draw, positions, parameters...);
  return evaluated<decltype(values), Exec>(call, values);
}

}  // namespace

template <class T, class Exec>
Tensor<T, Exec> draw_uniform(PhiloxState draws, const Positions& positions, T low, T high) {
  if (!(low <= high && std::isfinite(high - low))) {
    throw ValueError(message("uniform: needs a finite range, got ", low, " to ", high));
  }
  return drawn<Exec>("uniform", positions,
                     DrawUniform<T>{draws, low, high - low, std::nextafter(high, low)});
}

template <class T, class Exec>
Tensor<T, Exec> draw_normal(PhiloxState draws, const Positions& positions, T mean,
                            real_t<T> deviation) {
  if (!(deviation >= 0)) {
    throw ValueError(message("normal: the deviation must not be negative, got ", deviation));
  }
  const DrawNormal<T> draw{draws, mean, deviation};
  if constexpr (is_host<Exec>) {
    current_queue_state<Exec>().require_not_recording("normal", "would repeat its numbers");
    const auto values = empty<T, Exec>(positions.shape());
    map_blocks<Exec>("normal", operands_of("normal", positions, Outputs<T>{{&raw_of(values)}}), 1,
                     Columns::contiguous, DrawVectors<T>{draw});
    return values;
  } else {
    return drawn<Exec>("normal", positions, draw);
  }
}

template <class Exec>
Tensor<Index, Exec> draw_integers(PhiloxState draws, const Positions& positions, Index low,
                                  Index high) {
  if (low >= high) throw ValueError(message("integers: there are none from ", low, " to ", high));
  const auto first = static_cast<std::uint64_t>(low);
  return drawn<Exec>("integers", positions,
                     DrawInteger{draws, first, static_cast<std::uint64_t>(high) - first});
}

template <class Exec>
Tensor<Index, Exec> draw_poisson(PhiloxState draws, const Positions& positions,
                                 const Tensor<const double, Exec>& means) {
  if (!all(map(IsPoissonMean{}, means)))
    throw ValueError("poisson: a mean must lie between 0 and 2^53");
  return drawn<Exec>("poisson", positions, DrawPoisson{draws}, means);
}

#define TENSPACE_INSTANTIATE(Real, Exec) \
  template Tensor<Real, Exec> draw_uniform(PhiloxState, const Positions&, Real, Real);
#include "core/instantiate_for_reals.inc"

#define TENSPACE_INSTANTIATE(T, Exec) \
  template Tensor<T, Exec> draw_normal(PhiloxState, const Positions&, T, real_t<T>);
#include "core/instantiate_for_scalars.inc"

#define TENSPACE_INSTANTIATE(Exec)                                                         \
  template Tensor<Index, Exec> draw_integers(PhiloxState, const Positions&, Index, Index); \
  template Tensor<Index, Exec> draw_poisson(PhiloxState, const Positions&,                 \
                                            const Tensor<const double, Exec>&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
