#pragma once

// The launcher for hand-indexed kernels, which are not expression templates: each task finds its
// own entries, through the `data()` of contiguous tensors.

#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/gpu/launch.hpp>
#include <tenspace/kernel/detail/source.hpp>

#include "core/chunks.hpp"

namespace tenspace::detail {

/// Runs `kernel(task)` once for each task below `count`. A task touches about `entries` entries.
template <class Exec, class Kernel>
void launch_tasks(const char* label, Index count, [[maybe_unused]] Index entries,
                  const Kernel& kernel) {
  if constexpr (is_host<Exec>) {
    const Index per_chunk = divide_up(host::chunk_entries, std::max<Index>(entries, 1));
    host::run_chunks<Exec>(label, divide_up(count, per_chunk), [&](Index chunk) {
      const Kernel local = kernel;  // a local copy, which no store can alias
      const Index end = std::min(count, (chunk + 1) * per_chunk);
      for (Index task = chunk * per_chunk; task < end; ++task) local(task);
    });
  } else {
    run_threads(label, current_exec<Exec>(), count, kernel);
  }
}

/// Takes the innermost index off a row-major position.
template <class Int>
TENSPACE_INLINE Int take_index(Int& position, std::type_identity_t<Int> extent) {
  const Int index = position % extent;
  position /= extent;
  return index;
}

}  // namespace tenspace::detail
