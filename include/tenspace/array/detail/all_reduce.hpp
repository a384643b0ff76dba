#pragma once

// Arrays that are summed over ranks.

#include <tenspace/array/tensor.hpp>

namespace tenspace::detail {

/// Replaces the entries by their sums over the ranks. Compiled once.
template <Floating T, class Exec>
void add_up_over(const char* call, const Partition& partition, const Tensor<T, Exec>& values);

}  // namespace tenspace::detail
