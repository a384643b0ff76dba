#pragma once

#include <tenspace/operators/resizing.hpp>

namespace tenspace::detail {

/// Surrounds an array with margins. Those of a slab come from the ranks that hold their rows,
/// however far away. Compiled once.
template <class T, class Exec>
class Margins {
 public:
  Margins(const char* call, PartitionHandle partition, std::vector<PadWidth> widths, Pad pad);

  /// A new, contiguous array.
  Tensor<T, Exec> extend(const Input<T, Exec>& x) const;

  /// The transpose of that. Spoils `extended`.
  void fold(const Tensor<T, Exec>& extended, const Tensor<T, Exec>& out) const;

 private:
  /// A row of this rank's extended slab that has a twin on rank `peer`.
  struct Twin {
    Index row;
    int peer;
    bool is_margin;
  };

  int split_axis() const;

  const char* call_;
  PartitionHandle partition_;
  std::vector<PadWidth> widths_;
  Pad pad_;
  std::vector<Twin> twins_;
};

}  // namespace tenspace::detail
