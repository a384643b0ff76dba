#pragma once

#include <functional>
#include <optional>

namespace tenspace::detail {

/// A step length α, with φ(α) = f(x + α p) and its derivative φ′(α).
struct LinePoint {
  double alpha = 0;
  double value = 0;
  double derivative = 0;
};

/// A point that meets the strong Wolfe conditions, or failing that one with sufficient decrease. It
/// is the last that was evaluated. The first trial has α = 1. Values that differ by no more than
/// `noise` count as equal, and then the derivatives decide.
std::optional<LinePoint> wolfe_line_search(const std::function<LinePoint(double)>& evaluate,
                                           const LinePoint& origin, double noise);

}  // namespace tenspace::detail
