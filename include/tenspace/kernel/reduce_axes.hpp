#pragma once

// The launcher of reductions along axes. Its result stays on the device, and nothing waits for it.

#include <tenspace/kernel/lines.hpp>
#include <tenspace/kernel/reduce.hpp>

namespace tenspace::detail {

/// Where a pass leaves the total of each piece: as it is, or after the last pass finished.
template <Reducer R>
struct TotalSink {
  R reducer;
  PieceArray<typename R::value_type> totals;
  PieceArray<result_t<R>> results;
  bool is_last_pass;

  template <class P>
  TENSPACE_INLINE void operator()(const P& point, Index piece,
                                  const typename R::value_type& total) const {
    if (is_last_pass) {
      results(point, piece) = finished(reducer, total);
    } else {
      totals(point, piece) = total;
    }
  }
};

/// The entries that a thread loads before it joins any.
template <Source S>
inline constexpr int line_batch = std::clamp(
    gpu::line_bytes_in_flight / (S::widest_entry * std::max(S::operand_count, 1)), 4, 16);

template <class Formula, Reducer R, class Sink, int Batch>
struct ReduceLineTeams {
  Formula formula;
  R reducer;
  Sink sink;
  LineLocator locate;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const ThreadGroup group = locate.group(team.team_rank());
    const LinePiece line = locate.piece(team.league_rank(), team.team_rank());
    auto total = reducer.identity();
    Index position = line.width > 0 ? line.begin + group.lane : line.end;
    add_batches<Batch>(line, group.size, position, total);
    if constexpr (Batch > 4) add_batches<4>(line, group.size, position, total);
    add_batches<1>(line, group.size, position, total);
    total = join_group(team, group, reducer, total);
    if (group.lane == 0 && line.width > 0) sink(line.along(0), line.piece, total);
  }

  template <int Count>
  TENSPACE_INLINE void add_batches(const LinePiece& line, Index step, Index& position,
                                   typename R::value_type& total) const {
    TENSPACE_DO_NOT_UNROLL
    for (; position + (Count - 1) * step < line.end; position += Count * step) {
      const auto terms = tabulate<Count>(
          [&](int k) TENSPACE_FLAT { return formula(line.along(position + k * step)); });
      repeat<Count>([&](int k)
                        TENSPACE_FLAT { total = reducer.join(total, reducer.lift(terms[k])); });
    }
  }
};

template <class Formula, Reducer R, class Sink>
struct ReduceLinePieces {
  ReduceRows<Formula, R> rows;
  Sink sink;
  bool walks_across;

  void operator()(const LinePiece& lines) const {
    if (walks_across)
      return rows.has_unit_stride ? across<unit_stride>(lines) : across<any_stride>(lines);
    sink(lines.along(0), lines.piece, rows.row_total(lines.origin.entries, lines.begin, lines.end));
  }

  template <int Width>
  [[gnu::flatten]] void across(const LinePiece lines) const {
    const Formula formula = rows.formula;  // which no store can change
    const R reducer = rows.reducer;
    std::array<typename R::value_type, host::lines_side_by_side> totals;
    std::fill_n(totals.begin(), lines.width, reducer.identity());
    const auto add = [&](Index position, Index line) {
      const auto term = formula(lines.across<Width>(position, line));
      totals[line] = reducer.join(totals[line], reducer.lift(term));
    };
    for (Index position = lines.begin; position < lines.end; ++position) {
#pragma omp simd
      for (Index line = 0; line < lines.width; ++line) add(position, line);
    }
    for (Index line = 0; line < lines.width; ++line) {
      sink(lines.across(0, line), lines.piece, totals[line]);
    }
  }
};

/// One pass. It fills `results` and returns nothing, or returns the totals that are left to reduce.
template <class Exec, bool GpuShape, Source S, Reducer Pass, Reducer R>
std::optional<RawTensor> reduce_lines(const char* label, const Shape& shape, AxisSet axes,
                                      const S& source, const Pass& pass, const R& reducer,
                                      const RawTensor& results) {
  using Value = typename R::value_type;
  std::array<Operand, 1 + S::operand_count> operands;
  std::ranges::copy(operands_of(label, source), operands.begin() + 1);
  const LineCut cut = cut_lines(shape, std::span(operands).subspan(1), axes,
                                line_needs<Exec, GpuShape, R>(2 * line_batch<S>));
  const bool is_last_pass = cut.totals_shape(shape) == results.shape;
  const RawTensor totals =
      is_last_pass ? results : allocate<Exec>(cut.totals_shape(shape), sizeof(Value));
  const PieceLayout layout(totals, cut);
  operands[0] = {&layout.first_pieces, Use::nowhere};
  acquire<Exec>(operands, 1);

  const bool walks_across = !GpuShape && !cut.runs_along_memory;
  const Traversal traversal = plan_lines(shape, operands, cut, walks_across);
  const Binder<max_rank> binder{traversal};
  auto formula = source.bind(binder);
  using Formula = decltype(formula);
  const TotalSink<R> sink{reducer, layout.bind<Value>(binder), layout.bind<result_t<R>>(binder),
                          is_last_pass};
  if constexpr (GpuShape) {
    run_teams<Value, gpu::resident_line_teams>(
        label, current_exec<Exec>(), cut.teams(),
        ReduceLineTeams<Formula, Pass, TotalSink<R>, line_batch<S>>{
            formula, pass, sink, {traversal, cut}});
  } else {
    run_pieces<Exec>(label, traversal, cut,
                     ReduceLinePieces<Formula, Pass, TotalSink<R>>{
                         {formula, pass, nullptr, traversal.has_unit_stride}, sink, walks_across});
  }
  return is_last_pass ? std::nullopt : std::optional(totals);
}

/// Reduces `source` along `axes` of `shape`, neither of them empty, into a new array that keeps
/// them with extent 1. A sequential reducer takes one axis.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, Reducer R>
RawTensor launch_reduce_axes(const char* label, const Shape& shape, AxisSet axes, const S& source,
                             const R& reducer) {
  static_assert(S::reach == 0);
  RawTensor results = allocate<Exec>(reduced_shape(shape, axes, keepdims), sizeof(result_t<R>));
  [[maybe_unused]] auto totals =
      reduce_lines<Exec, GpuShape>(label, shape, axes, source, reducer, reducer, results);
  if constexpr (!Sequential<R>) {
    while (totals) {
      const Totals<typename R::value_type> rest{*totals};
      totals = reduce_lines<Exec, GpuShape>(label, rest.array.shape, axes, rest,
                                            OfTotals<R>{reducer}, reducer, results);
    }
  }
  return results;
}

}  // namespace tenspace::detail
