#pragma once

#include <tenspace/array/exchange.hpp>

namespace tenspace {

/// Where the tensors that a user's operator gets lie in a partitioned space. Without one, they are
/// the one slab that there is.
class Slab {
 public:
  explicit Slab(const detail::Partition* partition) : partition_(partition) {}

  /// The index of this rank's first row: in the domain if that is partitioned, else in the range.
  Index offset() const {
    if (partition_ == nullptr) return 0;
    partition_->require_slabs("Slab::offset");
    return partition_->offset();
  }

  /// Replaces each entry by its sum over the ranks. All ranks must call it.
  template <Floating T, class Exec>
  void all_reduce(const Tensor<T, Exec>& values) const {
    if (partition_ != nullptr) detail::add_up_over("all_reduce", *partition_->ranks, values);
    has_reduced_ = true;
  }

 private:
  friend bool has_reduced(const Slab& slab) { return slab.has_reduced_; }

  const detail::Partition* partition_;
  mutable bool has_reduced_ = false;
};

}  // namespace tenspace
