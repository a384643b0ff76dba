#pragma once

// The geometry of a tomographic scan. Lengths are in the units of the grid, whose centre is the
// axis of rotation. In the view at angle θ, the detector runs along n = (cos θ, sin θ) of the
// grid's last two axes, and the rays go along d = (-sin θ, cos θ).

#include <numbers>
#include <optional>
#include <vector>

#include <tenspace/core/shape.hpp>

namespace tenspace {

/// A flat detector: a row of equal bins, each of which measures the ray through its centre. In the
/// view at angle θ it runs along (cos θ, sin θ) of the grid's last two axes. Lengths are in the
/// units of the grid.
struct Detector {
  std::optional<Index> bins = {};        ///< by default enough to see all of the grid
  std::optional<double> bin_width = {};  ///< by default the pixel size times the magnification
  double shift = 0;                      ///< the offset of its centre, along the detector
};

/// Parallel-beam geometry, with one view for each angle θ, whose rays go along (-sin θ, cos θ).
struct ParallelBeam {
  std::vector<double> angles;  ///< in radians, in any order
  Detector detector = {};
};

/// Fan-beam geometry: a point source and a flat detector rotate about the centre of the grid. In
/// the view at angle θ, the central ray goes along (-sin θ, cos θ).
struct FanBeam {
  std::vector<double> angles;
  double source_distance = 0;    ///< from the source to the axis; it must clear the grid
  double detector_distance = 0;  ///< from the axis to the detector
  Detector detector = {};
};

/// `count` evenly spaced angles from 0 up to, but not including, `span`.
std::vector<double> even_angles(Index count, double span = std::numbers::pi);

namespace detail {

struct Pixels {
  /// That of the circle through the grid's corners.
  double radius() const;

  Index rows;
  Index columns;
  double row_spacing;
  double column_spacing;
};

/// A validated geometry with all defaults filled in. A parallel beam has its source at infinity.
struct Scanner {
  static Scanner of(const ParallelBeam& beam, const Pixels& pixels);
  static Scanner of(const FanBeam& beam, const Pixels& pixels);

  Index views() const { return std::ssize(angles); }

  /// The mean step between the angles, times the width of a bin.
  double cell_area() const;

  Pixels pixels;
  std::vector<double> angles;
  double inverse_source_distance = 0;
  double magnification = 1;  ///< of what lies on the axis
  Index bins = 0;
  double bin_width = 0;
  double axis_bin = 0;  ///< the bin onto which the axis of rotation projects
};

}  // namespace detail
}  // namespace tenspace
