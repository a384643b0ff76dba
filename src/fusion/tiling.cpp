#include "fusion/tiling.hpp"

#include <algorithm>
#include <cmath>

#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/gpu/tuning.hpp>

#include "fusion/cost.hpp"

namespace tenspace::detail::fusion {
namespace {

constexpr int warp = gpu::warp_size;

/// A line this long occupies a GPU's threads without a second tiled axis.
constexpr Index long_line = 512;

/// A CPU's rows are multiples of a cache line.
constexpr int cpu_lanes = 16;

/// On a shorter axis a CPU's loops would not amortise their start-up cost.
constexpr Index short_line = 16;

/// These keep a tile within the folded extent of the boxes, and a CPU's rows in its cache.
constexpr int max_rows = 4096;
constexpr int max_columns = 64;
constexpr int max_march_length = 128;

Index rounded_up(Index count, Index unit) { return divide_up(count, unit) * unit; }

/// One dimension of a tile: its leading halo, the entries it stores, and whether it spans the axis.
struct Side {
  int before;
  int kept;
  bool is_whole;
};

/// An axis that fits needs no halo. Otherwise tiles start at multiples of `unit`, since a GPU
/// takes up to twice as long to write sectors that two teams share.
Side side_of(const Kernel::Axis& axis, int size, int before, int after, int unit) {
  if (size >= axis.extent && !axis.is_periodic && !axis.is_split && !axis.is_padded)
    return {0, size, true};
  const int kept = size - before - after;
  return {before, kept >= unit ? kept / unit * unit : kept, false};
}

struct Candidate {
  int columns;
  int runs;
  Side along;
  Side across;
  int form = 0;  ///< on a GPU
};

void set_layout(TileProgram& program, const Tuning& tuning, int columns, int runs,
                const std::array<int, 2>& reach) {
  // A pitch of an odd number of packets avoids shared memory bank conflicts between a warp's
  // columns. A CPU's rows are aligned to cache lines.
  const int line = tuning.is_gpu ? gpu::packet_bytes / tuning.entry_bytes : program.lanes;
  program.columns = columns;
  program.runs = runs;
  program.pitch = runs * program.lanes + line;
  program.guard = static_cast<int>(rounded_up(reach[along] + reach[across] * program.pitch, line));
  program.slot_size = program.guard + columns * program.pitch;
}

/// Sets the layout, and returns whether it is within the limits on threads and scratch memory.
bool fits(TileProgram& program, const Tuning& tuning, int columns, int runs,
          const std::array<int, 2>& reach) {
  set_layout(program, tuning, columns, runs, reach);
  return (!tuning.is_gpu || program.threads() <= gpu_max_threads) &&
         program.scratch_bytes(tuning.entry_bytes) +
                 rounded_up(program.threads(), warp) * tuning.thread_bytes <=
             tuning.scratch_bytes;
}

void apply_candidate(Kernel& kernel, const Candidate& tile) {
  TileProgram& program = kernel.program;
  program.step = program.is_interleaved ? tile.across.kept : 1;
  for (const auto& [role, own] : {std::pair(along, tile.along), std::pair(across, tile.across)}) {
    program.axes[role].before = own.before;
    program.axes[role].kept = own.kept;
  }
  kernel.efficiency =
      1.0 * tile.across.kept / tile.columns *
      (program.is_interleaved ? 1 : 1.0 * tile.along.kept / (tile.runs * program.lanes));
  kernel.time = estimated_time(kernel);
}

void set_form(TileProgram& program, const Tuning& tuning, int form) {
  program.form = form;
  program.lanes = tuning.is_gpu ? gpu_variants[form].run_bytes / tuning.entry_bytes : cpu_lanes;
}

/// Searches the forms and tile sizes for the lowest time under the cost model.
std::optional<Candidate> tile_for_gpu(Kernel& kernel, const TileProgram::Halo& halo,
                                      const std::array<int, 2>& reach) {
  const Tuning& tuning = kernel.grid.engine->tuning;
  TileProgram& program = kernel.program;
  const Role sideways = program.is_interleaved ? along : across;
  const Kernel::Axis axis =
      program.is_interleaved ? Kernel::Axis{.extent = Offset::endless} : kernel.axes[across];

  std::optional<Candidate> best;
  double least_time = HUGE_VAL;
  const auto try_columns = [&](int columns, const Side& width) {
    for (int runs = 1; fits(program, tuning, columns, runs, reach); ++runs) {
      const int rows = runs * program.lanes;
      const Side height =
          program.is_interleaved
              ? Side{width.before, rows * width.kept, false}
              : side_of(kernel.axes[along], rows, halo.before[along], halo.after[along], 1);
      if (height.kept <= 0 || program.guard >= columns * program.pitch) continue;
      const Candidate tile{columns, runs, height, width, program.form};
      apply_candidate(kernel, tile);
      if (kernel.time < least_time) best = tile, least_time = kernel.time;
      if (height.is_whole) return;
    }
  };

  for (int form = 0; form < std::ssize(gpu_variants); ++form) {
    if (gpu_variants[form].marches != kernel.axes[march].is_shifted ||
        gpu_variants[form].inputs < kernel.most_inputs)
      continue;
    set_form(program, tuning, form);
    for (int columns = 1, kept = 0; columns <= gpu_max_threads; ++columns) {
      const Side width = side_of(axis, columns, halo.before[sideways], halo.after[sideways],
                                 gpu_sector_bytes / tuning.entry_bytes);
      if (width.kept > kept) try_columns(columns, width), kept = width.kept;
      if (width.is_whole && best) break;
    }
  }
  return best;
}

/// Cache blocking: picks the longest rows that fit a CPU's cache, and then as many rows as fit.
std::optional<Candidate> tile_for_cpu(Kernel& kernel, const TileProgram::Halo& halo,
                                      const std::array<int, 2>& reach) {
  const Tuning& tuning = kernel.grid.engine->tuning;
  TileProgram& program = kernel.program;
  set_form(program, tuning, 0);
  const auto halo_width = [&](Role role) { return halo.before[role] + halo.after[role]; };
  const auto size_for = [&](Role role, Index pieces) {
    const Kernel::Axis& axis = kernel.axes[role];
    const bool is_whole = pieces == 1 && !axis.is_periodic && !axis.is_split;
    return static_cast<int>(divide_up(std::max<Index>(axis.extent, 1), pieces) +
                            (is_whole ? 0 : halo_width(role)));
  };

  for (Index longest = max_rows; longest >= program.lanes; longest /= 2) {
    const auto runs = static_cast<int>(divide_up(
        size_for(along, divide_up(std::max<Index>(kernel.axes[along].extent, 1), longest)),
        program.lanes));
    const int fewest = longest > 256 ? 4 * halo_width(across) + 1 : halo_width(across) + 1;
    for (Index widest = max_columns; widest + halo_width(across) >= fewest && widest > 0;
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

  // A tile needs the innermost axis in memory, and a second one.
  const auto take_innermost = [&] {
    tiled.push_back(rest.front());
    rest.erase(rest.begin());
    std::ranges::sort(tiled, {}, &Axis::innermost);
  };
  if (tiled.size() < max_shifted_axes && !kernel.axes.empty() && !kernel.axes[0].is_shifted)
    take_innermost();
  if (tiled.empty()) tiled.emplace_back();
  kernel.program.is_interleaved =
      is_gpu && tiled.size() == 1 && (rest.empty() || tiled[0].extent >= long_line);
  if (tiled.size() == 1 && !kernel.program.is_interleaved && !rest.empty()) take_innermost();

  if (is_gpu && tiled.size() > 1) std::swap(tiled[along], tiled[across]);
  if (!is_gpu && tiled[along].extent < short_line)
    std::swap(tiled[along], *std::ranges::max_element(tiled, {}, &Axis::extent));
  // A CPU streams through the rows of an image, which keeps the slots in its L1 cache.
  if (tiled.size() == 1 || (!is_gpu && tiled.size() == 2)) tiled.emplace(tiled.begin() + across);

  std::ranges::stable_sort(rest, std::greater(), &Axis::extent);
  tiled.insert(tiled.end(), rest.begin(), rest.end());
  tiled.resize(std::max<std::size_t>(tiled.size(), batch + 1));
  kernel.axes = tiled;
  return true;
}

bool choose_tile(Kernel& kernel, const TileProgram::Halo& halo, const std::array<int, 2>& reach) {
  const Tuning& tuning = kernel.grid.engine->tuning;
  const auto best =
      tuning.is_gpu ? tile_for_gpu(kernel, halo, reach) : tile_for_cpu(kernel, halo, reach);
  if (!best) return false;
  set_form(kernel.program, tuning, best->form);
  set_layout(kernel.program, tuning, best->columns, best->runs, reach);
  apply_candidate(kernel, *best);
  return true;
}

// Long marches amortise their prologue. Short ones keep all processors busy, and a GPU's adjacent
// teams in step, so that their parts of a cache line meet in the cache.
int march_length(const TileLayout& program, const Tuning& tuning, Index slices, Index tiles) {
  const Index extra = program.steps_before + program.steps_after;
  const Index chunk = divide_up(host::chunk_entries, Index{program.threads()} * program.lanes);
  const Index fewest = tuning.is_gpu ? extra / 2 : std::max(chunk, 8 * extra);
  const Index most =
      tuning.is_gpu ? std::min<Index>(14 * extra, max_march_length) : max_march_length;
  const Index length =
      std::max<Index>(std::min(std::max(slices * tiles / tuning.wanted_tiles, fewest), most), 1);
  return static_cast<int>(divide_up(slices, divide_up(slices, length)));
}

void cover(TileLayout& program, const Tuning& tuning, std::array<Range, 4> ranges) {
  if (program.is_interleaved) ranges[across] = {0, program.step};
  const auto count_tiles = [&](Role role) {
    TileLayout::Axis& axis = program.axes[role];
    axis.corner = ranges[role].begin - axis.before;
    axis.tiles = static_cast<int>(divide_up(ranges[role].count(), axis.kept));
    axis.last_kept = static_cast<int>(ranges[role].count() - Index{axis.tiles - 1} * axis.kept);
    return axis.tiles;
  };
  program.axes[batch].kept = 1;
  const Index others = Index{count_tiles(along)} * count_tiles(across) * count_tiles(batch);

  program.axes[march].kept = march_length(program, tuning, ranges[march].count(), others);
  count_tiles(march);
}

}  // namespace tenspace::detail::fusion
