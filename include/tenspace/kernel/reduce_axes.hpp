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
inline constexpr int line_batch =
    std::clamp(gpu::line_bytes_in_flight / std::max(S::loaded_bytes, 1), 4, 16);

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

/// A thread takes a few whole lines side by side. A team would take longer to find one than to
/// reduce it.
template <class Formula, Reducer R, class Sink>
struct ReduceShortLines {
  static constexpr int lanes = gpu::short_lines_per_thread;
  static constexpr int batch = gpu::short_line_batch;

  Formula formula;
  R reducer;
  Sink results;
  CompactLocator locate;
  Index count;
  std::int32_t length;

  TENSPACE_INLINE void operator()(Index thread) const {
    const WarpApart<lanes> lines(thread, count);
    if (lines.is_idle()) return;
    const auto starts =
        tabulate<lanes>([&](int lane) TENSPACE_FLAT { return locate(lines[lane] * length); });
    auto totals = tabulate<lanes>([&](int /*lane*/) TENSPACE_FLAT { return reducer.identity(); });
    TENSPACE_DO_NOT_UNROLL
    for (std::int32_t first = 0; first < length; first += batch) {
      const auto is_inside = [&](int k) TENSPACE_FLAT { return first + k % batch < length; };
      const auto terms = tabulate<lanes * batch>([&](int k) TENSPACE_FLAT {
        auto point = starts[k / batch];
        point.origin[3] = is_inside(k) ? first + k % batch : first;
        return formula(point);
      });
      repeat<lanes * batch>([&](int k) TENSPACE_FLAT {
        if (is_inside(k))
          totals[k / batch] = reducer.join(totals[k / batch], reducer.lift(terms[k]));
      });
    }
    repeat<lanes>([&](int lane) TENSPACE_FLAT {
      if (lane < lines.live())
        results.data[results.offset(starts[lane])] = finished(reducer, totals[lane]);
    });
  }
};

template <class Exec, Source S, Reducer R>
void reduce_short_lines(const char* label, const Traversal& traversal, const LineCut& cut,
                        const S& source, const R& reducer, const RawTensor& results) {
  const CompactLocator::binder binder{traversal};
  auto formula = source.bind(binder);
  auto sink = binder.accessor<result_t<R>>(results);
  using Kernel = ReduceShortLines<decltype(formula), R, decltype(sink)>;
  run_threads(label, current_exec<Exec>(), WarpApart<Kernel::lanes>::thread_count(cut.count),
              Kernel{formula, reducer, sink, CompactLocator(traversal), cut.count,
                     static_cast<std::int32_t>(cut.length)});
}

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
    hand_over(lines, totals);
  }

  [[gnu::flatten]] void hand_over(const LinePiece lines, const LineTotals& totals) const {
    const Sink local = sink;  // which no store can change
    for (Index line = 0; line < lines.width; ++line) {
      local(lines.across(0, line), lines.piece, totals[line]);
    }
  }

  /// Adds `Count` entries to a line, in order, for each load and store of its total.
  template <int Width, int Count>
  [[gnu::flatten]] void add_batches(const LinePiece lines, Index begin, Index end,
                                    LineTotals& totals) const {
    const Formula formula = rows.formula;  // which no store can change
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

/// Leaves the total of each piece of `cut` in `totals`, finished if this `is_last_pass`.
template <class Exec, bool GpuShape, Source S, Reducer Pass, Reducer R>
void reduce_pieces(const char* label, const Shape& shape, const LineCut& cut, const S& source,
                   const Pass& pass, const R& reducer, const RawTensor& totals, bool is_last_pass) {
  using Value = typename R::value_type;
  const PieceLayout layout(totals, cut);
  std::array<Operand, 1 + S::operand_count> operands{{{&layout.first_pieces, Use::nowhere}}};
  std::ranges::copy(operands_of(label, source), operands.begin() + 1);
  acquire<Exec>(operands, 1);

  const bool walks_across = !GpuShape && !cut.runs_along_memory;
  const Traversal traversal = plan_lines(shape, operands, cut, walks_across);
  if constexpr (GpuShape && std::same_as<Pass, R>) {
    if (is_last_pass && cut.length <= gpu::short_line && CompactLocator::suits(traversal)) {
      return reduce_short_lines<Exec>(label, traversal, cut, source, reducer, totals);
    }
  }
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
}

/// One pass. It fills `results` and returns nothing, or returns the totals that are left to reduce.
template <class Exec, bool GpuShape, Source S, Reducer Pass, Reducer R>
std::optional<RawTensor> reduce_lines(const char* label, const Shape& shape, AxisSet axes,
                                      const S& source, const Pass& pass, const R& reducer,
                                      const RawTensor& results) {
  const LineCut cut =
      cut_lines(shape, operands_of(label, source), axes,
                line_needs<Exec, GpuShape, R>(2 * line_batch<S>, gpu::enough_line_teams));
  const bool is_last_pass = cut.totals_shape(shape) == results.shape;
  const RawTensor totals =
      is_last_pass ? results
                   : allocate<Exec>(cut.totals_shape(shape), sizeof(typename R::value_type));
  reduce_pieces<Exec, GpuShape>(label, shape, cut, source, pass, reducer, totals, is_last_pass);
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
