#include "fusion/cpu/row_sums.hpp"

#include <algorithm>

#include "fusion/leaves.hpp"

namespace tenspace::detail::fusion {
namespace {

/// The most taps of each kind in one loop. With more, their pointers would spill from registers.
constexpr int max_singles = 5;
constexpr int max_differences(int singles) { return singles > 1 ? 3 : 6; }
constexpr int max_products(int singles, int differences) {
  return differences > 3 ? 0 : differences > 0 || singles > 1 ? 1 : 6;
}

template <class Real, int Singles, int Differences, int Products>
void add_taps(const TapLoop<Real>& loop, const RowView<Real>* views, int column, Real* out) {
  constexpr int count = Singles + Differences + Products;
  static_assert(count <= TapLoop<Real>::max_taps);
  std::array<Real, count> coefficients;
  std::array<const Real*, count> first;
  std::array<const Real*, count> second;
  repeat<count>([&](int k) TENSPACE_FLAT {
    coefficients[k] = loop.taps[k].coefficient;
    first[k] = loop.taps[k].sources[0].in(views, column);
    second[k] = loop.taps[k].sources[1].in(views, column);
  });
  const auto sum_at = [&](Index j) TENSPACE_FLAT {
    Real sum = 0;
    repeat<count>([&](int k) TENSPACE_FLAT {
      const Real a = first[k][j];
      add_product(sum, coefficients[k],
                  k < Singles                 ? a
                  : k < Singles + Differences ? a - second[k][j]
                                              : a * second[k][j]);
    });
    return sum;
  };

  constexpr Index block = 64 / sizeof(Real);
  const Index begin = loop.rows.begin;
  const Index size = loop.rows.size();
  if (size < block) {
#pragma omp simd simdlen(1)
    for (Index j = begin; j < begin + size; ++j) out[j] = sum_at(j);
    return;
  }

  // The last block overlaps the others, which avoids a scalar remainder loop. It is computed first,
  // since `out` may alias an input.
  const Index last = begin + size - block;
  std::array<Real, block> tail;
#pragma omp simd
  for (Index j = 0; j < block; ++j) tail[j] = sum_at(last + j);
  const Index whole_blocks = (size - 1) & -block;
#pragma omp simd
  for (Index j = 0; j < whole_blocks; ++j) out[begin + j] = sum_at(begin + j);
#pragma omp simd
  for (Index j = 0; j < block; ++j) out[last + j] = tail[j];
}

template <class Real>
auto loop_for(int singles, int differences, int products) {
  constexpr int across_singles = max_singles + 1;
  constexpr int across_differences = max_differences(0) + 1;
  constexpr auto loop_at = []<int K>(std::integral_constant<int, K>) {
    constexpr int singles = K % across_singles;
    constexpr int differences =
        std::min(K / across_singles % across_differences, max_differences(singles));
    return &add_taps<Real, singles, differences,
                     std::min(K / across_singles / across_differences,
                              max_products(singles, differences))>;
  };
  constexpr int count = across_singles * across_differences * (max_products(0, 0) + 1);
  // The type is spelled out: deducing it from so many elements exceeds Clang's nesting limit.
  using Loops = std::array<decltype(&add_taps<Real, 0, 0, 0>), count>;
  static constexpr auto loops = []<int... K>(auto at, std::integer_sequence<int, K...>) {
    return Loops{at(std::integral_constant<int, K>{})...};
  }(loop_at, std::make_integer_sequence<int, count>{});
  return loops[singles + across_singles * (differences + across_differences * products)];
}

}  // namespace

template <class Real>
void RowSums<Real>::start(const TileProgram& program, const Real* numbers, const TilePlace& tile,
                          const RowView<Real>* views) {
  program_ = &program, numbers_ = numbers, tile_ = &tile, views_ = views;
  loops_.clear();
  for (int index = 0; index < program.sum_count(); ++index) {
    Sum& sum = sums_[index];
    const int first = program.first_tap_of(index);
    const int end = program.sums[index].end;
    sum.plans.clear();
    sum.boxes = 0;
    for (const TileProgram::Tap& tap : std::span(program.taps.entries + first, end - first))
      sum.boxes |= 1U << tap.boxes[0] | 1U << tap.boxes[1];
    sum.is_plain = end == first + 1 && program.taps[first].kind == TapKind::single &&
                   sum.boxes == 1U << TileProgram::whole_box && numbers[first] == 1;
    if (sum.is_plain) sum.source = source_at(program.taps[first].offsets[0]);
  }
}

template <class Real>
RowSource RowSums<Real>::source_at(int offset) const {
  const TileProgram& program = *program_;
  const int shift = offset % program.slot_size - program.guard;
  const int column =
      (2 * shift + (shift < 0 ? -program.pitch : program.pitch)) / (2 * program.pitch);
  return {offset / program.slot_size, column, shift - column * program.pitch};
}

// Index-set splitting: the row is cut wherever a box ends, so the loops need no bounds checks.
template <class Real>
auto RowSums<Real>::add_plan(int sum, const Span& rows, unsigned boxes) -> const Plan& {
  const std::size_t first_loop = loops_.size();
  for (Span segment = rows; segment.size() > 0; segment = {segment.end, rows.end}) {
    std::array<Tap, TileProgram::max_taps> taps;
    std::size_t count = 0;
    for (int index = program_->first_tap_of(sum); index < program_->sums[sum].end; ++index) {
      const TileProgram::Tap& tap = program_->taps[index];
      const auto source = [&](int k) -> RowSource {
        const Span box = (boxes & 1U << tap.boxes[k]) != 0
                             ? tile_->in<along>(program_->boxes[tap.boxes[k]])
                             : Span{0, 0};
        for (const int cut : {box.begin, box.end}) {
          if (cut > segment.begin) segment.end = std::min(segment.end, cut);
        }
        return box.has(segment.begin) ? source_at(tap.offsets[k]) : RowSource{zero_view(), 0, 0};
      };
      const Tap own{numbers_[index], tap.kind, {source(0), source(1)}};
      if (own.sources[0].view != zero_view() || own.sources[1].view != zero_view())
        taps[count++] = own;
    }
    add_loops({taps.data(), count}, segment);
  }
  return sums_[sum].plans.emplace_back(Plan{boxes, first_loop, loops_.size() - first_loop});
}

template <class Real>
void RowSums<Real>::add_loops(std::span<Tap> taps, const Span& rows) {
  while (true) {
    std::size_t count = 0;
    const auto take = [&](TapKind kind, int most) {
      int taken = 0;
      for (; taken < most && count < taps.size() && taps[count].kind == kind; ++taken) ++count;
      return taken;
    };
    const int singles = take(TapKind::single, max_singles);
    const int differences = take(TapKind::difference, max_differences(singles));
    const int products = take(TapKind::product, max_products(singles, differences));
    loops_.push_back(
        {loop_for<Real>(singles, differences, products), rows, count < taps.size(), {}});
    std::ranges::copy(taps.first(count), loops_.back().taps.begin());
    if (count == taps.size()) return;
    const RowSource partial{partial_view(), 0, 0};
    taps = taps.subspan(count - 1);
    taps[0] = {1, TapKind::single, {partial, partial}};
  }
}

template class RowSums<float>;
template class RowSums<double>;

}  // namespace tenspace::detail::fusion
