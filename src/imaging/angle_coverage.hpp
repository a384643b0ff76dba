#pragma once

// The angular coverage of a scan, whose angles may come in any order and from any revolution.

#include <vector>

namespace tenspace::detail {

/// The mean step along the shortest arc that holds all angles, or π if they coincide.
double mean_step(const std::vector<double>& angles);

/// A missing wedge: a range of angles in which nothing was measured.
struct Hole {
  double centre;
  double half_width;
};

/// If there are more wide gaps than this, they are the steps of a sparse-view scan.
inline constexpr int most_holes = 3;

struct Coverage {
  std::vector<double> shares;  ///< the angular interval of each view: its quadrature weight
  double arc = 0;              ///< their sum
  std::vector<Hole> holes = {};
};

/// Each view gets half of the gaps on both its sides, and beside a hole half a step.
Coverage coverage_of(const std::vector<double>& angles, double period);

}  // namespace tenspace::detail
