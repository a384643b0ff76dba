#pragma once

// Launch tuning for NVIDIA GPUs, measured on an H100 and an H200.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <tenspace/core/detail/kokkos.hpp>
#include <tenspace/core/shape.hpp>

namespace tenspace::detail::gpu {

/// A packet is one vectorised load or store, the widest that a thread can issue.
inline constexpr int packet_bytes = 16;

inline constexpr int warp_size = 32;

/// The kernel parameter space that Kokkos's policy leaves for a closure.
inline constexpr std::size_t closure_bytes = 4096 - 192;

/// Kokkos gives a team 48 KiB of shared memory on every GPU from Volta on. It keeps a few words of
/// that for itself, and one more for each thread.
inline constexpr int team_scratch_bytes = 48 * 1024 - 128;
inline constexpr int kokkos_thread_scratch_bytes = 8;

/// The entries per thread where packets cannot be used. With fewer, too few loads are in
/// flight, and the thread's index arithmetic takes longer than they do.
inline constexpr int strided_lanes = 4;

/// Those entries' loads all come before their arithmetic, if they take at most this many bytes.
inline constexpr int most_preloaded_bytes = 128;

/// With this many operands, as in a stencil of slices, it pays to compute one offset for all.
inline constexpr int many_operands = 5;

/// With more than this, a thread takes one entry, since several would spill its registers.
inline constexpr int most_operands_in_lanes = 24;

/// The rows of one column that a thread of a stencil takes.
inline constexpr int column_rows = 8;

/// The most threads in a block of a RangePolicy. Small blocks finish without waiting for each
/// other, and without a bound Kokkos tries every size at each launch.
inline constexpr int range_block_size = 128;

inline constexpr int team_size = 256;
inline constexpr int most_thread_scratch_bytes =
    team_scratch_bytes / (team_size + 2) - kokkos_thread_scratch_bytes;
inline constexpr int reduce_packets_per_thread = 8;

/// Bounds the partial results, which a single team sums. With more teams, each one's own reduction
/// slows a formula that is bound by instructions. With fewer, the last wave leaves the GPU half
/// idle.
inline constexpr Index reduce_max_teams = 8192;

/// How many of those a thread loads at once. Kokkos's loop would wait for each load.
inline constexpr int partials_in_flight = 8;

/// Where operands are contiguous along different axes, each load of a warp covers a patch this
/// wide, a warp covers a square of patches, and adjacent warps cover a square tile. A team takes a
/// few adjacent tiles, which share the cache sectors that unaligned rows split.
inline constexpr int patch_columns = 16;
inline constexpr int warp_square_side = 16;
inline constexpr int tile_side = 32;
inline constexpr int tile_team_size = 512;

/// Reductions and scans along axes cut their lines into pieces to get about this many teams, unless
/// they have `enough_line_teams` already.
inline constexpr Index wanted_line_teams = 4096;
inline constexpr Index enough_line_teams = 1024;

/// A scan that is cut into pieces reads its input twice, so it settles for fewer teams.
inline constexpr Index enough_scan_teams = 256;

/// Where lines are strided in memory, a team takes this many adjacent ones, for coalesced access.
inline constexpr Index lines_side_by_side = 64;

/// Lines of at most this many entries are not shared out among teams. A thread takes a few of them,
/// and loads a batch of entries from each at once.
inline constexpr Index short_line = 16;
inline constexpr int short_lines_per_thread = 2;
inline constexpr int short_line_batch = 4;

/// Work that goes over a row several times holds it in registers: at most this many packets in each
/// thread, in teams of at most this size.
inline constexpr int row_packets = 8;
inline constexpr int row_team_size = 1024;

/// A team that holds a longer row has few others beside it, so its loads and its arithmetic take
/// turns. Work that can do with one streaming pass is then faster so.
inline constexpr Index longest_row_worth_holding = 4096;

/// The vector lanes that share a row are at least this many, so that their loads use whole sectors.
inline constexpr int least_row_lanes = 2;

/// Contiguous lines up to this length are reduced by vector lanes, which need no barrier.
inline constexpr Index longest_line_for_lanes = 4096;

/// A histogram's team counts in this much shared memory, and each thread takes this many entries.
inline constexpr int histogram_bytes = 16 * 1024;
inline constexpr int histogram_entries_per_thread = 64;

/// The bytes of loads that a thread keeps in flight while it reduces a line.
inline constexpr int line_bytes_in_flight = 64;

/// Where lines are many, a thread takes this many such batches, which pay for its index arithmetic
/// and its part in the team's tree.
inline constexpr int ample_line_batches = 32;

/// The occupancy to compile for, in teams per SM. Without launch bounds, nvcc saves registers by
/// waiting for some loads before it issues the rest.
inline constexpr int resident_line_teams = 3;
inline constexpr int resident_scan_teams = 4;

/// The shared memory in which each thread of a scan holds its run of entries.
inline constexpr int scan_bytes_per_thread = 160;

/// How many totals one thread scans in each round of a team's scan.
inline constexpr int scan_radix = 8;

/// One entry of an aligned packet, by a vectorised load. The packet is loaded as a single integer,
/// because nvcc splits the load of a struct into its members and never joins them again. Equal
/// loads do merge, so all the lanes of a packet cost one instruction.
template <int Width, class T>
TENSPACE_INLINE T load_lane(const T* packet, int lane) {
#ifdef __CUDA_ARCH__
  constexpr std::size_t bytes = Width * sizeof(T);
  if constexpr (bytes == 16 || bytes == 8 || bytes == 4) {
    using Narrow = std::conditional_t<bytes == 8, std::uint64_t, std::uint32_t>;
    std::conditional_t<bytes == 16, unsigned __int128, Narrow> bits;
    std::memcpy(&bits, __builtin_assume_aligned(packet, bytes), bytes);
    const auto low = static_cast<std::uint64_t>(bits >> 8 * sizeof(T) * lane);
    T value;
    std::memcpy(&value, &low, sizeof(T));
    return value;
  }
#endif
  return packet[lane];
}

#ifdef __CUDA_ARCH__
/// Inlined, `pow` would take the registers of small powers.
template <class R>
__device__ __noinline__ __attribute__((const)) R pow_out_of_line(R x, R y) {
  return std::pow(x, y);
}
#endif

}  // namespace tenspace::detail::gpu

/// Keeps a loop that rarely runs from multiplying its formula in the device code.
#ifdef __CUDA_ARCH__
#define TENSPACE_DO_NOT_UNROLL _Pragma("unroll 1")
#else
#define TENSPACE_DO_NOT_UNROLL
#endif
