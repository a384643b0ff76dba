// Algorithms 3.5 and 3.6 of Nocedal and Wright's Numerical Optimization, in one loop.

#include "solvers/line_search.hpp"

#include <algorithm>
#include <cmath>

namespace tenspace::detail {
namespace {

constexpr double sufficient_decrease = 1e-4;
constexpr double sufficient_flattening = 0.9;
constexpr int most_trials = 50;

/// Where the cubic through both points is least, in shares of the way from `a` to `b`, or NaN.
double cubic_minimum(const LinePoint& a, const LinePoint& b, double noise) {
  const double rise = b.value - a.value;
  const double first = a.slope * (b.length - a.length);
  const double second = b.slope * (b.length - a.length);
  if (std::abs(rise) <= noise) return second > first ? first / (first - second) : NAN;
  const double scale = std::max({std::abs(rise), std::abs(first), std::abs(second)});
  const double p = first / scale;
  const double q = second / scale;
  const double d = p + q - 3 * rise / scale;
  const double root = std::sqrt(d * d - p * q);
  return 1 - (q + root - d) / (q - p + 2 * root);
}

}  // namespace

std::optional<LinePoint> search_line(const std::function<LinePoint(double)>& evaluate,
                                     const LinePoint& origin, double noise) {
  LinePoint low = origin;         // the best so far
  std::optional<LinePoint> high;  // with a minimum between it and `low`
  double length = 1;
  for (int trial = 0; trial < most_trials; ++trial) {
    const LinePoint point = evaluate(length);
    const double allowed =
        std::min(origin.value + sufficient_decrease * length * origin.slope, low.value) + noise;
    const LinePoint before = low;
    if (!(point.value <= allowed) || !std::isfinite(point.slope)) {
      high = point;
    } else if (std::abs(point.slope) <= sufficient_flattening * -origin.slope) {
      return point;
    } else {
      if (point.slope * (point.length - low.length) >= 0) high = low;
      low = point;
    }

    if (high) {
      // The first length can be wrong by many orders, so the first cuts may be deep.
      const double share = cubic_minimum(low, *high, noise);
      const double least = low.length == 0 ? 1e-3 : 0.1;
      const double width = high->length - low.length;
      length = low.length + width * (std::isfinite(share) ? std::clamp(share, least, 0.9) : 0.1);
      if (std::abs(width) <= 1e-6 * low.length) break;
    } else {
      const double share = cubic_minimum(before, low, noise);
      length = before.length +
               (low.length - before.length) * (share > 1 ? std::clamp(share, 2.0, 10.0) : 10);
    }
  }
  if (low.value < origin.value - noise) return evaluate(low.length);
  return {};
}

}  // namespace tenspace::detail
