#pragma once

// Teams (thread blocks), and their block-wide reductions and scans. The order of operations is
// fixed, so results are bitwise reproducible.

#include <bit>

#include <tenspace/kernel/detail/gpu/launch.hpp>
#include <tenspace/kernel/detail/source.hpp>
#include <tenspace/kernel/reducer.hpp>

namespace tenspace::detail {

/// A power of two. Host backends run teams only to test the GPU's kernels.
template <class Exec, int OnGpu = gpu::team_size>
int team_size() {
  if constexpr (is_host<Exec>) {
    return static_cast<int>(std::bit_floor(std::min<unsigned>(Exec{}.concurrency(), 32)));
  } else {
    return OnGpu;
  }
}

/// Teams with shared memory for some values of each thread, and room to align them.
template <int Resident>
constexpr TeamShape<gpu::team_size, Resident> shared_memory_teams(int threads, int value_bytes,
                                                                  int values_per_thread) {
  return {threads, (threads * values_per_thread + 2) * value_bytes};
}

/// Runs `kernel(team)` for `count` teams, with shared memory for `ValuesPerThread` per thread.
template <class Value, int Resident, int ValuesPerThread = 1, class Exec, class Kernel>
void run_teams(const char* label, const Exec& exec, Index count, const Kernel& kernel) {
  static_assert(ValuesPerThread * sizeof(Value) <= gpu::most_thread_scratch_bytes,
                "tenspace: the value_type of this reducer is too large for a GPU's shared memory; "
                "use a smaller one, or a host backend");
  launch_teams(label, exec, count,
               shared_memory_teams<Resident>(team_size<Exec>(), sizeof(Value), ValuesPerThread),
               kernel);
}

template <class Kernel>
struct ThreadsInTeams {
  Kernel kernel;
  Index count;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const Index thread = Index{team.league_rank()} * team.team_size() + team.team_rank();
    if (thread < count) kernel(thread);
  }
};

/// `run_threads` for kernels whose warps share cache lines. Kokkos gives a RangePolicy small
/// blocks, and adjacent blocks run on different SMs.
template <int Threads, class Exec, class Kernel>
void run_threads_in_teams(const char* label, const Exec& exec, Index count, const Kernel& kernel) {
  // Without launch bounds, only the default team size is sure to find enough registers.
  const int threads =
      is_copied<ThreadsInTeams<Kernel>> ? team_size<Exec>() : team_size<Exec, Threads>();
  launch_teams(label, exec, divide_up(count, threads), TeamShape<Threads>{threads, 0},
               ThreadsInTeams<Kernel>{kernel, count});
}

/// Presents a reducer to Kokkos.
template <Reducer R>
struct KokkosReducer {
  /// Kokkos shuffles values in whole words.
  struct alignas(int) alignas(typename R::value_type) value_type {
    typename R::value_type total;
  };

  using reducer = KokkosReducer;
  using result_view_type = Kokkos::View<value_type, Kokkos::AnonymousSpace>;

  const R& inner;
  value_type& result;

  TENSPACE_INLINE void init(value_type& value) const { value.total = inner.identity(); }

  TENSPACE_INLINE void join(value_type& into, const value_type& other) const {
    into.total = inner.join(into.total, other.total);
  }

  TENSPACE_INLINE value_type& reference() const { return result; }
  TENSPACE_INLINE result_view_type view() const { return result_view_type(&result); }
};

/// The join of `term(k)` over a TeamThreadRange or a ThreadVectorRange, for all who share it. Its
/// order depends only on how many they are.
template <class Range, Reducer R, class Term>
TENSPACE_INLINE auto reduce_range(const Range& range, const R& reducer, const Term& term) {
  using Total = typename KokkosReducer<R>::value_type;
  Total result{reducer.identity()};
  Kokkos::parallel_reduce(
      range, [&](int k, Total& own) TENSPACE_FLAT { own.total = reducer.join(own.total, term(k)); },
      KokkosReducer<R>{reducer, result});
  return result.total;
}

/// How many threads or lanes share a row of `packets`: a power of two.
inline int row_sharers(Index packets) {
  const Index wanted = std::max(divide_up(packets, gpu::row_packets),
                                std::min<Index>(packets, gpu::least_row_lanes));
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(wanted)));
}

template <class Value, class Team>
TENSPACE_INLINE Value* shared_values(const Team& team, int per_thread) {
  return static_cast<Value*>(team.team_shmem().get_shmem_aligned(
      team.team_size() * per_thread * sizeof(Value), alignof(Value)));
}

/// The threads of a team that work together. All groups of a team have one size, a power of two.
struct ThreadGroup {
  int size;
  int lane;  ///< of this thread
  int step;  ///< from one lane's team rank to the next one's

  /// How far the thread that is `lanes` further on is in the team.
  TENSPACE_INLINE int ranks(int lanes) const { return lanes * step; }
};

/// Joins the values of a group in a tree. Lane 0 gets the result.
template <class Team, Reducer R, class Value>
TENSPACE_INLINE Value join_group(const Team& team, const ThreadGroup& group, const R& reducer,
                                 Value own) {
  Value* const slot = shared_values<Value>(team, 1) + team.team_rank();
  for (int half = group.size / 2; half > 0; half /= 2) {
    if (group.lane >= half && group.lane < 2 * half) *slot = own;
    team.team_barrier();
    if (group.lane < half) own = reducer.join(own, slot[group.ranks(half)]);
  }
  return own;
}

/// An exclusive scan over a group, which also leaves the group's total in the last lane's slot. In
/// each round one thread scans the totals of a few blocks (raking), which takes far fewer barriers
/// than a Hillis-Steele scan.
template <int Radix, class Team, Reducer R, class Value>
TENSPACE_INLINE Value scan_group(const Team& team, const ThreadGroup& group, const R& reducer,
                                 const Value& own, Value* slot) {
  *slot = own;
  for (int block = 1; block < group.size; block *= Radix) {
    team.team_barrier();
    if ((group.lane & (block * Radix - 1)) != block - 1) continue;
    const auto is_in_group = [&](int k) TENSPACE_FLAT { return k * block < group.size; };
    const auto totals = tabulate<Radix>(
        [&](int k) TENSPACE_FLAT { return slot[is_in_group(k) ? group.ranks(k * block) : 0]; });
    Value running = totals[0];
    repeat<Radix>([&](int k) TENSPACE_FLAT {
      if (k > 0 && is_in_group(k))
        slot[group.ranks(k * block)] = running = reducer.join(running, totals[k]);
    });
  }
  team.team_barrier();
  Value before = reducer.identity();
  for (int block = 1; block < group.size; block *= Radix) {
    const int in_block = group.lane & (block - 1);
    const bool is_first_block = (group.lane & (block * Radix - 1)) == in_block;
    if (!is_first_block) before = reducer.join(slot[group.ranks(-in_block - 1)], before);
  }
  return before;
}

}  // namespace tenspace::detail
