#include "fusion/tiling.hpp"

#include <algorithm>

#include <tenspace/backends/cuda.hpp>
#include <tenspace/backends/host.hpp>

namespace tenspace::detail::fusion {
namespace {

constexpr int warp = gpu::warp_size;
constexpr int sector_bytes = 32;

/// Of an H100. On other GPUs the tiles that follow from it are just as right, if not the fastest.
constexpr int processor_scratch_bytes = 228 * 1024;

/// A GPU's threads share out a line this long by themselves.
constexpr Index long_line = 512;

/// A CPU's rows are multiples of a cache line.
constexpr int cpu_lanes = 16;

/// On a shorter axis a CPU's loops would not repay their start.
constexpr Index short_line = 16;

/// These keep a tile within the folded extent of the boxes, and a CPU's rows in its cache.
constexpr int most_rows = 4096;
constexpr int most_columns = 64;
constexpr int longest_march = 128;

Index rounded_up(Index count, Index unit) { return divide_up(count, unit) * unit; }

/// How a tile's side of `size` entries falls on an axis.
struct Side {
  int before;
  int kept;
  bool is_whole;
};

/// An axis that fits needs no halo. Otherwise tiles start at multiples of `unit`, since a GPU
/// takes up to twice as long to write sectors that two teams share.
Side side_of(const Kernel::Axis& axis, int size, int before, int after, int unit) {
  if (size >= axis.extent && !axis.is_periodic && !axis.is_split) return {0, size, true};
  const int kept = size - before - after;
  return {before, kept >= unit ? kept / unit * unit : kept, false};
}

struct Candidate {
  int columns;
  int runs;
  Side along;
  Side across;
  double cost = 0;  ///< on a GPU
};

void set_layout(TileProgram& program, const Tuning& tuning, int columns, int runs,
                const std::array<int, 2>& reach) {
  // A pitch of an odd number of packets puts a warp's columns in different banks. A CPU's rows
  // start on cache lines.
  const int line = tuning.is_gpu ? gpu::packet_bytes / tuning.entry_bytes : program.lanes;
  program.columns = columns;
  program.runs = runs;
  program.pitch = runs * program.lanes + line;
  program.guard = static_cast<int>(rounded_up(reach[along] + reach[across] * program.pitch, line));
  program.slot_size = program.guard + columns * program.pitch;
}

/// Sets the layout too.
bool fits(TileProgram& program, const Tuning& tuning, int columns, int runs,
          const std::array<int, 2>& reach) {
  set_layout(program, tuning, columns, runs, reach);
  return (!tuning.is_gpu || program.threads() <= gpu_max_threads) &&
         program.scratch_bytes(tuning.entry_bytes) + program.threads() * tuning.thread_bytes <=
             tuning.scratch_bytes;
}

bool has_long_runs(const TileProgram& program) {
  return gpu_forms[program.form].run_bytes == gpu_long_run;
}

/// In arbitrary units, as a share of a processor's. A warp mostly waits for its own instructions,
/// so what counts is how many are resident.
double time_of_team(const TileProgram& program, const Tuning& tuning) {
  const auto warps = static_cast<int>(divide_up(program.threads(), warp));
  const int teams =
      std::min(gpu_forms[program.form].resident_teams * gpu_max_threads / warp / warps,
               processor_scratch_bytes / (program.scratch_bytes(tuning.entry_bytes) + 2048));
  return warps * (1 + 48.0 / (warps * teams)) * (has_long_runs(program) ? 1 : 0.7);
}

/// The tile for which all of a GPU's teams together have the least to do.
std::optional<Candidate> tile_for_gpu(Kernel& kernel, const TileProgram::Halo& halo,
                                      const std::array<int, 2>& reach) {
  const Tuning& tuning = kernel.grid.engine->tuning;
  TileProgram& program = kernel.program;
  const Role sideways = program.is_skewed ? along : across;
  const Kernel::Axis axis =
      program.is_skewed ? Kernel::Axis{.extent = Offset::endless} : kernel.axes[across];
  const int sector = sector_bytes / tuning.entry_bytes;

  std::optional<Candidate> best;
  for (int columns = 1; columns <= gpu_max_threads; ++columns) {
    const Side width = side_of(axis, columns, halo.before[sideways], halo.after[sideways], sector);
    for (int runs = 1; width.kept > 0 && fits(program, tuning, columns, runs, reach); ++runs) {
      const int rows = runs * program.lanes;
      const Side height = program.is_skewed ? Side{width.before, rows * width.kept, false}
                                            : side_of(kernel.axes[along], rows, halo.before[along],
                                                      halo.after[along], 1);
      if (height.kept <= 0 || program.guard >= columns * program.pitch) continue;

      const Index tiles = divide_up(kernel.axes[along].extent, height.kept) *
                          (program.is_skewed ? 1 : divide_up(axis.extent, width.kept));
      // Narrow tiles use less of the memory that they touch, which long runs are fast enough to
      // feel.
      const double narrowness = width.is_whole ? 1
                                               : 1 + (has_long_runs(program) ? 80.0 : 12.0) /
                                                         (width.kept * tuning.entry_bytes);
      const double cost = static_cast<double>(tiles) * time_of_team(program, tuning) * narrowness;
      if (!best || cost < best->cost) best = {columns, runs, height, width, cost};
      if (height.is_whole) break;
    }
    if (width.is_whole && best) break;
  }
  return best;
}

/// Rows as long as a CPU's cache allows, and then as many of them.
std::optional<Candidate> tile_for_cpu(Kernel& kernel, const TileProgram::Halo& halo,
                                      const std::array<int, 2>& reach) {
  const Tuning& tuning = kernel.grid.engine->tuning;
  TileProgram& program = kernel.program;
  const auto rim = [&](Role role) { return halo.before[role] + halo.after[role]; };
  const auto size_for = [&](Role role, Index pieces) {
    const Kernel::Axis& axis = kernel.axes[role];
    const bool is_whole = pieces == 1 && !axis.is_periodic && !axis.is_split;
    return static_cast<int>(divide_up(std::max<Index>(axis.extent, 1), pieces) +
                            (is_whole ? 0 : rim(role)));
  };

  for (Index longest = most_rows; longest >= program.lanes; longest /= 2) {
    const auto runs = static_cast<int>(divide_up(
        size_for(along, divide_up(std::max<Index>(kernel.axes[along].extent, 1), longest)),
        program.lanes));
    const int fewest = longest > 256 ? 4 * rim(across) + 1 : rim(across) + 1;
    for (Index widest = most_columns; widest + rim(across) >= fewest && widest > 0;
         widest = widest * 3 / 4) {
      const int columns =
          size_for(across, divide_up(std::max<Index>(kernel.axes[across].extent, 1), widest));
      if (!fits(program, tuning, columns, runs, reach)) continue;
      return Candidate{
          columns, runs,
          side_of(kernel.axes[along], runs * program.lanes, halo.before[along], halo.after[along],
                  1),
          side_of(kernel.axes[across], columns, halo.before[across], halo.after[across], 1)};
    }
  }
  return {};
}

}  // namespace

bool assign_roles(Kernel& kernel) {
  using Axis = Kernel::Axis;
  const bool is_gpu = kernel.grid.engine->tuning.is_gpu;
  std::vector<Axis> tiled;
  std::vector<Axis> rest;
  for (const Axis& axis : kernel.axes) (axis.is_shifted ? tiled : rest).push_back(axis);
  if (tiled.size() > max_shifted_axes) return false;

  // A tile needs the axis that runs along memory, and a second one.
  const auto take_innermost = [&] {
    tiled.push_back(rest.front());
    rest.erase(rest.begin());
    std::ranges::sort(tiled, {}, &Axis::innermost);
  };
  if (tiled.size() < max_shifted_axes && !kernel.axes.empty() && !kernel.axes[0].is_shifted)
    take_innermost();
  if (tiled.empty()) tiled.emplace_back();
  kernel.program.is_skewed =
      is_gpu && tiled.size() == 1 && (rest.empty() || tiled[0].extent >= long_line);
  if (tiled.size() == 1 && !kernel.program.is_skewed && !rest.empty()) take_innermost();

  if (is_gpu && tiled.size() > 1) std::swap(tiled[along], tiled[across]);
  if (!is_gpu && tiled[along].extent < short_line)
    std::swap(tiled[along], *std::ranges::max_element(tiled, {}, &Axis::extent));
  // A CPU marches through the rows of an image, which keeps the slots in its nearest cache.
  if (tiled.size() == 1 || (!is_gpu && tiled.size() == 2)) tiled.emplace(tiled.begin() + across);

  std::ranges::stable_sort(rest, std::greater(), &Axis::extent);
  tiled.insert(tiled.end(), rest.begin(), rest.end());
  tiled.resize(std::max<std::size_t>(tiled.size(), batch + 1));
  kernel.axes = tiled;
  return true;
}

bool choose_tile(Kernel& kernel, const TileProgram::Halo& halo, const std::array<int, 2>& reach) {
  const Tuning& tuning = kernel.grid.engine->tuning;
  TileProgram& program = kernel.program;
  const bool marches = kernel.axes[march].is_shifted;
  const auto suits = [&](const GpuForm& form) {
    return form.marches == marches && form.inputs >= kernel.most_inputs &&
           form.slots >= program.slot_count;
  };
  const auto* const form = std::ranges::find_if(gpu_forms, suits);
  if (form == gpu_forms.end()) return false;
  program.form = static_cast<int>(form - gpu_forms.begin());
  program.lanes = tuning.is_gpu ? form->run_bytes / tuning.entry_bytes : cpu_lanes;
  const auto found =
      tuning.is_gpu ? tile_for_gpu(kernel, halo, reach) : tile_for_cpu(kernel, halo, reach);
  if (!found) return false;
  const Candidate& best = *found;
  set_layout(program, tuning, best.columns, best.runs, reach);
  program.step = program.is_skewed ? best.across.kept : 1;
  for (const auto& [role, own] : {std::pair(along, best.along), std::pair(across, best.across)}) {
    program.axes[role].before = own.before;
    program.axes[role].kept = own.kept;
  }
  kernel.efficiency = 1.0 * best.across.kept / best.columns *
                      (program.is_skewed ? 1 : 1.0 * best.along.kept / (best.runs * program.lanes));
  kernel.cost = tuning.is_gpu ? best.cost : 1 / kernel.efficiency;
  return true;
}

void cover(TileLayout& program, const Tuning& tuning, std::array<Range, 4> ranges) {
  if (program.is_skewed) ranges[across] = {0, program.step};
  const auto count_tiles = [&](Role role) {
    TileLayout::Axis& axis = program.axes[role];
    axis.corner = ranges[role].begin - axis.before;
    axis.tiles = static_cast<int>(divide_up(ranges[role].count(), axis.kept));
    axis.last_kept = static_cast<int>(ranges[role].count() - Index{axis.tiles - 1} * axis.kept);
    return axis.tiles;
  };
  program.axes[batch].kept = 1;
  const Index others = Index{count_tiles(along)} * count_tiles(across) * count_tiles(batch);

  // Long marches spread the cost of their first steps, and short ones keep all processors busy.
  const Index slices = ranges[march].count();
  const Index extra = program.steps_before + program.steps_after;
  const Index chunk = divide_up(host::chunk_entries, Index{program.threads()} * program.lanes);
  const Index fewest = tuning.is_gpu ? std::max<Index>(extra / 2, 1) : std::max(chunk, 8 * extra);
  const Index most = tuning.is_gpu && !gpu_forms[program.form].marches ? 1 : longest_march;
  const Index depth = std::min(std::max(slices * others / tuning.wanted_tiles, fewest), most);
  program.axes[march].kept = static_cast<int>(divide_up(slices, divide_up(slices, depth)));
  count_tiles(march);
}

}  // namespace tenspace::detail::fusion
