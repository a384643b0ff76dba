#pragma once

#include <tenspace/array/detail/all_reduce.hpp>

namespace tenspace {

/// Tells a user-defined operator where its local tensors lie in a partitioned space. If no space is
/// partitioned, they form a single slab. It is valid only during the call that receives it.
class Slab {
 public:
  Slab(const detail::Partition* partition, bool& has_reduced)
      : partition_(partition), has_reduced_(&has_reduced) {}

  /// The index of this rank's first row: in the domain if that is partitioned, else in the range.
  Index global_offset() const { return detail::first_row("Slab::global_offset", partition_); }

  /// Replaces each entry by its sum over the ranks. All ranks must call it.
  template <Floating T, class Exec>
  void all_reduce(const Tensor<T, Exec>& values) const {
    if (partition_ != nullptr) detail::all_reduce_sum_over("all_reduce", *partition_, values);
    *has_reduced_ = true;
  }

 private:
  const detail::Partition* partition_;
  bool* has_reduced_;  // shared by copies, as in a function that takes `auto slab`
};

}  // namespace tenspace
