#pragma once

// Cuts a cone-beam transform into batches of views, sweeps and blocks of voxels. Each is small, so
// that the packed copies need little memory.

#include <tenspace/array/tensor.hpp>
#include <tenspace/imaging/cone_geometry.hpp>

namespace tenspace::detail {

inline Slice slice_of(const RowRange& range) {
  return slice(range.start, range.start + range.count);
}

/// The rows of the detector that see some `slices` in some `views`.
RowRange rows_seeing(const ConeScanner& scanner, const RowRange& slices, const RowRange& views);

/// For a slab of the volume, and consecutive whole views. Each function adds to its output.
template <class Real, class Exec>
class ConeSweeps {
 public:
  using Array = Tensor<Real, Exec>;

  ConeSweeps(const ConeScanner& scanner, const RowRange& slices, const RowRange& views);

  void project(const Array& slab, const Array& data) const;
  void back_project(const Array& data, const Array& slab) const;

  /// FDK's back-projection. `fill(views, out)` sets the given `rows` of a batch.
  void interpolate(const RowRange& rows,
                   const std::function<void(const RowRange&, const Array&)>& fill,
                   const Array& slab) const;

  /// The entries that each temporary array may have, unless one view or one slice has more.
  Index budget() const { return budget_; }

 private:
  struct Batch;

  template <class F>
  void each_batch(const F& f) const;

  template <class F>
  void each_block(const Batch& batch, int axis, const Array& slab, const F& f) const;

  const ConeScanner& scanner_;
  RowRange slices_;
  RowRange views_;
  Index budget_;
};

}  // namespace tenspace::detail
