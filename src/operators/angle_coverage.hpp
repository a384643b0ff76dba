#pragma once

// How the angles of a scan are spread around a circle, in whatever order and turn they are given.

#include <vector>

namespace tenspace::detail {

/// The mean step along the shortest arc that holds all angles, or π if they coincide.
double mean_step(const std::vector<double>& angles);

struct Coverage {
  std::vector<double> views;  ///< for each its share, and its angle from the end of the widest gap
  double arc;                 ///< the sum of the shares
  int holes;                  ///< the gaps in which nothing was measured
};

/// Each view gets half of the gaps on both its sides, and of a hole only half a step.
Coverage coverage_of(const std::vector<double>& angles, double period);

}  // namespace tenspace::detail
