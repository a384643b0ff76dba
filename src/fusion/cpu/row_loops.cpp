#include "fusion/cpu/row_loops.hpp"

#include <numeric>

#include "fusion/leaves.hpp"

namespace tenspace::detail::fusion {
namespace {

template <class Real, int Count, bool IsLength>
void radial_rows(Leaf kind, const Real* numbers, const Real* given_gains, const Real* const* inputs,
                 int begin, int end, Real* const* outputs) {
  // Local copies, which the stores cannot alias.
  constexpr int results = IsLength ? 1 : Count;
  const auto in = tabulate<Count>([&](int k) { return inputs[k]; });
  const auto out = tabulate<results>([&](int k) { return outputs[k]; });
  const auto gains =
      tabulate<results>([&](int k) { return given_gains != nullptr ? given_gains[k] : 1; });
  const RadialLeaf<Real> leaf(kind, numbers[0], numbers[1], numbers[2]);
  bits_t<sizeof(Real)> out_of_range = 0;
#pragma omp simd reduction(| : out_of_range)
  for (int j = begin; j < end; ++j) {
    Real square = 0;
    repeat<Count>([&](int k) TENSPACE_FLAT { add_product(square, in[k][j], in[k][j]); });
    out_of_range |= leaf.is_out_of_range(square);
    if constexpr (IsLength) {
      out[0][j] = std::sqrt(square) * gains[0];
    } else {
      const Real factor = leaf.factor(square);
      repeat<Count>([&](int k) TENSPACE_FLAT { out[k][j] = in[k][j] * factor * gains[k]; });
    }
  }
  for (int j = begin; out_of_range != 0 && j < end; ++j) {
    const auto result = leaf.in_any_range(tabulate<Count>([&](int k) { return in[k][j]; }));
    for (int k = 0; k < results; ++k) out[k][j] = result[k] * gains[k];
  }
}

template <class Real, class F>
[[gnu::noinline]] void map_rows(F f, Real gain, const Real* a, const Real* b, const Real* c,
                                int begin, int end, Real* out) {
#pragma omp simd
  for (int j = begin; j < end; ++j) out[j] = f(a[j], b[j], c[j]) * gain;
}

}  // namespace

template <class Real>
void RowLoops<Real>::apply(const TileProgram::Stage& stage, bool has_gains, const Real* numbers,
                           const Real* const* inputs, int begin, int end, Real* const* outputs) {
  const Real* const gains = has_gains ? numbers + TileProgram::Stage::first_gain : nullptr;
  const auto over_entries = [&](const auto& f) {
    map_rows(f, has_gains ? gains[0] : 1, inputs[0], inputs[stage.inputs > 1 ? 1 : 0],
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
double RowLoops<Real>::dot(const Real* a, const Real* b, int begin, int end) {
  constexpr int lanes = 8;  // independent accumulators, to hide the latency of an addition
  std::array<double, lanes> partial{};
  int j = begin;
  for (; j + lanes <= end; j += lanes) {
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane)
      add_product<double>(partial[lane], a[j + lane], b[j + lane]);
  }
  for (; j < end; ++j) add_product<double>(partial[0], a[j], b[j]);
  return std::accumulate(partial.begin(), partial.end(), 0.0);
}

template struct RowLoops<float>;
template struct RowLoops<double>;

}  // namespace tenspace::detail::fusion
