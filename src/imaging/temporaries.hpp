#pragma once

// Ray transforms work in batches, so that all their temporary arrays together stay within a quarter
// of their input and output. Small ones do not, since a GPU needs large launches.

#include <algorithm>

#include <tenspace/core/shape.hpp>

namespace tenspace::detail {

/// The entries that each temporary array may have, beside arrays of `entries` in all.
inline Index temporary_entries(Index entries) {
  return std::clamp<Index>(entries / 15, Index{1} << 21, Index{1} << 28);
}

/// How many slices a batch has, if each takes `per_slice` entries of a temporary array.
inline Index slices_at_once(Index entries, Index per_slice) {
  return std::max<Index>(temporary_entries(entries) / per_slice, 1);
}

}  // namespace tenspace::detail
