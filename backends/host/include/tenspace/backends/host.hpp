#pragma once

// Launch tuning for Serial and OpenMP.

#include <span>

#include <tenspace/core/shape.hpp>

namespace tenspace::detail::host {

/// The entries in one unit of parallel work. Chunks depend on nothing but the logical index, so
/// results do not depend on the number of threads.
inline constexpr Index chunk_entries = 16384;

/// Rows with fewer entries cost more to start than to pack into one long row.
inline constexpr Index short_row = 16;

/// Where an operand is transposed, a tile needs long runs of memory in both directions.
inline constexpr Index crossing_tile_entries = 65536;
inline constexpr Index crossing_tile_columns = 512;

/// The independent partial results of a reduction, enough to fill two 512-bit vectors of doubles.
inline constexpr int reduce_lanes = 16;

/// A reduction reads a long row at this many places in turn, or this many rows if it goes across
/// them. A core prefetches each stream on its own, and one or two do not keep the memory busy.
inline constexpr int reduce_streams = 4;
inline constexpr Index shortest_stream = 64 * Index{reduce_lanes};

/// Where lines cross memory, this many neighbouring ones are walked together.
inline constexpr Index lines_side_by_side = 2048;

/// Reductions and scans along axes cut their lines into pieces to get about this many chunks,
/// unless they have `enough_line_chunks` already.
inline constexpr Index wanted_line_chunks = 256;
inline constexpr Index enough_line_chunks = 32;

/// The bytes to skip before a new block of this size. Large arrays would else start at one place in
/// their pages, and a kernel that streams many would have them all contend for the same cache sets.
std::size_t next_stagger(std::size_t bytes);

/// For a large block that has not been touched. It is only advice.
void prefer_huge_pages(std::span<std::byte> block);

/// Returns to the system what `free` has kept.
void trim_heap();

/// Throws MemoryError unless `bytes` can be had, before a library that would abort or hang.
void require_room(const char* library, std::size_t bytes);

/// Lives during a call to BLAS or LAPACK. On any thread but the one that started Kokkos, it keeps
/// them from starting more threads, which would spin against those of the other callers.
class BlasScope {
 public:
  BlasScope();
  BlasScope(const BlasScope&) = delete;
  BlasScope& operator=(const BlasScope&) = delete;
  ~BlasScope();

 private:
  int threads_before_ = 0;  // 0 if they are unchanged
};

using ChunkFunction = void (*)(const void* context, Index chunk);

/// Runs chunks 0 to `count - 1` and waits. Compiled once, so that a formula costs the compiler
/// only its inner loop.
template <class Exec>
void run_chunks(const char* label, Index count, ChunkFunction function, const void* context);

/// The same for `work(chunk)`.
template <class Exec, class Work>
void run_chunks(const char* label, Index count, const Work& work) {
  const ChunkFunction call = [](const void* context, Index chunk) {
    (*static_cast<const Work*>(context))(chunk);
  };
  run_chunks<Exec>(label, count, call, &work);
}

}  // namespace tenspace::detail::host
