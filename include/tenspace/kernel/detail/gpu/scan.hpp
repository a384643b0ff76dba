#pragma once

// Scans on a GPU.

#include <tenspace/kernel/detail/gpu/lines.hpp>

namespace tenspace::detail {

/// The longest run, a power of two, that fits a thread's shared memory beside two more values.
template <class Value>
inline constexpr int scan_run = static_cast<int>(std::bit_floor<unsigned>(
    std::clamp(gpu::scan_bytes_per_thread / int{sizeof(Value)} - 2, 1, 16)));

/// A group takes its line tile by tile, and each thread scans a run of adjacent entries (a blocked
/// arrangement). Where the line is contiguous, loads and stores are striped instead, to coalesce,
/// and the tile is transposed through shared memory.
template <class Formula, Reducer R>
struct ScanTeams {
  using Value = typename R::value_type;
  static constexpr int run = scan_run<Value>;
  static constexpr int pitch = run | 1;  // odd, to avoid shared memory bank conflicts
  static constexpr int shared_per_thread = pitch + 1;

  Formula formula;
  ScanPass<R> pass;
  Accessor<result_t<R>, max_rank, Index> results;
  PieceArray<Value> pieces;  ///< their totals, to be written; or where they start, if there are any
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
      return formula(line.along(first + Index{share.hop} * k));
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
      results.data[results.offset(line.along(first + Index{share.hop} * k))] =
          finished(pass.reducer, share.place(k));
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
    const Index end = line.exists ? line.end : 0;
    Value* const shared = shared_values<Value>(team, shared_per_thread);
    Value* const slot = shared + team.team_size() * pitch + team.team_rank();
    Value* const own_run = shared + team.team_rank() * pitch;
    const Share share = share_of(group, team.team_rank(), shared);

    Value carry =
        pass.starts_anew(line.piece) ? reducer.identity() : pieces(line.along(0), line.piece);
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
    if (pass.is_for_totals && group.lane == 0 && line.exists) {
      pieces(line.along(0), line.piece) = carry;
    }
  }
};

}  // namespace tenspace::detail
