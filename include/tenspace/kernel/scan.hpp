#pragma once

// The scan launcher. Lines that are cut take two passes: one for the total of each piece, and one
// that starts each piece from the totals before it. No team waits for another, and the order of the
// joins follows from the shape and the strides alone.

#include <tenspace/backends/host.hpp>
#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/lines.hpp>

namespace tenspace {

/// Whether the result at an index covers the entry there, or only those before it.
enum class Scan { inclusive, exclusive };

namespace detail {

/// What the kernels of both shapes work with.
template <class Formula, Reducer R>
struct ScanPass {
  using Value = typename R::value_type;

  Formula formula;
  R reducer;
  Accessor<result_t<R>, max_rank, Index> results;
  PieceArray<Value> pieces;  ///< their totals, to be written; or where they start, if there are any
  bool is_for_totals;
  bool is_exclusive;

  template <class P>
  TENSPACE_INLINE Value start(const P& point, Index piece) const {
    return is_for_totals || piece == 0 ? reducer.identity() : pieces(point, piece);
  }

  /// Takes `running` past one entry, and returns the total that belongs at its index.
  TENSPACE_INLINE Value advance(Value& running, const Value& entry) const {
    const Value before = running;
    running = reducer.join(before, entry);
    return is_exclusive ? before : running;
  }

  template <class P>
  TENSPACE_INLINE void store(const P& point, const Value& total) const {
    results.data[results.offset(point)] = finished(reducer, total);
  }
};

template <class Value>
inline constexpr int scan_run = std::clamp<int>(gpu::scan_bytes_per_thread / sizeof(Value), 1, 16);

/// A group takes its line tile by tile. Threads load and store entries a group apart, which suits
/// memory, but each scans a run of neighbouring ones; shared memory lies between the two orders.
template <class Formula, Reducer R>
struct ScanTeams {
  using Value = typename R::value_type;
  static constexpr int run = scan_run<Value>;
  static constexpr int pitch = run | 1;  // odd, so that threads use different banks
  static constexpr int shared_per_thread = pitch + 1;

  ScanPass<Formula, R> pass;
  LineLocator locate;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const R& reducer = pass.reducer;
    const ThreadGroup group = locate.group(team.team_rank());
    const LinePiece line = locate.piece(team.league_rank(), team.team_rank());
    Value* const shared = shared_values<Value>(team, shared_per_thread);
    Value* const slot = shared + team.team_size() * pitch + team.team_rank();
    Value* const own_run = shared + team.team_rank() * pitch;
    Value* const first_run = own_run - group.lane * group.step * pitch;
    const auto in_tile = [&](unsigned place) TENSPACE_FLAT -> Value& {
      return first_run[place / run * (group.step * pitch) + place % run];
    };

    Value carry = pass.start(line.along(0), line.piece);
    for (Index tile = line.begin; tile < line.end; tile += group.size * run) {
      const int count =
          line.width == 0 ? 0
                          : static_cast<int>(line.end - tile < group.size * run ? line.end - tile
                                                                                : group.size * run);
      const int own_count = count - group.lane * run;
      const auto place_of = [&](int k) TENSPACE_FLAT { return k * group.size + group.lane; };

      const auto terms = tabulate<run>([&](int k) TENSPACE_FLAT {
        return pass.formula(line.along(tile + (place_of(k) < count ? place_of(k) : 0)));
      });
      repeat<run>([&](int k) TENSPACE_FLAT { in_tile(place_of(k)) = reducer.lift(terms[k]); });
      team.team_barrier();
      const auto entries = tabulate<run>([&](int k) TENSPACE_FLAT { return own_run[k]; });

      Value running = carry;
      if (!Sequential<R>) {
        Value total = reducer.identity();
        repeat<run>([&](int k) TENSPACE_FLAT {
          if (k < own_count) total = reducer.join(total, entries[k]);
        });
        scan_group(team, group, reducer, total, slot);
        if (group.lane > 0) running = reducer.join(carry, slot[-group.step]);
        carry = reducer.join(carry, slot[(group.size - 1 - group.lane) * group.step]);
        if (pass.is_for_totals) continue;
      }
      repeat<run>([&](int k) TENSPACE_FLAT {
        if (k < own_count) own_run[k] = pass.advance(running, entries[k]);
      });
      if (Sequential<R>) carry = running;
      team.team_barrier();
      repeat<run>([&](int k) TENSPACE_FLAT {
        if (place_of(k) < count) pass.store(line.along(tile + place_of(k)), in_tile(place_of(k)));
      });
    }
    if (pass.is_for_totals && group.lane == 0 && line.width > 0) {
      pass.pieces(line.along(0), line.piece) = carry;
    }
  }
};

template <class Formula, Reducer R>
struct ScanPieces {
  using Value = typename R::value_type;

  ScanPass<Formula, R> shared_pass;
  bool walks_across;
  bool has_unit_stride;

  void operator()(const LinePiece& lines) const {
    if (!walks_across) return along(lines);
    has_unit_stride ? across<unit_stride>(lines) : across<any_stride>(lines);
  }

  [[gnu::flatten]] void along(const LinePiece line) const {
    const auto pass = shared_pass;  // which no store can change
    Value running = pass.start(line.along(0), line.piece);
    for (Index position = line.begin; position < line.end; ++position) {
      const auto point = line.along(position);
      const Value total = pass.advance(running, pass.reducer.lift(pass.formula(point)));
      if (!pass.is_for_totals) pass.store(point, total);
    }
    if (pass.is_for_totals) pass.pieces(line.along(0), line.piece) = running;
  }

  template <int Width>
  [[gnu::flatten]] void across(const LinePiece lines) const {
    const auto pass = shared_pass;
    std::array<Value, host::lines_side_by_side> running;
    for (Index line = 0; line < lines.width; ++line) {
      running[line] = pass.start(lines.across(0, line), lines.piece);
    }
    const auto advance = [&](Index position, Index line) {
      const auto point = lines.across<Width>(position, line);
      const Value total = pass.advance(running[line], pass.reducer.lift(pass.formula(point)));
      if (!pass.is_for_totals) pass.store(point, total);
    };
    for (Index position = lines.begin; position < lines.end; ++position) {
#pragma omp simd
      for (Index line = 0; line < lines.width; ++line) advance(position, line);
    }
    for (Index line = 0; pass.is_for_totals && line < lines.width; ++line) {
      pass.pieces(lines.across(0, line), lines.piece) = running[line];
    }
  }
};

template <Reducer R>
OfTotals<R> of_totals(const R& reducer) {
  return {reducer};
}

template <Reducer R>
OfTotals<R> of_totals(const OfTotals<R>& reducer) {
  return reducer;
}

/// The running totals of `source` along `axis` of `shape`, in a new array.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, Reducer R>
RawTensor launch_scan(const char* label, const Shape& shape, int axis, const S& source,
                      const R& reducer, Scan kind) {
  static_assert(S::reach == 0);
  using Value = typename R::value_type;
  RawTensor results = allocate<Exec>(shape, sizeof(result_t<R>));
  if (shape.size() == 0) return results;

  std::array<Operand, 2 + S::operand_count> operands;
  std::ranges::copy(operands_of(source, Outputs<result_t<R>>{{&results}}), operands.begin() + 1);
  const LineCut cut = cut_lines(shape, std::span(operands).subspan(1), AxisSet().set(axis),
                                line_needs<Exec, GpuShape, R>(scan_run<Value>));

  const auto run_pass = [&](const RawTensor& pieces, bool is_for_totals) {
    const PieceLayout layout(pieces, cut);
    operands[0] = {&layout.first_pieces, Use::nowhere};
    const bool walks_across = !GpuShape && !cut.runs_along_memory;
    const Traversal traversal = plan_lines(shape, operands, cut, walks_across);
    const Binder<max_rank> binder{traversal};
    using Formula = decltype(source.bind(binder));
    const ScanPass<Formula, R> pass{
        source.bind(binder),        reducer,       binder.accessor<result_t<R>>(results),
        layout.bind<Value>(binder), is_for_totals, kind == Scan::exclusive};
    if constexpr (GpuShape) {
      using Kernel = ScanTeams<Formula, R>;
      run_teams<Value>(label, queue_for<Exec>(operands, 2).exec(), cut.teams(),
                       Kernel{pass, {traversal, cut}}, Kernel::shared_per_thread);
    } else {
      run_pieces<Exec>(label, traversal, cut,
                       ScanPieces<Formula, R>{pass, walks_across, traversal.has_unit_stride});
    }
  };

  RawTensor starts = layout_of(cut.totals_shape(shape), {});
  if constexpr (!Sequential<R>) {
    if (cut.pieces > 1) {
      const Totals<Value> totals{allocate<Exec>(starts.shape, sizeof(Value))};
      run_pass(totals.array, true);
      starts = launch_scan<Exec, GpuShape>(label, starts.shape, axis, totals, of_totals(reducer),
                                           Scan::exclusive);
    }
  }
  run_pass(starts, false);
  return results;
}

}  // namespace detail
}  // namespace tenspace
