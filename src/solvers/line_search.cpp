// A strong Wolfe line search: Algorithms 3.5 (bracketing) and 3.6 (zoom) of Nocedal and Wright's
// Numerical Optimization, in one loop.

#include "solvers/line_search.hpp"

#include <algorithm>
#include <cmath>

namespace tenspace::detail {
namespace {

constexpr double wolfe_c1 = 1e-4;  // sufficient decrease (Armijo)
constexpr double wolfe_c2 = 0.9;   // curvature condition
constexpr int max_trials = 50;

/// The minimiser of the cubic interpolant, as a fraction of the way from `a` to `b`, or NaN.
double cubic_minimum(const LinePoint& a, const LinePoint& b, double noise) {
  const double rise = b.value - a.value;
  const double first = a.derivative * (b.alpha - a.alpha);
  const double second = b.derivative * (b.alpha - a.alpha);
  if (std::abs(rise) <= noise) return second > first ? first / (first - second) : NAN;
  const double scale = std::max({std::abs(rise), std::abs(first), std::abs(second)});
  const double p = first / scale;
  const double q = second / scale;
  const double d = p + q - 3 * rise / scale;
  const double root = std::sqrt(d * d - p * q);
  return 1 - (q + root - d) / (q - p + 2 * root);
}

}  // namespace

std::optional<LinePoint> wolfe_line_search(const std::function<LinePoint(double)>& evaluate,
                                           const LinePoint& origin, double noise) {
  LinePoint low = origin;         // the best so far
  std::optional<LinePoint> high;  // brackets a minimiser with `low`
  double alpha = 1;
  for (int trial = 0; trial < max_trials; ++trial) {
    const LinePoint point = evaluate(alpha);
    const double allowed =
        std::min(origin.value + wolfe_c1 * alpha * origin.derivative, low.value) + noise;
    const LinePoint before = low;
    if (!(point.value <= allowed) || !std::isfinite(point.derivative)) {
      high = point;
    } else if (std::abs(point.derivative) <= wolfe_c2 * -origin.derivative) {
      return point;
    } else {
      if (point.derivative * (point.alpha - low.alpha) >= 0) high = low;
      low = point;
    }

    if (high) {
      // The first trial can be wrong by orders of magnitude, so at first it may shrink a lot.
      const double fraction = cubic_minimum(low, *high, noise);
      const double least = low.alpha == 0 ? 1e-3 : 0.1;
      const double width = high->alpha - low.alpha;
      alpha =
          low.alpha + width * (std::isfinite(fraction) ? std::clamp(fraction, least, 0.9) : 0.1);
      if (std::abs(width) <= 1e-6 * low.alpha) break;
    } else {
      const double fraction = cubic_minimum(before, low, noise);
      alpha = before.alpha +
              (low.alpha - before.alpha) * (fraction > 1 ? std::clamp(fraction, 2.0, 10.0) : 10);
    }
  }
  if (low.value < origin.value - noise) return evaluate(low.alpha);
  return {};
}

}  // namespace tenspace::detail
