#pragma once

// Joseph's method in three dimensions. A ray steps along the axis k that it follows most closely,
// and interpolates bilinearly along the other two, a and b. A *sweep* takes the rays of one k. So
// the weight of a voxel is
//
//   length × max(0, 1 - |δa|) × max(0, 1 - |δb|)
//
// where δ leads from the ray to the voxel within its slice. A voxel can collect these weights from
// the pixels near its image, and the transpose needs no atomics.
//
// Voxels are packed as (k, a, b), where b is z unless k is, and views as (bin, row). So lanes that
// lie along z on one side lie along the rows on the other, and both coalesce.

#include <tenspace/math/complex.hpp>

#include "imaging/footprints.hpp"

namespace tenspace::detail {

/// A ConeView in a sweep's order of axes, for indices that count from the centre of a block.
template <class Real>
struct SweptView {
  using Affine = Vector<Real, 4>;

  Affine bin;
  Affine row;
  Affine depth;
  int first_bin;
  int end_bin;
  int slot;  ///< in the packed views

  TENSPACE_INLINE static Real value(const Affine& f, Real k, Real a, Real b) {
    return f[0] * k + f[3] + f[1] * a + f[2] * b;
  }

  /// The plane of the points that `f`, `bin` or `row`, sends to `place`.
  TENSPACE_INLINE Affine plane(const Affine& f, Real place) const {
    return tabulate<4>([&](int m) TENSPACE_FLAT { return f[m] - place * depth[m]; });
  }
};

/// Some views, and the block of voxels that they sweep.
template <class Real>
struct Sweep {
  static constexpr int most_views = 32;

  Vector<SweptView<Real>, most_views> views;
  int view_count;
  int bins;
  int rows;
  Vector<int, 3> extents;
  Vector<int, 3> axes;  ///< of the grid
  Vector<double, 3> spacing;

  TENSPACE_INLINE Real middle(int axis) const { return static_cast<Real>(extents[axis] - 1) / 2; }

  // For a back-projection, the packed views have margins on all sides.
  TENSPACE_INLINE int column_pitch() const { return rows + 2 * line_margin; }
  TENSPACE_INLINE int column_count() const { return bins + 2 * line_margin; }
  TENSPACE_INLINE Index start_of(const SweptView<Real>& view) const {
    return Index{view.slot} * column_count() * column_pitch();
  }
};

/// The ray of a pixel. It is in double, so that all kernels agree on which sweep takes it.
class ConeRay {
 public:
  TENSPACE_INLINE ConeRay(const SweptView<double>& view, int bin, int row)
      : p_(view.plane(view.bin, bin)),
        q_(view.plane(view.row, row)),
        direction_{{p_[1] * q_[2] - p_[2] * q_[1], p_[2] * q_[0] - p_[0] * q_[2],
                    p_[0] * q_[1] - p_[1] * q_[0]}},
        inverse_(1 / direction_[0]) {}

  /// A bias breaks the ties of symmetric scans, which rounding would break either way.
  TENSPACE_INLINE bool belongs_to(const Sweep<double>& sweep) const {
    const auto size = [&](int m) TENSPACE_FLAT {
      return std::fabs(direction_[m]) * (1 + 1e-7 * sweep.axes[m]);
    };
    return size(0) > size(1) && size(0) > size(2);
  }

  TENSPACE_INLINE double determinant() const { return direction_[0]; }
  TENSPACE_INLINE double slope(int axis) const { return direction_[axis] * inverse_; }

  /// Its coordinate a or b where k is 0.
  TENSPACE_INLINE double intercept(int axis) const {
    return inverse_ * (axis == 1 ? q_[3] * p_[2] - p_[3] * q_[2] : p_[3] * q_[1] - q_[3] * p_[1]);
  }

  /// Its length from one step to the next.
  TENSPACE_INLINE double length(const Sweep<double>& sweep) const {
    const double a = slope(1) * sweep.spacing[1] / sweep.spacing[0];
    const double b = slope(2) * sweep.spacing[2] / sweep.spacing[0];
    return std::fabs(sweep.spacing[0]) * std::sqrt(1 + a * a + b * b);
  }

 private:
  Vector<double, 4> p_;
  Vector<double, 4> q_;
  Vector<double, 3> direction_;
  double inverse_;
};

}  // namespace tenspace::detail
