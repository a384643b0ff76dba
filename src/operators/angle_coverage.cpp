#include "operators/angle_coverage.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tenspace::detail {
namespace {

using std::numbers::pi;

/// Angles that differ by less are one, since they may have been stored as floats.
constexpr double same_angle = 1e-5;

/// A view, and the angle from it to the next one around the circle.
struct AngleGap {
  std::size_t view;
  double width;
};

/// In order around the circle, with the widest last.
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

/// Narrows each hole to the step beside it, and counts them. A hole stands out from most gaps,
/// which those of random angles do not, and from its neighbours, which those of a coarser stretch
/// do not.
int close_holes(std::vector<AngleGap>& gaps) {
  std::vector<std::size_t> places;
  std::vector<double> steps;
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    if (gaps[k].width < same_angle && k + 1 < gaps.size()) continue;
    places.push_back(k);
    steps.push_back(gaps[k].width);
  }
  auto ascending = steps;
  std::ranges::sort(ascending);
  const std::size_t count = steps.size();
  const double usual = ascending[(count - 1) * 9 / 10];
  int holes = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const double beside = std::max(steps[(k + 1) % count], steps[(k + count - 1) % count]);
    if (steps[k] > std::max(4 * std::max(usual, beside), pi / 36)) {
      gaps[places[k]].width = beside;
      ++holes;
    }
  }
  return holes;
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
  Coverage coverage{std::vector<double>(2 * angles.size()), 0, close_holes(gaps)};
  double before = gaps.back().width;
  for (const auto& [view, after] : gaps) {
    coverage.views[2 * view] = (before + after) / 2;
    coverage.views[2 * view + 1] = coverage.arc + before / 2;
    coverage.arc += (before + after) / 2;
    before = after;
  }
  return coverage;
}

}  // namespace tenspace::detail
