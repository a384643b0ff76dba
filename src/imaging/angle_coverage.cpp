#include "imaging/angle_coverage.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

namespace tenspace::detail {
namespace {

using std::numbers::pi;

/// Angles that differ by less count as equal, since they may have been stored as floats.
constexpr double same_angle = 1e-5;

/// A view, and the angle from it to the next one around the circle.
struct AngleGap {
  std::size_t view;
  double width;
};

/// The gaps in order around the circle, with the widest last.
std::vector<AngleGap> gaps_of(const std::vector<double>& angles, double period) {
  std::vector<std::pair<double, std::size_t>> sorted;
  for (const double angle : angles)
    sorted.emplace_back(angle - period * std::floor(angle / period), sorted.size());
  std::ranges::sort(sorted);
  sorted.emplace_back(sorted.front().first + period, 0);
  std::vector<AngleGap> gaps;
  for (std::size_t k = 0; k < angles.size(); ++k)
    gaps.push_back({sorted[k].second, sorted[k + 1].first - sorted[k].first});
  std::rotate(gaps.begin(), std::ranges::max_element(gaps, {}, &AngleGap::width) + 1, gaps.end());
  return gaps;
}

/// The indices of the missing wedges: the few widest gaps, if they are far wider than all others
/// and have measured ranges between them. A narrower gap is better bridged by its neighbours.
std::vector<std::size_t> holes_among(const std::vector<AngleGap>& gaps, double period) {
  constexpr double narrowest_hole = pi / 12;
  constexpr double shortest_scan = pi / 360;
  const std::size_t count = gaps.size();
  std::vector<std::size_t> widest(count);
  std::iota(widest.begin(), widest.end(), 0);
  std::ranges::sort(widest, std::greater(), [&](std::size_t k) { return gaps[k].width; });
  std::size_t holes = 0;
  double measured = period;
  for (std::size_t k = 0; k < most_holes && k + 1 < count; ++k) {
    const double width = gaps[widest[k]].width;
    const auto is_beside = [&](std::size_t other) {
      return (other + 1) % count == widest[k] || (widest[k] + 1) % count == other;
    };
    measured -= width;
    if (width <= narrowest_hole || measured < shortest_scan ||
        std::ranges::any_of(std::span(widest).first(k), is_beside))
      break;
    if (width > 4 * gaps[widest[k + 1]].width) holes = k + 1;
  }
  widest.resize(holes);
  return widest;
}

/// The width of the gap that a random angle falls into. Repeated frames do not change it.
double usual_step(const std::vector<AngleGap>& gaps) {
  double sum = 0;
  double squares = 0;
  for (const AngleGap& gap : gaps) {
    sum += gap.width;
    squares += gap.width * gap.width;
  }
  return squares / sum;
}

}  // namespace

double mean_step(const std::vector<double>& angles) {
  const auto gaps = gaps_of(angles, 2 * pi);
  const double arc =
      std::accumulate(gaps.begin(), gaps.end() - 1, 0.0,
                      [](double sum, const AngleGap& gap) { return sum + gap.width; });
  return arc < same_angle ? pi : arc / static_cast<double>(angles.size() - 1);
}

Coverage coverage_of(const std::vector<double>& angles, double period) {
  auto gaps = gaps_of(angles, period);
  const std::vector<std::size_t> places = holes_among(gaps, period);
  Coverage coverage{std::vector<double>(angles.size())};
  for (const std::size_t k : places) {
    const double half = std::exchange(gaps[k].width, 0) / 2;
    coverage.holes.push_back({angles[gaps[k].view] + half, half});
  }
  const double step = usual_step(gaps);
  for (const std::size_t k : places) gaps[k].width = step;
  for (Hole& hole : coverage.holes) hole.half_width -= step / 2;

  double before = gaps.back().width;
  for (const auto& [view, after] : gaps) {
    coverage.shares[view] = (std::exchange(before, after) + after) / 2;
    coverage.arc += coverage.shares[view];
  }
  return coverage;
}

}  // namespace tenspace::detail
