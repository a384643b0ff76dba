#pragma once

#include <tenspace/kernel/detail/cpu/blocks.hpp>

namespace tenspace::detail {

/// Copies a box of entries that fits the cache, on this thread.
void copy_box(const std::array<Index, max_rank>& extents, int entry_bytes, const Placement& from,
              const Placement& to);

/// Copies the second operand of `block` to the first.
void copy_block(const RowBlock& block, int entry_bytes);

}  // namespace tenspace::detail
