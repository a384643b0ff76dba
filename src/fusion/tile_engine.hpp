#pragma once

// The launch of a TileProgram on Kokkos.

#include <tenspace/array/components.hpp>
#include <tenspace/array/exchange.hpp>
#include <tenspace/array/reduce.hpp>
#include <tenspace/array/reducers.hpp>
#include <tenspace/core/graph.hpp>

#include "fusion/engine.hpp"
#include "fusion/row_kernel.hpp"
#include "fusion/tile_kernel.hpp"

namespace tenspace::detail::fusion {

#ifndef GPU_RUN
#define GPU_RUN 32
#define GPU_THREADS 256
#define GPU_RESIDENT 4
#endif
inline int tune(const char* name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

/// The entries of a GPU thread's run. Eight floats repay the decoding of a tap, and leave registers
/// for four teams.
template <class Real>
inline constexpr int gpu_lanes = GPU_RUN / int{sizeof(Real)};

inline constexpr int gpu_threads = GPU_THREADS;
inline constexpr int gpu_resident_teams = GPU_RESIDENT;

/// Every GPU from Volta on gives a team this much, less a few words for Kokkos.
inline constexpr int gpu_scratch_bytes = 48 * 1024 - 128;

/// The default gives each processor of a large GPU a few rounds of teams.
template <class Real>
Tuning gpu_tuning(int wanted_tiles = tune("T_TILES", 2048)) {
  return {true, sizeof(Real), gpu_lanes<Real>, gpu_threads, tune("T_SCRATCH", gpu_scratch_bytes), sizeof(double), wanted_tiles, tune("T_K", 4)};
}

/// Its scratch memory is half of a core's second-level cache.
template <class Real>
Tuning cpu_tuning() {
  return {false, sizeof(Real), 16, 1 << 16, tune("T_SCRATCH", 255 * 1024), 0, 32, tune("T_K", 2)};
}

static_assert(sizeof(TileArguments<double>) <= 4096 - 192, "Kokkos needs the rest for its policy");

template <class Real, bool Marches>
struct TileTeams {
  TileArguments<Real> arguments;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    auto* const scratch = static_cast<Real*>(team.team_shmem().get_shmem(0));
    TileThread<Real, gpu_lanes<Real>, Marches> thread(arguments, scratch, team.league_rank(), team.team_rank());
    thread.run([&]() TENSPACE_FLAT { team.team_barrier(); }, team.league_rank());
  }
};

template <class Real, class Exec>
class TileEngine : public Engine {
 public:
  explicit TileEngine(const Tuning& shapes = is_host<Exec> ? cpu_tuning<Real>() : gpu_tuning<Real>()) : Engine(shapes) {}

  RawTensor allocate(const Shape& shape, int entry_bytes) const override {
    return detail::allocate<Exec>(shape, entry_bytes);
  }

  void copy(const RawTensor& from, const RawTensor& to) const override {
    copy_entries<Exec>("copy", from, to);
  }

  void acquire(const RawTensor& array, Access access) const override {
    detail::acquire<Exec>(array, access);
  }

  Totals launch(const char* label, const TileProgram& program, std::span<const double> numbers) const override {
    if (!program.has_totals) return run(label, program, numbers, nullptr), Totals{};
    const Tensor<double, Exec> of_tiles(allocate({program.tile_count(), max_totals}, sizeof(double)));
    run(label, program, numbers, of_tiles.data());
    const auto columns = point_values<max_totals>(Tensor<double, Exec>(raw_of(of_tiles).transposed()));
    return std::to_array(total_of(label, columns, SumOfVectors<max_totals>{}).entries);
  }

  void exchange(const char* call, const Ranks& ranks, std::span<const Parcel> parcels,
                const std::function<void()>& meanwhile) const override {
    Exchange<Exec> batch(call, ranks);
    for (const auto& [peer, values, access] : parcels) {
      access == Access::read ? batch.send(peer, values) : batch.receive(peer, values);
    }
    batch.start();
    meanwhile();
    batch.finish();
  }

  bool launches_are_slow() const override { return !is_host<Exec>; }

  std::function<void()> recorded(const std::function<void()>& calls) const override {
    return [graph = record<Exec>(calls)] { graph.replay(); };
  }

 private:
  virtual void run(const char* label, const TileProgram& program, std::span<const double> numbers, double* totals) const {
    if constexpr (is_host<Exec>) {
      host::run_chunks<Exec>(label, program.tile_count(), RowKernel<Real>(program, numbers, totals));
    } else {
      using Bounds = Kokkos::LaunchBounds<gpu_threads, gpu_resident_teams>;
      Kokkos::TeamPolicy<Exec, Bounds, LightweightLaunch> teams(current_exec<Exec>(), static_cast<int>(program.tile_count()), program.threads());
      teams.set_scratch_size(0, Kokkos::PerTeam(program.scratch_bytes(sizeof(Real))));
      const TileArguments<Real> arguments(program, numbers, totals);
      if (marches(program)) {
        Kokkos::parallel_for(label, teams, TileTeams<Real, true>{arguments});
      } else {
        Kokkos::parallel_for(label, teams, TileTeams<Real, false>{arguments});
      }
    }
  }
};

}  // namespace tenspace::detail::fusion
