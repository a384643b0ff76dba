#pragma once

// Reductions along axes on a CPU.

#include <tenspace/kernel/detail/cpu/lines.hpp>
#include <tenspace/kernel/detail/cpu/reduce.hpp>

namespace tenspace::detail {

template <class Formula, Reducer R, class Sink>
struct ReduceLinePieces {
  using LineTotals = std::array<typename R::value_type, host::lines_side_by_side>;

  ReduceRows<Formula, R> rows;
  Sink sink;
  bool walks_across;

  void operator()(const LinePiece& lines) const {
    if (walks_across)
      return rows.has_unit_stride ? across<unit_stride>(lines) : across<any_stride>(lines);
    sink(lines.along(0), lines.piece, rows.row_total(lines.origin.entries, lines.begin, lines.end));
  }

  template <int Width>
  void across(const LinePiece& lines) const {
    constexpr int batch = Width == unit_stride && !RarelyUsed<R> ? host::reduce_streams : 1;
    LineTotals totals;
    std::fill_n(totals.begin(), lines.width, rows.reducer.identity());
    const Index rest = lines.end - (lines.end - lines.begin) % batch;
    add_batches<Width, batch>(lines, lines.begin, rest, totals);
    if constexpr (batch > 1) add_batches<Width, 1>(lines, rest, lines.end, totals);
    store_totals(lines, totals);
  }

  [[gnu::flatten]] void store_totals(const LinePiece lines, const LineTotals& totals) const {
    const Sink local = sink;  // a local copy, which no store can alias
    for (Index line = 0; line < lines.width; ++line) {
      local(lines.across(0, line), lines.piece, totals[line]);
    }
  }

  /// Adds `Count` entries to a line, in order, for each load and store of its total.
  template <int Width, int Count>
  [[gnu::flatten]] void add_batches(const LinePiece lines, Index begin, Index end,
                                    LineTotals& totals) const {
    const Formula formula = rows.formula;  // a local copy, which no store can alias
    const R reducer = rows.reducer;
    const auto add = [&](Index first, Index line) {
      auto total = totals[line];
      repeat<Count>([&](int k) TENSPACE_FLAT {
        total = reducer.join(total, reducer.lift(formula(lines.across<Width>(first + k, line))));
      });
      totals[line] = total;
    };
    for (Index first = begin; first < end; first += Count) {
#pragma omp simd
      for (Index line = 0; line < lines.width; ++line) add(first, line);
    }
  }
};

}  // namespace tenspace::detail
