// On a GPU the cost model is a smoothed roofline: a soft maximum of instruction issue time, which
// depends on occupancy, and memory transfer time. On a CPU it is linear in the operation counts.

#include "fusion/cost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <tenspace/kernel/detail/gpu/tuning.hpp>

#include "fusion/tiling.hpp"

namespace tenspace::detail::fusion {
namespace {

constexpr int sm_count = 132;
constexpr int warp_schedulers = 4;  // per streaming multiprocessor (SM)
constexpr int sm_shared_bytes = 228 * 1024;
constexpr double cycles_per_microsecond = 1980;
constexpr double bytes_per_microsecond = 3.3e6;
constexpr double stall_cycles = 3000;  // per streaming step, for each batch of loads not prefetched
constexpr double launch_microseconds = 6;

/// The size of a launch: one team (thread block) per tile, and the slices that each streams
/// through.
struct League {
  double tiles;
  double steps;
};

League league_of(const Kernel& kernel) {
  const TileProgram& program = kernel.program;
  Index tiles = 1;
  for (int axis = 0; axis < std::ssize(kernel.axes); ++axis) {
    const bool is_tiled = axis == along || (axis == across && !program.is_interleaved);
    if (axis != march)
      tiles *= divide_up(kernel.axes[axis].extent, is_tiled ? program.axes[axis].kept : 1);
  }
  const Index slices = kernel.axes[march].extent;
  const int length = march_length(program, kernel.grid.engine->tuning, slices, tiles);
  return {static_cast<double>(tiles * divide_up(slices, length)),
          length + 0.5 * (program.steps_before + program.steps_after)};  // partial steps
}

/// The instructions per warp and tile, from profiler counts. Decoding costs the same for any run
/// length.
double instructions(const Kernel& kernel) {
  const auto [loads, stores, sums, taps] = kernel.work;
  const KernelVariant& form = gpu_variants[kernel.program.form];
  const int decoding = (form.marches ? 200 : 350) + 25 * (loads + stores) + 100 * sums + 16 * taps;
  const int on_short_run = 32 * (loads + stores) + 25 * sums + 14 * taps;
  return decoding + on_short_run * form.run_bytes / double{gpu_short_run};
}

/// The global memory traffic of one tile. Each row costs an extra fraction of a cache line, and a
/// sector that two teams write costs a read-modify-write.
double bytes(const Kernel& kernel) {
  const TileProgram& program = kernel.program;
  const int entry = kernel.grid.engine->tuning.entry_bytes;
  const auto rows = static_cast<double>(
      std::min<Index>(Index{program.runs} * program.lanes, kernel.axes[along].extent));
  const double kept_rows = std::min<double>(program.axes[along].kept, rows);

  const Index side = program.axes[across].kept;
  const Index width = program.is_interleaved ? 2 * side : kernel.axes[across].extent;
  const bool is_cut = side < width;
  const bool splits_sectors = std::gcd(side, width) * entry % gpu_sector_bytes != 0;
  const double kept = static_cast<double>(width) / static_cast<double>(divide_up(width, side));
  const double loaded =
      (kept + static_cast<double>(program.columns - side)) * entry + (is_cut ? 40 : 0);
  const double stored = kept * entry + (!is_cut ? 0 : splits_sectors ? 256 : 40);
  return kernel.work.loads * rows * loaded + kernel.work.stores * kept_rows * stored;
}

double time_on_gpu(const Kernel& kernel) {
  const TileProgram& program = kernel.program;
  const KernelVariant& form = gpu_variants[program.form];
  const auto [tiles, steps] = league_of(kernel);
  const auto warps = static_cast<int>(divide_up(program.threads(), gpu::warp_size));
  const int scratch = program.scratch_bytes(kernel.grid.engine->tuning.entry_bytes) + 2048;
  const int teams = std::min(form.resident_teams * gpu_max_threads / gpu::warp_size / warps,
                             sm_shared_bytes / scratch);

  // A warp mostly stalls on its own instructions' latency, so occupancy sets the throughput.
  const double resident = warps * std::min<double>(teams, std::ceil(tiles / sm_count));
  const double cycles_per_instruction = (resident + 12) / warp_schedulers;
  const double filled = tiles * warps / (sm_count * resident);
  const double waves = filled < 2 ? std::ceil(filled) : filled;  // later waves overlap
  const int stalls = form.marches ? std::max(kernel.work.loads - 1, 0) / form.loads_at_once : 0;
  const double cycles = instructions(kernel) * cycles_per_instruction + stall_cycles * stalls;
  const double computing = waves * steps * cycles / cycles_per_microsecond;
  const double moving = tiles * steps * bytes(kernel) / bytes_per_microsecond;

  // Computation and memory transfer overlap, though not fully.
  const auto fourth_power = [](double x) { return x * x * x * x; };
  return launch_microseconds + std::sqrt(std::sqrt(fourth_power(computing) + fourth_power(moving)));
}

double time_on_cpu(const Kernel& kernel) {
  const auto [loads, stores, sums, taps] = kernel.work;
  const double bytes = static_cast<double>(kernel.grid.shape.size()) *
                       kernel.grid.engine->tuning.entry_bytes / kernel.efficiency;
  return 1 + 1.2e-5 * bytes * (3 * (loads + stores) + 2 * sums + taps);
}

}  // namespace

double estimated_time(const Kernel& kernel) {
  if (kernel.grid.shape.size() == 0) return 0;
  return kernel.grid.engine->tuning.is_gpu ? time_on_gpu(kernel) : time_on_cpu(kernel);
}

}  // namespace tenspace::detail::fusion
