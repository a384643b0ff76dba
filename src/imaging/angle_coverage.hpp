#pragma once

// How the angles of a scan are spread around a circle, in whatever order and turn they are given.

#include <vector>

namespace tenspace::detail {

/// The mean step along the shortest arc that holds all angles, or π if they coincide.
double mean_step(const std::vector<double>& angles);

/// A stretch of angles in which nothing was measured.
struct Hole {
  double centre;
  double half_width;
};

/// More wide gaps than this are the steps of a coarse scan.
inline constexpr int most_holes = 3;

struct Coverage {
  std::vector<double> shares;  ///< of each view
  double arc = 0;              ///< their sum
  std::vector<Hole> holes = {};
};

/// Each view gets half of the gaps on both its sides, and beside a hole half a step.
Coverage coverage_of(const std::vector<double>& angles, double period);

}  // namespace tenspace::detail
