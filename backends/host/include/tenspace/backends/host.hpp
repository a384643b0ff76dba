#pragma once

// Launch tuning for Serial and OpenMP.

#include <tenspace/core/shape.hpp>

namespace tenspace::detail::host {

/// The entries in one unit of parallel work. Chunks depend on nothing but the logical index, so
/// results do not depend on the number of threads.
inline constexpr Index chunk_entries = 16384;

/// The independent partial results of a reduction, enough to fill two 512-bit vectors of doubles.
inline constexpr int reduce_lanes = 16;

/// Where lines cross memory, this many neighbouring ones are walked together.
inline constexpr Index lines_side_by_side = 512;

/// Reductions and scans along axes cut their lines into pieces to get about this many chunks,
/// unless they have `enough_line_chunks` already.
inline constexpr Index wanted_line_chunks = 256;
inline constexpr Index enough_line_chunks = 32;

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
