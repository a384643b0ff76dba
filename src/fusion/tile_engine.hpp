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

/// How many teams the registers of a processor must suffice for. With more they spill, and a reload
/// waits behind the tile's loads.
inline constexpr int gpu_resident_teams = 4;

/// Every GPU from Volta on gives a team this much, less a few words for Kokkos.
inline constexpr int gpu_scratch_bytes = 48 * 1024 - 128;

/// The default gives each processor of a large GPU a few rounds of teams.
template <class Real>
Tuning gpu_tuning(int wanted_tiles = 4096) {
  return {.is_gpu = true,
          .entry_bytes = sizeof(Real),
          .scratch_bytes = gpu_scratch_bytes,
          .thread_bytes = sizeof(double),
          .wanted_tiles = wanted_tiles,
          .max_iterations = 3};
}

/// Its scratch memory is half of a core's second-level cache.
template <class Real>
Tuning cpu_tuning() {
  return {.is_gpu = false,
          .entry_bytes = sizeof(Real),
          .scratch_bytes = 255 * 1024,
          .thread_bytes = 0,
          .wanted_tiles = 32,
          .max_iterations = 2};
}

static_assert(sizeof(TileArguments<double>) <= 4096 - 192, "Kokkos needs the rest for its policy");

/// nvcc must inline this into Kokkos's kernel, or each thread copies the arguments. It gives up at
/// about twice the present size; `nvcc --resource-usage` then shows a stack frame of 4 KiB.
template <class Real, GpuKernel Kind>
struct TileTeams {
  TileArguments<Real> arguments;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    auto* const scratch = static_cast<Real*>(team.team_shmem().get_shmem(0));
    TileThread<Real, Kind> thread(arguments, scratch, team.league_rank(), team.team_rank());
    thread.run([&]() TENSPACE_FLAT { team.team_barrier(); }, team.league_rank());
  }
};

/// Calls `f` with the kind as a constant.
template <class F>
void with_kind(GpuKernel kind, const F& f) {
  if (kind == GpuKernel::flat) f(std::integral_constant<GpuKernel, GpuKernel::flat>{});
  if (kind == GpuKernel::marching) f(std::integral_constant<GpuKernel, GpuKernel::marching>{});
  if (kind == GpuKernel::marching_in_short_runs)
    f(std::integral_constant<GpuKernel, GpuKernel::marching_in_short_runs>{});
}

template <class Real, class Exec>
class TileEngine : public Engine {
 public:
  explicit TileEngine(const Tuning& shapes = is_host<Exec> ? cpu_tuning<Real>()
                                                           : gpu_tuning<Real>())
      : Engine(shapes) {}

  RawTensor allocate(const Shape& shape, int entry_bytes) const override {
    return detail::allocate<Exec>(shape, entry_bytes);
  }

  void copy(const RawTensor& from, const RawTensor& to) const override {
    copy_entries<Exec>("copy", from, to);
  }

  void acquire(const RawTensor& array, Access access) const override {
    detail::acquire<Exec>(array, access);
  }

  Totals launch(const char* label, const TileProgram& program,
                std::span<const double> numbers) const override {
    if (!program.has_totals) return run(label, program, numbers, nullptr), Totals{};
    const Tensor<double, Exec> of_tiles(
        allocate({program.tile_count(), max_totals}, sizeof(double)));
    run(label, program, numbers, of_tiles.data());
    const auto columns =
        point_values<max_totals>(Tensor<double, Exec>(raw_of(of_tiles).transposed()));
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
  virtual void run(const char* label, const TileProgram& program, std::span<const double> numbers,
                   double* totals) const {
    if constexpr (is_host<Exec>) {
      host::run_chunks<Exec>(label, program.tile_count(),
                             RowKernel<Real>(program, numbers, totals));
    } else {
      with_kind(program.kernel, [&](auto kind) {
        run_teams<decltype(kind)::value>(label, program, numbers, totals);
      });
    }
  }

  template <GpuKernel Kind>
  static void run_teams(const char* label, const TileProgram& program,
                        std::span<const double> numbers, double* totals) {
    using Bounds = Kokkos::LaunchBounds<gpu_max_threads, gpu_resident_teams>;
    Kokkos::TeamPolicy<Exec, Bounds, LightweightLaunch> teams(
        current_exec<Exec>(), static_cast<int>(program.tile_count()), program.threads());
    teams.set_scratch_size(0, Kokkos::PerTeam(program.scratch_bytes(sizeof(Real))));
    Kokkos::parallel_for(label, teams, TileTeams<Real, Kind>{{program, numbers, totals}});
  }
};

}  // namespace tenspace::detail::fusion
