#include "fusion/row_loops.hpp"

#include <numeric>

#include "fusion/leaves.hpp"

namespace tenspace::detail::fusion {
namespace {

/// The taps of each kind that one loop takes. More would not find registers for their pointers.
constexpr int most_singles = 5;
constexpr int most_differences = 3;
constexpr int most_products = 1;

template <class Real, int Singles, int Differences, int Products>
void add_taps(const RowTap<Real>* given, int begin, int end, Real* out) {
  constexpr int count = Singles + Differences + Products;
  std::array<RowTap<Real>, count> taps;  // which no store can change
  for (int k = 0; k < count; ++k) taps[k] = given[k];
#pragma omp simd
  for (int j = begin; j < end; ++j) {
    Real sum = 0;
    repeat<count>([&](int k) TENSPACE_FLAT {
      const Real a = taps[k].first[j];
      add_product(sum, taps[k].coefficient,
                  k < Singles                 ? a
                  : k < Singles + Differences ? a - taps[k].second[j]
                                              : a * taps[k].second[j]);
    });
    out[j] = sum;
  }
}

template <class Real>
auto loop_for(int singles, int differences, int products) {
  constexpr int across_singles = most_singles + 1;
  constexpr int across_differences = most_differences + 1;
  static constexpr auto loops = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{&add_taps<Real, K % across_singles, K / across_singles % across_differences,
                                K / across_singles / across_differences>...};
  }(std::make_integer_sequence<int, across_singles * across_differences*(most_products + 1)>{});
  return loops[singles + across_singles * (differences + across_differences * products)];
}

template <class Real, int Count, bool IsLength>
void radial_rows(Leaf kind, const Real* numbers, std::array<Real, max_inputs> gains,
                 std::array<const Real*, max_inputs> in, int begin, int end,
                 std::array<Real*, max_inputs> out) {
  const RadialLeaf<Real> leaf(kind, numbers[0], numbers[1], numbers[2]);
  bits_t<sizeof(Real)> strays = 0;
#pragma omp simd reduction(| : strays)
  for (int j = begin; j < end; ++j) {
    Real square = 0;
    repeat<Count>([&](int k) TENSPACE_FLAT { add_product(square, in[k][j], in[k][j]); });
    strays |= leaf.is_stray(square);
    if constexpr (IsLength) {
      out[0][j] = std::sqrt(square) * gains[0];
    } else {
      const Real factor = leaf.factor(square);
      repeat<Count>([&](int k) TENSPACE_FLAT { out[k][j] = in[k][j] * factor * gains[k]; });
    }
  }
  for (int j = begin; strays != 0 && j < end; ++j) {
    const auto result = leaf.in_any_range(tabulate<Count>([&](int k) { return in[k][j]; }));
    for (int k = 0; k < (IsLength ? 1 : Count); ++k) out[k][j] = result[k] * gains[k];
  }
}

template <class Real, class F>
[[gnu::noinline]] void map_rows(F f, Real gain, const Real* a, const Real* b, const Real* c,
                                int begin, int end, Real* out) {
#pragma omp simd
  for (int j = begin; j < end; ++j) out[j] = f(a[j], b[j], c[j]) * gain;
}

template <int Inputs, class Real>
void dot_rows(std::array<const Real*, max_inputs> in, int begin, int end, double* totals) {
  constexpr int count = dot_products<Inputs>;
  constexpr int lanes = 8;  // independent sums, which hide the latency of each
  std::array<std::array<double, lanes>, count> partial{};
  const auto add = [&](int j, int lane) TENSPACE_FLAT {
    auto sums = tabulate<count>([&](int k) TENSPACE_FLAT { return partial[k][lane]; });
    add_dot_products(sums, tabulate<Inputs>([&](int k) TENSPACE_FLAT { return double{in[k][j]}; }));
    repeat<count>([&](int k) TENSPACE_FLAT { partial[k][lane] = sums[k]; });
  };
  int j = begin;
  for (; j + lanes <= end; j += lanes) {
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane) add(j + lane, lane);
  }
  for (; j < end; ++j) add(j, 0);
  for (int k = 0; k < count; ++k)
    totals[k] += std::accumulate(partial[k].begin(), partial[k].end(), 0.0);
}

}  // namespace

template <class Real>
void RowLoops<Real>::add_up(std::span<RowTap<Real>> taps, int begin, int end, Real* spare,
                            Real* out) {
  while (true) {
    std::size_t count = 0;
    const auto take = [&](TapKind kind, int most) {
      int taken = 0;
      for (; taken < most && count < taps.size() && taps[count].kind == kind; ++taken) ++count;
      return taken;
    };
    const int singles = take(TapKind::single, most_singles);
    const int differences = take(TapKind::difference, most_differences);
    const int products = take(TapKind::product, most_products);
    loop_for<Real>(singles, differences, products)(taps.data(), begin, end,
                                                   count == taps.size() ? out : spare);
    if (count == taps.size()) return;
    taps = taps.subspan(count - 1);
    taps[0] = {1, TapKind::single, spare, spare};
  }
}

template <class Real>
void RowLoops<Real>::apply(const TileProgram::Stage& stage, bool has_gains, const Real* numbers,
                           const std::array<const Real*, max_inputs>& inputs, int begin, int end,
                           const std::array<Real*, max_inputs>& outputs) {
  std::array<Real, max_inputs> gains{};
  gains.fill(1);
  for (int k = 0; k < stage.output_count() && has_gains; ++k)
    gains[k] = numbers[TileProgram::Stage::first_gain + k];
  const auto over_entries = [&](const auto& f) {
    map_rows(f, gains[0], inputs[0], inputs[stage.inputs > 1 ? 1 : 0],
             inputs[stage.inputs > 2 ? 2 : 0], begin, end, outputs[0]);
  };
  if (stage.leaf == Leaf::copy) return over_entries([](Real x, Real, Real) { return x; });
  if (!is_radial(stage.leaf, stage.inputs)) {
    if (stage.inputs == 1) return with_unary_leaf(stage.leaf, numbers[0], numbers[1], over_entries);
    if (stage.inputs == 2)
      return with_binary_leaf(stage.leaf, numbers[0], over_entries, over_entries);
    return with_ternary_leaf(stage.leaf, numbers[0], over_entries);
  }

  static constexpr auto loops = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{
        std::pair(&radial_rows<Real, K + 2, false>, &radial_rows<Real, K + 2, true>)...};
  }(std::make_integer_sequence<int, max_inputs - 1>{});
  const auto [of_vector, of_length] = loops[stage.inputs - 2];
  (stage.leaf == Leaf::length ? of_length : of_vector)(stage.leaf, numbers, gains, inputs, begin,
                                                       end, outputs);
}

template <class Real>
void RowLoops<Real>::add_dots(int count, const std::array<const Real*, max_inputs>& inputs,
                              int begin, int end, double* totals) {
  count == 2 ? dot_rows<2>(inputs, begin, end, totals) : dot_rows<3>(inputs, begin, end, totals);
}

template struct RowLoops<float>;
template struct RowLoops<double>;

}  // namespace tenspace::detail::fusion
