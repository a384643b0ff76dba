#pragma once

#include <tenspace/kernel/detail/traversal.hpp>

namespace tenspace::detail {

/// Copies a box of entries that fits the cache, on this thread.
void copy_box(const std::array<Index, max_rank>& extents, int entry_bytes, const Placement& from,
              const Placement& to);

}  // namespace tenspace::detail
