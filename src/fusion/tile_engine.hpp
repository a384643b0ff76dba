#pragma once

// The Engine for a Kokkos backend, which launches a TileProgram with the CPU's or the GPU's kernel.

#include <tenspace/array/detail/reducers.hpp>
#include <tenspace/array/reductions/generic.hpp>
#include <tenspace/core/graph.hpp>
#include <tenspace/kernel/detail/gpu/launch.hpp>

#include "array/exchange.hpp"
#include "core/chunks.hpp"
#include "fusion/cpu/row_kernel.hpp"
#include "fusion/engine.hpp"
#include "fusion/gpu/tile_kernel.hpp"

namespace tenspace::detail::fusion {

/// The tuning for GPUs. The default gives each multiprocessor of a large GPU a few waves of teams.
template <class Real>
Tuning gpu_tuning(int wanted_tiles = 4096) {
  return {.is_gpu = true,
          .entry_bytes = sizeof(Real),
          .scratch_bytes = gpu::team_scratch_bytes,
          .thread_bytes = gpu::kokkos_thread_scratch_bytes,
          .wanted_tiles = wanted_tiles,
          .max_iterations = 4};
}

/// The tuning for CPUs. A tile's scratch memory is half of a core's L2 cache.
template <class Real>
Tuning cpu_tuning() {
  return {.is_gpu = false,
          .entry_bytes = sizeof(Real),
          .scratch_bytes = 255 * 1024,
          .thread_bytes = 0,
          .wanted_tiles = 32,
          .max_iterations = 2};
}

static_assert(sizeof(TileArguments<double>) <= gpu::closure_bytes);

template <class Real, int Form>
auto tile_team_shape(const TileProgram& program) {
  return TeamShape<gpu_max_threads, gpu_variants[Form].resident_teams>{
      program.threads(), program.scratch_bytes(sizeof(Real)) + gpu::packet_bytes};
}

/// nvcc must inline this into Kokkos's kernel, or each thread copies the arguments. It gives up at
/// about twice the present size; `nvcc --resource-usage` then shows a stack frame of 4 KiB.
template <class Real, int Form>
struct TileTeams {
  TileArguments<Real> arguments;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    void* const scratch = team.team_shmem().get_shmem_aligned(0, gpu::packet_bytes);
    TileThread<Real, Form> thread(arguments, static_cast<Real*>(scratch), team.league_rank(),
                                  team.team_rank());
    thread.run([&]() TENSPACE_FLAT { team.team_barrier(); }, team.league_rank());
  }
};

/// Calls `f` with the index of a form as a constant.
template <int Form = 0, class F>
void with_form(int form, const F& f) {
  if constexpr (Form < std::ssize(gpu_variants))
    form == Form ? f(std::integral_constant<int, Form>{}) : with_form<Form + 1>(form, f);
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

  double launch(const char* label, const TileProgram& program,
                std::span<const double> numbers) const override {
    if (!program.has_total) return run(label, program, numbers, nullptr), 0;
    const Tensor<double, Exec> of_tiles(allocate(program.tile_count(), sizeof(double)));
    run(label, program, numbers, of_tiles.data());
    return total_of(label, of_tiles, detail::Sum<double>{});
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

  bool has_launch_overhead() const override { return !is_host<Exec>; }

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
      with_form(program.form, [&](auto form) {
        run_teams<decltype(form)::value>(label, program, numbers, totals);
      });
    }
  }

  template <int Form>
  static void run_teams(const char* label, const TileProgram& program,
                        std::span<const double> numbers, double* totals) {
    launch_teams(label, current_exec<Exec>(), program.tile_count(),
                 tile_team_shape<Real, Form>(program),
                 TileTeams<Real, Form>{{program, numbers, totals}});
  }
};

}  // namespace tenspace::detail::fusion
