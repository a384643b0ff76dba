#pragma once

// Where GPU kernels are handed to Kokkos.

#include <algorithm>

#include <tenspace/core/queue.hpp>
#include <tenspace/kernel/detail/gpu/tuning.hpp>

namespace tenspace::detail {

/// Whether a closure exceeds the kernel parameter limit, so that Kokkos copies it from the host's
/// stack.
template <class Kernel>
inline constexpr bool is_copied = sizeof(Kernel) > gpu::closure_bytes;

/// Kokkos's code for a copied closure does not compile with launch bounds.
template <class Kernel, class Bounds>
using BoundsFor = std::conditional_t<is_copied<Kernel>, Kokkos::LaunchBounds<>, Bounds>;

template <class Policy, class Kernel>
void launch(const char* label, const Policy& policy, const Kernel& kernel) {
  using Exec = typename Policy::execution_space;
  if constexpr (!is_host<Exec> && is_copied<Kernel>) {  // the stack is gone when a graph replays
    if (current_queue_state<Exec>().abandon_capture()) return;
  }
  Kokkos::parallel_for(label, policy, kernel);
}

/// Runs `kernel(thread)` on a flat RangePolicy, as maps and stencils do on a GPU.
template <class Exec, class Kernel>
void run_threads(const char* label, const Exec& exec, Index count, const Kernel& kernel) {
  using Bounds = BoundsFor<Kernel, Kokkos::LaunchBounds<gpu::range_block_size>>;
  using Threads = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Bounds, LightweightLaunch>;
  // Kokkos multiplies the sizes of its grid in 32 bits, and would then repeat threads.
  constexpr Index most_at_once = Index{1} << 31;
  for (Index first = 0; first < count; first += most_at_once)
    launch(label, Threads(exec, first, std::min(first + most_at_once, count)), kernel);
}

/// The launch configuration of a team (thread block). The compiler limits registers for an
/// occupancy of `Resident` teams of `MostThreads` per SM, or as it likes if that is 0.
template <int MostThreads, int Resident = 0>
struct TeamShape {
  /// Launch bounds as if the resident teams were one block. Given the true number of blocks per SM,
  /// Kokkos would refuse the launch on a GPU whose shared memory holds fewer.
  using Bounds = Kokkos::LaunchBounds<MostThreads * std::max(Resident, 1), std::min(Resident, 1)>;

  int threads;
  int scratch_bytes;
  int lanes = 1;  ///< of each thread; `MostThreads` counts them all
};

/// Runs `kernel(team)` for `count` teams.
template <class Exec, int MostThreads, int Resident, class Kernel>
void launch_teams(const char* label, const Exec& exec, Index count,
                  const TeamShape<MostThreads, Resident>& shape, const Kernel& kernel) {
  using Bounds = BoundsFor<Kernel, typename TeamShape<MostThreads, Resident>::Bounds>;
  Kokkos::TeamPolicy<Exec, Bounds, LightweightLaunch> teams(exec, static_cast<int>(count),
                                                            shape.threads, shape.lanes);
  teams.set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes));
  launch(label, teams, kernel);
}

}  // namespace tenspace::detail
