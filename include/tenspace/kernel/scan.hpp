#pragma once

// The scan launcher. Lines that are cut take two passes: one for the total of each piece, and one
// that starts each piece from the totals before it. No team waits for another, and the order of the
// joins follows from the shape and the strides alone.

#include <tenspace/backends/host.hpp>
#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/reduce_axes.hpp>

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

/// The longest run, a power of two, that fits a thread's shared memory beside two more values.
template <class Value>
inline constexpr int scan_run = static_cast<int>(std::bit_floor<unsigned>(
    std::clamp(gpu::scan_bytes_per_thread / int{sizeof(Value)} - 2, 1, 16)));

/// A group takes its line tile by tile, and each thread scans a run of neighbouring entries. Where
/// the line runs along memory, threads load and store entries a group apart instead, and shared
/// memory lies between the two orders.
template <class Formula, Reducer R>
struct ScanTeams {
  using Value = typename R::value_type;
  static constexpr int run = scan_run<Value>;
  static constexpr int pitch = run | 1;  // odd, so that threads use different banks
  static constexpr int shared_per_thread = pitch + 1;

  ScanPass<Formula, R> pass;
  LineLocator locate;

  /// The entries of a tile that one thread loads and stores, and their places in shared memory.
  struct Share {
    int first;
    int hop;
    Value* shared;
    int first_place;
    int place_hop;

    TENSPACE_INLINE Value& place(int k) const { return shared[first_place + k * place_hop]; }
  };

  TENSPACE_INLINE static Share share_of(const ThreadGroup& group, int rank, Value* shared) {
    if (group.step > 1 || group.size < run) return {group.lane * run, 1, shared, rank * pitch, 1};
    const int owner = rank - group.lane + group.lane / run;
    return {group.lane, group.size, shared, owner * pitch + group.lane % run,
            group.size / run * pitch};
  }

  /// Entries from `end` on count as the identity.
  TENSPACE_INLINE void load(const LinePiece& line, const Share& share, Index first,
                            Index end) const {
    const auto term = [&](int k) TENSPACE_FLAT {
      return pass.formula(line.along(first + Index{share.hop} * k));
    };
    if (first + Index{share.hop} * (run - 1) < end) {
      const auto terms = tabulate<run>(term);
      repeat<run>([&](int k) TENSPACE_FLAT { share.place(k) = pass.reducer.lift(terms[k]); });
      return;
    }
    TENSPACE_DO_NOT_UNROLL
    for (int k = 0; k < run; ++k) {
      share.place(k) =
          first + Index{share.hop} * k < end ? pass.reducer.lift(term(k)) : pass.reducer.identity();
    }
  }

  TENSPACE_INLINE void store(const LinePiece& line, const Share& share, Index first,
                             Index end) const {
    const auto store_one = [&](int k) TENSPACE_FLAT {
      pass.store(line.along(first + Index{share.hop} * k), share.place(k));
    };
    if (first + Index{share.hop} * (run - 1) < end) return repeat<run>(store_one);
    TENSPACE_DO_NOT_UNROLL
    for (int k = 0; first + Index{share.hop} * k < end; ++k) store_one(k);
  }

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const R& reducer = pass.reducer;
    const ThreadGroup group = locate.group(team.team_rank());
    const LinePiece line = locate.piece(team.league_rank(), team.team_rank());
    const Index end = line.width > 0 ? line.end : 0;
    Value* const shared = shared_values<Value>(team, shared_per_thread);
    Value* const slot = shared + team.team_size() * pitch + team.team_rank();
    Value* const own_run = shared + team.team_rank() * pitch;
    const Share share = share_of(group, team.team_rank(), shared);

    Value carry = pass.start(line.along(0), line.piece);
    for (Index tile = line.begin; tile < line.end; tile += Index{group.size} * run) {
      load(line, share, tile + share.first, end);
      team.team_barrier();
      Value running = carry;
      if (!Sequential<R>) {
        Value total = own_run[0];
        repeat<run - 1>([&](int k) TENSPACE_FLAT { total = reducer.join(total, own_run[k + 1]); });
        running =
            reducer.join(carry, scan_group<gpu::scan_radix>(team, group, reducer, total, slot));
        carry = reducer.join(carry, slot[group.ranks(group.size - 1 - group.lane)]);
        if (pass.is_for_totals) continue;
      }
      repeat<run>([&](int k) TENSPACE_FLAT { own_run[k] = pass.advance(running, own_run[k]); });
      if (Sequential<R>) carry = running;
      team.team_barrier();
      store(line, share, tile + share.first, end);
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
  std::ranges::copy(operands_of(label, source, Outputs<result_t<R>>{{&results}}),
                    operands.begin() + 1);
  const LineCut cut =
      cut_lines(shape, std::span(operands).subspan(1), AxisSet().set(axis),
                line_needs<Exec, GpuShape, R>(scan_run<Value>, gpu::enough_scan_teams));

  const auto run_pass = [&](const RawTensor& pieces, bool is_for_totals) {
    const PieceLayout layout(pieces, cut);
    operands[0] = {&layout.first_pieces, Use::nowhere};
    acquire<Exec>(operands, 2);
    const bool walks_across = !GpuShape && !cut.runs_along_memory;
    const Traversal traversal = plan_lines(shape, operands, cut, walks_across);
    const Binder<max_rank> binder{traversal};
    using Formula = decltype(source.bind(binder));
    const ScanPass<Formula, R> pass{
        source.bind(binder),        reducer,       binder.accessor<result_t<R>>(results),
        layout.bind<Value>(binder), is_for_totals, kind == Scan::exclusive};
    if constexpr (GpuShape) {
      using Kernel = ScanTeams<Formula, R>;
      run_teams<Value, gpu::resident_scan_teams, Kernel::shared_per_thread>(
          label, current_exec<Exec>(), cut.teams(), Kernel{pass, {traversal, cut}});
    } else {
      run_pieces<Exec>(label, traversal, cut,
                       ScanPieces<Formula, R>{pass, walks_across, traversal.has_unit_stride});
    }
  };

  RawTensor starts = layout_of(cut.totals_shape(shape), {});
  if constexpr (!Sequential<R>) {
    if (cut.pieces > 1) {
      const Totals<Value> totals{allocate<Exec>(starts.shape, sizeof(Value))};
      if constexpr (Commutative<R>) {
        reduce_pieces<Exec, GpuShape>(label, shape, cut, source, reducer, reducer, totals.array,
                                      false);
      } else {
        run_pass(totals.array, true);
      }
      starts = launch_scan<Exec, GpuShape>(label, starts.shape, axis, totals, of_totals(reducer),
                                           Scan::exclusive);
    }
  }
  run_pass(starts, false);
  return results;
}

}  // namespace detail
}  // namespace tenspace
