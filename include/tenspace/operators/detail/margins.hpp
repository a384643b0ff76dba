#pragma once

#include <tenspace/operators/resizing.hpp>

namespace tenspace::detail {

/// Pads an array with ghost cells. A slab gets its ghost rows by halo exchange with the ranks that
/// own them, which need not be its neighbours. Compiled once.
template <class T, class Exec>
class Margins {
 public:
  Margins(const char* call, PartitionHandle partition, std::vector<PadWidth> widths, Pad pad);

  /// A new, contiguous array: `x` with its ghost cells filled.
  Tensor<T, Exec> extend(const Input<T, Exec>& x) const;

  /// The transpose of `extend`: adds each ghost cell to the entry that it copies. Overwrites
  /// `extended`.
  void fold(const Tensor<T, Exec>& extended, const Tensor<T, Exec>& out) const;

 private:
  /// A row of this rank's extended slab in the halo exchange with rank `peer`: a ghost row that
  /// `extend` receives, or an owned row that it sends.
  struct HaloRow {
    Index row;
    int peer;
    bool is_ghost;
  };

  int split_axis() const;

  const char* call_;
  PartitionHandle partition_;
  std::vector<PadWidth> widths_;
  Pad pad_;
  std::vector<HaloRow> halo_rows_;
};

}  // namespace tenspace::detail
