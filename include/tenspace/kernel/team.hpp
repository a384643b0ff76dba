#pragma once

// Teams of GPU threads, and how their threads combine values. The order is fixed, and so is the
// rounding.

#include <bit>

#include <tenspace/kernel/reducer.hpp>
#include <tenspace/kernel/source.hpp>

namespace tenspace::detail {

/// A power of two. Host backends run teams only to test the GPU's kernels.
template <class Exec>
int team_size() {
  if constexpr (is_host<Exec>) {
    return static_cast<int>(std::bit_floor(std::min<unsigned>(Exec{}.concurrency(), 8)));
  } else {
    return gpu::team_size;
  }
}

/// Runs `kernel(team)` for `count` teams, with shared memory for some values of each thread.
template <class Value, class Exec, class Kernel>
void run_teams(const char* label, const Exec& exec, Index count, const Kernel& kernel,
               int values_per_thread = 1) {
  const int threads = team_size<Exec>();
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<gpu::team_size>, LightweightLaunch> teams(
      exec, static_cast<int>(count), threads);
  teams.set_scratch_size(0, Kokkos::PerTeam((threads * values_per_thread + 2) * sizeof(Value)));
  Kokkos::parallel_for(label, teams, kernel);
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
};

/// Joins the values of a group in a tree. Lane 0 gets the result.
template <class Team, Reducer R, class Value>
TENSPACE_INLINE Value join_group(const Team& team, const ThreadGroup& group, const R& reducer,
                                 Value own) {
  Value* const slot = shared_values<Value>(team, 1) + team.team_rank();
  for (int half = group.size / 2; half > 0; half /= 2) {
    if (group.lane >= half && group.lane < 2 * half) *slot = own;
    team.team_barrier();
    if (group.lane < half) own = reducer.join(own, slot[half * group.step]);
  }
  return own;
}

/// Leaves in each thread's `slot` the join of the group's values up to and including its own.
template <class Team, Reducer R, class Value>
TENSPACE_INLINE void scan_group(const Team& team, const ThreadGroup& group, const R& reducer,
                                Value own, Value* slot) {
  *slot = own;
  team.team_barrier();
  for (int back = 1; back < group.size; back *= 2) {
    if (group.lane >= back) own = reducer.join(slot[-back * group.step], own);
    team.team_barrier();
    *slot = own;
    team.team_barrier();
  }
}

}  // namespace tenspace::detail
