#pragma once

// Where the rays of a scan lie. Lengths are in the units of the grid, whose middle is the axis of
// rotation. In the view at angle θ, the detector runs along n = (cos θ, sin θ) of the grid's last
// two axes, and the rays go along d = (-sin θ, cos θ).

#include <numbers>
#include <optional>
#include <vector>

#include <tenspace/core/shape.hpp>

namespace tenspace {

/// A straight row of equal bins, each of which measures the ray through its middle.
struct Detector {
  std::optional<Index> bins = {};        ///< by default enough to see all of the grid
  std::optional<double> bin_width = {};  ///< by default the shadow of a pixel on the axis
  double shift = 0;                      ///< of its middle, along n
};

/// Parallel rays, in one view for each angle.
struct ParallelBeam {
  std::vector<double> angles;  ///< in radians, in any order
  Detector detector = {};
};

/// Rays from a point source that turns with a flat detector.
struct FanBeam {
  std::vector<double> angles;
  double source_distance = 0;    ///< from the axis, against d; the source must clear the grid
  double detector_distance = 0;  ///< from the axis, along d
  Detector detector = {};
};

/// `count` angles from 0 up to, but without, `span`.
std::vector<double> even_angles(Index count, double span = std::numbers::pi);

namespace detail {

struct Pixels {
  Index rows;
  Index columns;
  double row_spacing;
  double column_spacing;
};

/// A checked geometry with nothing left open. Parallel beams come from infinitely far.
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
  double axis_bin = 0;  ///< where the axis is seen
};

}  // namespace detail
}  // namespace tenspace
