#pragma once

// The one parallel_for of the host backends.

#include <tenspace/core/shape.hpp>

namespace tenspace::detail::host {

using ChunkFunction = void (*)(const void* context, Index chunk);

/// Runs chunks 0 to `count - 1` and waits. Compiled once, so that a formula costs the compiler
/// only its inner loop.
template <class Exec>
void run_chunks(const char* label, Index count, ChunkFunction function, const void* context);

/// Runs `work(chunk)` for chunks 0 to `count - 1`, and waits.
template <class Exec, class Work>
void run_chunks(const char* label, Index count, const Work& work) {
  const ChunkFunction call = [](const void* context, Index chunk) {
    (*static_cast<const Work*>(context))(chunk);
  };
  run_chunks<Exec>(label, count, call, &work);
}

}  // namespace tenspace::detail::host
