#pragma once

#include <tenspace/core/detail/raw_tensor.hpp>

namespace tenspace::detail {

/// Contiguous arrays of one size: 64-bit unsigned keys, and an Index that travels with each.
struct KeyedIndices {
  RawTensor keys;
  RawTensor indices;
};

/// Sorts stably, without waiting. Keys that differ do so in their lowest `bits` bits, and either
/// those or all bits give the order. The arrays that are passed
/// serve as scratch. Each folder under backends/ supplies this.
template <class Exec>
KeyedIndices sort_by_key(KeyedIndices pairs, int bits);

}  // namespace tenspace::detail
