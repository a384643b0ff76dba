#pragma once

// Reductions along axes on a GPU.

#include <tenspace/kernel/detail/gpu/lines.hpp>
#include <tenspace/kernel/detail/gpu/locator.hpp>

namespace tenspace::detail {

/// Stores the total of each piece: as a partial result, or finished in the last pass.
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

/// The loads that a thread keeps in flight before it joins any.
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
    Index position = line.exists ? line.begin + group.lane : line.end;
    add_batches<Batch>(line, group.size, position, total);
    if constexpr (Batch > 4) add_batches<4>(line, group.size, position, total);
    add_batches<1>(line, group.size, position, total);
    total = join_group(team, group, reducer, total);
    if (group.lane == 0 && line.exists) sink(line.along(0), line.piece, total);
  }

  template <int Count>
  TENSPACE_INLINE void add_batches(const LinePiece& line, Index step, Index& position,
                                   typename R::value_type& total) const {
    TENSPACE_DO_NOT_UNROLL
    for (; position + (Count - 1) * step < line.end; position += Count * step) {
      const auto terms = tabulate<Count>(
          [&](int k) TENSPACE_FLAT { return formula(line.along(position + k * step)); });
      total = join_terms(reducer, total, terms);
    }
  }
};

/// A thread reduces a few whole lines at once. A team would spend longer on a line's index
/// arithmetic than on reducing it.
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
    const WarpStriped<lanes> lines(thread, count);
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
  run_threads(label, current_exec<Exec>(), WarpStriped<Kernel::lanes>::thread_count(cut.count),
              Kernel{formula, reducer, sink, CompactLocator(traversal), cut.count,
                     static_cast<std::int32_t>(cut.length)});
}

/// The vector lanes of a thread reduce a contiguous line, `Width` entries at a time. The order is
/// the same whether or not those are aligned.
template <class Formula, Reducer R, class Sink, int Width, int Batch>
struct ReduceLineLanes {
  Formula formula;
  R reducer;
  Sink results;
  CompactLocator locate;
  Index count;
  std::int32_t length;
  int lanes;
  bool is_aligned;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const Index line = Index{team.league_rank()} * team.team_size() + team.team_rank();
    if (line >= count) return;
    const auto start = locate(line * length);
    const auto total =
        reduce_range(Kokkos::ThreadVectorRange(team, lanes), reducer,
                     [&](int lane) TENSPACE_FLAT { return share_of(start.origin, lane * Width); });
    Kokkos::single(Kokkos::PerThread(team), [&]() TENSPACE_FLAT {
      results.data[results.offset(start)] = finished(reducer, total);
    });
  }

  TENSPACE_INLINE auto share_of(Vector<std::int32_t, 4> origin, std::int32_t first) const {
    const int step = lanes * Width;
    auto total = reducer.identity();
    TENSPACE_DO_NOT_UNROLL
    for (; is_aligned && first < length; first += Batch * step) {
      const auto is_inside = [&](int packet)
                                 TENSPACE_FLAT { return first + packet * step < length; };
      const auto terms = values_of_packets<Batch>(formula, [&](int packet) TENSPACE_FLAT {
        origin[3] = is_inside(packet) ? first + packet * step : first;
        return Point<4, std::int32_t, Width>{origin};
      });
      repeat<Batch * Width>([&](int k) TENSPACE_FLAT {
        if (is_inside(k / Width)) total = reducer.join(total, reducer.lift(terms[k]));
      });
    }
    TENSPACE_DO_NOT_UNROLL
    for (; first < length; first += step) {
      const auto terms = tabulate<Width>([&](int k) TENSPACE_FLAT {
        origin[3] = first + k < length ? first + k : first;
        return formula(Point<4, std::int32_t, any_stride>{origin});
      });
      repeat<Width>([&](int k) TENSPACE_FLAT {
        if (first + k < length) total = reducer.join(total, reducer.lift(terms[k]));
      });
    }
    return total;
  }
};

template <class Exec, Source S, Reducer R>
void reduce_line_lanes(const char* label, const Traversal& traversal, const LineCut& cut,
                       const S& source, const R& reducer, const RawTensor& results) {
  constexpr int width = packet_width(S::widest_entry);
  constexpr int batch = std::max(line_batch<S> / width, 1);
  const CompactLocator::binder binder{traversal};
  auto formula = source.bind(binder);
  auto sink = binder.accessor<result_t<R>>(results);
  const int lanes = std::min(row_sharers(divide_up(cut.length, width)), gpu::warp_size);
  const int threads = std::max(team_size<Exec>() / lanes, 1);
  launch_teams(label, current_exec<Exec>(), divide_up(cut.count, threads),
               TeamShape<gpu::team_size>{threads, 0, lanes},
               ReduceLineLanes<decltype(formula), R, decltype(sink), width, batch>{
                   formula, reducer, sink, CompactLocator(traversal), cut.count,
                   static_cast<std::int32_t>(cut.length), lanes,
                   traversal.is_aligned && cut.length % width == 0});
}

template <class Exec, Source S, Reducer Pass, Reducer R>
void reduce_lines_on_gpu(const char* label, const Traversal& traversal, const LineCut& cut,
                         const S& source, const Pass& pass, const R& reducer,
                         const PieceLayout& layout, bool is_last_pass) {
  using Value = typename R::value_type;
  if constexpr (std::same_as<Pass, R>) {
    if (is_last_pass && cut.length <= gpu::short_line && CompactLocator::suits(traversal)) {
      return reduce_short_lines<Exec>(label, traversal, cut, source, reducer, layout.first_pieces);
    }
  }
  if constexpr (std::same_as<Pass, R> && !Sequential<R> && !RarelyUsed<R>) {
    if (is_last_pass && cut.runs_along_memory && cut.length <= gpu::longest_line_for_lanes &&
        CompactLocator::suits(traversal)) {
      return reduce_line_lanes<Exec>(label, traversal, cut, source, reducer, layout.first_pieces);
    }
  }
  const Binder<max_rank> binder{traversal};
  auto formula = source.bind(binder);
  const TotalSink<R> sink{reducer, layout.bind<Value>(binder), layout.bind<result_t<R>>(binder),
                          is_last_pass};
  run_teams<Value, gpu::resident_line_teams>(
      label, current_exec<Exec>(), cut.teams(),
      ReduceLineTeams<decltype(formula), Pass, TotalSink<R>, line_batch<S>>{
          formula, pass, sink, {traversal, cut}});
}

}  // namespace tenspace::detail
