#pragma once

// All-reduce of whole arrays.

#include <tenspace/array/tensor.hpp>

namespace tenspace::detail {

/// In-place all-reduce: replaces the entries by their sums over the ranks. Explicitly instantiated.
template <Floating T, class Exec>
void all_reduce_sum_over(const char* call, const Partition& partition,
                         const Tensor<T, Exec>& values);

}  // namespace tenspace::detail
