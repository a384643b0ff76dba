#pragma once

// Launch tuning for Serial and OpenMP.

#include <algorithm>
#include <bit>

#include <tenspace/core/shape.hpp>

namespace tenspace::detail::host {

/// The entries in one unit of parallel work. Chunks depend on nothing but the logical index, so
/// results do not depend on the number of threads.
inline constexpr Index chunk_entries = 16384;

/// An operand is packed this many entries at a time, which stay in the L1 or L2 cache.
inline constexpr Index packed_entries = 4096;

/// A value that is broadcast along a long row is packed for one strip of this many entries, and all
/// strips of the row read that. A reduction joins its lanes after each, so its strips are longer.
inline constexpr Index map_strip = 256;
inline constexpr Index reduction_strip = 1024;

/// Rows with fewer entries cost more to start than to pack into one long row.
inline constexpr Index short_row = 16;

/// Where an operand is transposed, a tile needs long runs of memory in both directions.
inline constexpr Index transpose_tile_entries = 65536;
inline constexpr Index transpose_tile_columns = 512;

/// The independent accumulators of a reduction: enough to fill four 512-bit vectors, or two of
/// bytes.
template <class Total>
inline constexpr int accumulators = std::clamp<int>(std::bit_floor(256 / sizeof(Total)), 32, 128);

/// A core's own prefetcher serves one stream slowly, the more so the more arithmetic it feeds.
template <Index Bytes>
void prefetch_ahead(const void* entries) {
  constexpr Index distance = 4096;
  constexpr Index cache_line = 64;
  for (Index k = 0; k < Bytes; k += cache_line) {
    const Index address = reinterpret_cast<Index>(entries) + distance + k;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie beyond the array
    __builtin_prefetch(reinterpret_cast<const void*>(address));
  }
}

/// A reduction across rows reads this many at once. A core prefetches each on its own, and one or
/// two do not saturate the memory bandwidth.
inline constexpr int reduce_streams = 4;

/// Where lines are strided in memory, this many adjacent ones are processed together.
inline constexpr Index lines_side_by_side = 2048;

/// Reductions and scans along axes cut their lines into pieces to get about this many chunks,
/// unless they have `enough_line_chunks` already.
inline constexpr Index wanted_line_chunks = 256;
inline constexpr Index enough_line_chunks = 32;

}  // namespace tenspace::detail::host
