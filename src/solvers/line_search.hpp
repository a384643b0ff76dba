#pragma once

#include <functional>
#include <optional>

namespace tenspace::detail {

/// A function of the step's length, and its derivative there.
struct LinePoint {
  double length = 0;
  double value = 0;
  double slope = 0;
};

/// A point that meets the strong Wolfe conditions, or failing that one with enough decrease. It is
/// the last that was evaluated. The first trial has length 1. Values that differ by no more than
/// `noise` count as equal, and then the slopes decide.
std::optional<LinePoint> search_line(const std::function<LinePoint(double)>& evaluate,
                                     const LinePoint& origin, double noise);

}  // namespace tenspace::detail
