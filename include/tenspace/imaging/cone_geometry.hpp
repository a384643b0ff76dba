#pragma once

// The geometry of a cone-beam scan. Lengths are in the units of the grid, and count from its
// centre. The axis of rotation z is the grid's first axis. In the other two, n and d are as for a
// FanBeam.

#include <array>

#include <tenspace/core/detail/distribution.hpp>
#include <tenspace/imaging/ray_geometry.hpp>

namespace tenspace {

/// A flat detector of rows of bins, each of which measures the ray through its centre. Its bins
/// ascend along n and its rows along z, before it is turned about its centre: by `roll`, then by
/// `tilt` and then by `slant`, in radians.
struct FlatPanel {
  std::optional<Index> rows = {};         ///< by default enough to see all of the grid
  std::optional<Index> bins = {};         ///< likewise
  std::optional<double> row_height = {};  ///< by default the voxel's, times the magnification
  std::optional<double> bin_width = {};   ///< likewise
  double shift = 0;                       ///< of its centre, along n
  double lift = 0;                        ///< of its centre, along z
  double roll = 0;                        ///< in its own plane: n towards z
  double tilt = 0;                        ///< about n: z towards d
  double slant = 0;                       ///< about z: n towards d
};

/// A point source and a flat panel on a circle or a helix about the first axis.
struct ConeBeam {
  std::vector<double> angles;    ///< in radians, in any order
  double source_distance = 0;    ///< from the source to the axis; it must clear the grid
  double detector_distance = 0;  ///< from the axis to the detector
  FlatPanel detector = {};

  /// How far both rise along z in a turn. They pass the centre midway between the extreme angles.
  double pitch = 0;
};

/// Where the source and the detector are in one view. Vectors list the grid's axes in order.
struct Pose {
  std::array<double, 3> source;
  std::array<double, 3> detector;  ///< its centre
  std::array<double, 3> row_step;  ///< from a row to the next
  std::array<double, 3> bin_step;  ///< from a bin to the next
};

/// A cone beam on any trajectory.
struct PosedConeBeam {
  std::vector<Pose> poses;
  Index rows = 0;
  Index bins = 0;
};

namespace detail {

struct Voxels {
  Shape shape;
  std::array<double, 3> spacing;
};

/// The projection matrix of a view. Each member is an affine function of a voxel's indices, counted
/// from the grid's centre. The voxel is seen at `bin / depth` and `row / depth`.
struct ConeView {
  using Affine = std::array<double, 4>;

  Affine bin;
  Affine row;
  Affine depth;  ///< from the source, along the detector's normal; 1 at the grid's centre

  /// For each axis, bins that include all rays which follow it more closely than the others.
  std::array<RowRange, 3> swept;
};

/// A validated geometry with all defaults filled in.
struct ConeScanner {
  static ConeScanner of(const ConeBeam& beam, const Voxels& voxels);
  static ConeScanner of(const PosedConeBeam& beam, const Voxels& voxels);

  Shape data_shape() const { return {std::ssize(views), beam.rows, beam.bins}; }

  Voxels voxels;
  PosedConeBeam beam;
  std::vector<ConeView> views = {};
  double cell_volume = 0;  ///< the mean step between the angles, times the area of a pixel
  bool is_upright = true;  ///< whether each column of the detector is parallel to z
};

}  // namespace detail
}  // namespace tenspace
