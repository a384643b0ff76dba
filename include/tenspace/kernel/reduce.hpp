#pragma once

// The reduce launcher. Which entries meet in which order follows from the shape and the strides
// alone, not from threads, timing or alignment, so a result has the same bits on every run.

#include <tenspace/backends/host.hpp>
#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/stencil.hpp>
#include <tenspace/kernel/team.hpp>
#include <tenspace/kernel/tiles.hpp>

namespace tenspace::detail {

template <int Rank, class Int, Source S>
auto bind_terms(const Binder<Rank, Int>& binder, const S& source) {
  if constexpr (S::reach == 0) {
    return source.bind(binder);
  } else {
    auto formula = source.bind(Binder<S::grid_rank, Int>{binder.traversal});
    return StencilAtPoint<decltype(formula), S::grid_rank, S::reach, Int>{
        formula, extents_of<S::grid_rank, Int>(binder.traversal)};
  }
}

/// Adds each row to its chunk's partial result. `Width` is what is known of its strides beforehand.
template <class Formula, Reducer R, int Width = any_stride>
struct ReduceRows {
  using Value = typename R::value_type;
  static constexpr int lanes = host::reduce_lanes;

  Formula formula;
  R reducer;
  Value* partials;
  bool has_unit_stride;

  void operator()(const Index* index, Index begin, Index end, Index chunk) const {
    partials[chunk] = reducer.join(partials[chunk], row_total(index, begin, end));
  }

  Value row_total(const Index* index, Index begin, Index end) const {
    if constexpr (RarelyUsed<R> || Sequential<R>) {
      return one_by_one(reducer.identity(), index, begin, end);
    } else if constexpr (requires { Formula::reach; }) {  // peels the ends off, as StencilRows does
      const Index first = std::max<Index>(begin, Formula::reach);
      const Index count = std::min(end, formula.columns_to_edge() - Formula::reach) - first;
      if (!has_unit_stride || count < lanes)
        return one_by_one(reducer.identity(), index, begin, end);
      const Index rest = first + count - count % lanes;
      const Value inside = in_lanes(formula.inside_row(index), first, rest);
      return one_by_one(one_by_one(inside, index, begin, first), index, rest, end);
    } else {
      const Index rest = end - (end - begin) % lanes;
      if (rest == begin) return one_by_one(reducer.identity(), index, begin, end);
      return one_by_one(has_unit_stride ? in_lanes(along_row<unit_stride>(index), begin, rest)
                                        : in_lanes(along_row<Width>(index), begin, rest),
                        index, rest, end);
    }
  }

  template <int RowWidth>
  auto along_row(const Index* index) const {
    return [own = formula, row = innermost<max_rank>(index)](Index column) {
      return own(in_row<RowWidth>(row, column));
    };
  }

  Value one_by_one(Value total, const Index* index, Index begin, Index end) const {
    const auto row = innermost<max_rank>(index);
    for (Index column = begin; column < end; ++column) {
      total = reducer.join(total, reducer.lift(formula(in_row<any_stride>(row, column))));
    }
    return total;
  }

  template <class TermAt>
  [[gnu::flatten]] Value in_lanes(const TermAt& given, Index begin, Index end) const {
    const TermAt term_at = given;  // these two no store can change
    const R local = reducer;
    std::array<Value, lanes> totals;
    totals.fill(reducer.identity());
    const auto add = [&](Index first, int lane) {
      totals[lane] = local.join(totals[lane], local.lift(term_at(first + lane)));
    };
    const Index stream = std::max(
        divide_up(end - begin, Index{lanes} * host::reduce_streams) * lanes, host::shortest_stream);
    for (Index start = begin; start < std::min(begin + stream, end); start += lanes) {
      for (Index first = start; first < end; first += stream) {
#pragma omp simd
        for (int lane = 0; lane < lanes; ++lane) add(first, lane);
      }
    }
    return join_halves<lanes / 2>(local, totals);
  }

  /// Joins the lanes as a tree, since a short row would else wait for one chain through them all.
  template <int Half>
  static Value join_halves(const R& local, std::array<Value, lanes>& totals) {
    for (int lane = 0; lane < Half; ++lane) {
      totals[lane] = local.join(totals[lane], totals[lane + Half]);
    }
    if constexpr (Half > 1) return join_halves<Half / 2>(local, totals);
    return totals[0];
  }
};

/// One partial result for each team. A thread takes `Width` neighbouring entries at a time.
template <class Formula, class Locator, Reducer R, int Width>
struct ReduceTeams {
  using Value = typename R::value_type;

  Formula formula;
  Locator locate;
  R reducer;
  Value* partials;
  Index size;
  Index packets_per_thread;  // even

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const Index step = Index{team.team_size()} * Width;
    const Index end = (team.league_rank() + 1) * packets_per_thread * step;
    Index first = end - packets_per_thread * step + Index{team.team_rank()} * Width;
    Value total = reducer.identity();
    if constexpr (requires { locate(first, 0); }) {
      for (; end <= size && first < end; first += 2 * step) {
        const auto values = tabulate<2 * Width>([&](int k) TENSPACE_FLAT {
          return formula(locate(first + k / Width * step, k % Width));
        });
        repeat<2 * Width>(
            [&](int k) TENSPACE_FLAT { total = reducer.join(total, reducer.lift(values[k])); });
      }
    }
    for (; first < end && first < size; first += step) {
      const Index last = first + Width < size ? first + Width : size;
      TENSPACE_DO_NOT_UNROLL
      for (Index flat = first; flat < last; ++flat) {
        total = reducer.join(total, reducer.lift(formula(locate(flat))));
      }
    }
    total = reduce_team(team, team.team_size(), reducer,
                        [&](int /*thread*/) TENSPACE_FLAT { return total; });
    if (team.team_rank() == 0) partials[team.league_rank()] = total;
  }
};

/// One team joins the partial results.
template <Reducer R>
struct ReducePartials {
  R reducer;
  typename R::value_type* partials;
  int count;
  typename R::value_type* result;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const auto total =
        reduce_team(team, count, reducer, [&](int k) TENSPACE_FLAT { return partials[k]; });
    if (team.team_rank() == 0) *result = total;
  }
};

template <class Exec, class Locator, int Width, Source S, Reducer R>
auto reduce_in_teams(const char* label, const Traversal& traversal, const S& source,
                     const R& reducer) {
  using Value = typename R::value_type;
  const Index round = Index{team_size<Exec>()} * Width * gpu::reduce_packets_per_thread;
  const Index rounds = divide_up(traversal.size(), round * gpu::reduce_max_teams);
  const Index teams = divide_up(traversal.size(), round * rounds);

  const RawTensor pinned = allocate_pinned({}, sizeof(Value));  // saves the trip of a copy
  auto* const result = pinned.entries<Value>();
  const RawTensor scratch = allocate<Exec>(teams > 1 ? teams : 0, sizeof(Value));
  auto* const partials = teams > 1 ? reinterpret_cast<Value*>(scratch.data) : result;
  const auto& queue = current_queue_state<Exec>();
  acquire<Exec>(scratch, Access::write);

  auto formula = bind_terms(typename Locator::binder{traversal}, source);
  const TeamShape<gpu::team_size> shape{team_size<Exec>(), 0};
  launch_teams(label, queue.exec(), teams, shape,
               ReduceTeams<decltype(formula), Locator, R, Width>{
                   formula, Locator(traversal), reducer, partials, traversal.size(),
                   rounds * gpu::reduce_packets_per_thread});
  if (teams > 1) {
    launch_teams(label, queue.exec(), 1, shape,
                 ReducePartials<R>{reducer, partials, static_cast<int>(teams), result});
  }
  queue.wait();
  return *result;
}

template <class Exec, Source S, Reducer R>
auto reduce_in_rows(const char* label, const Traversal& traversal,
                    std::span<const Operand> operands, const S& source, const R& reducer) {
  using Value = typename R::value_type;
  constexpr bool may_tile = S::reach == 0 && !RarelyUsed<R> && !Sequential<R>;
  std::optional<Tiling> tiling;
  if (may_tile && needs_tiles(traversal)) tiling.emplace(traversal, operands, 0);
  const Index chunks = tiling ? tiling->count() : chunk_count(traversal);
  Value total = reducer.identity();
  const RawTensor scratch = allocate<Exec>(chunks > 1 ? chunks : 0, sizeof(Value));
  const std::span partials(reinterpret_cast<Value*>(scratch.data), scratch.shape.size());
  std::uninitialized_fill(partials.begin(), partials.end(), total);

  const auto kernel_for = [&](const Traversal& part) {
    auto formula = bind_terms(Binder<max_rank>{part}, source);
    return ReduceRows<decltype(formula), R, unit_stride>{
        formula, reducer, chunks > 1 ? partials.data() : &total, part.has_unit_stride};
  };
  if constexpr (may_tile) {
    if (tiling) run_tiles<Exec>(label, *tiling, kernel_for);
  }
  if (!tiling) run_rows<Exec>(label, traversal, kernel_for(traversal));
  for (const Value& partial : partials) total = reducer.join(total, partial);
  return total;
}

/// Reduces `source` over `window`, and waits for the result.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, Reducer R>
typename R::value_type launch_reduce(const char* label, const Window& window, const S& source,
                                     const R& reducer) {
  constexpr int width = packet_width(S::widest_entry);
  const auto operands = operands_of(label, source);
  const Traversal traversal =
      (S::reach > 0 ? plan_stencil : plan_entrywise)(window, operands, width);
  require_may_wait<Exec>(label);
  if (traversal.size() == 0) return reducer.identity();
  acquire<Exec>(operands, 0);

  if constexpr (GpuShape) {
    if constexpr (S::reach > 0 && !RarelyUsed<R>) {
      using Locator = GridLocator<S::grid_rank, width>;
      if (Locator::suits(traversal)) {
        return reduce_in_teams<Exec, Locator, width>(label, traversal, source, reducer);
      }
    } else if constexpr (!RarelyUsed<R>) {
      if (PacketLocator<width>::suits(traversal)) {
        return reduce_in_teams<Exec, PacketLocator<width>, width>(label, traversal, source,
                                                                  reducer);
      }
      // A sum of one array has too little traffic to hide the indices of four loops.
      if (CompactLocatorOf<2>::suits(traversal)) {
        return reduce_in_teams<Exec, CompactLocatorOf<2>, width>(label, traversal, source, reducer);
      }
      if (CompactLocator::suits(traversal)) {
        return reduce_in_teams<Exec, CompactLocator, width>(label, traversal, source, reducer);
      }
    }
    return reduce_in_teams<Exec, GeneralLocator, width>(label, traversal, source, reducer);
  } else {
    return reduce_in_rows<Exec>(label, traversal, operands, source, reducer);
  }
}

}  // namespace tenspace::detail
