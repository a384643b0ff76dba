// The ray at the angle θ and the distance s from the axis is measured again at θ + π - 2γ and -s,
// where γ is its angle in the fan. The centre is where the two agree best. Half a turn has no such
// pair of views, so its ends are extrapolated by a step, after a blur that makes that sound.

#include <numbers>

#include <tenspace/array/arrange.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>
#include <tenspace/imaging/preparation.hpp>

#include "core/message.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace centring {
namespace {

using std::numbers::pi;

constexpr const char* call = "find_centre";

/// The view at some angle is `(1 - weight) near + weight far`.
struct Blend {
  int near = -1;  ///< if there is none
  int far = 0;
  double weight = 0;
};

class Circle {
 public:
  Circle(const std::vector<double>& angles, const std::vector<int>& sound) {
    for (const int view : sound) views_.emplace_back(std::remainder(angles[view], 2 * pi), view);
    std::ranges::sort(views_);
    const auto is_repeat = [](const View& a, const View& b) {
      return std::abs(std::remainder(a.first - b.first, 2 * pi)) < 1e-4;
    };
    views_.erase(std::unique(views_.begin(), views_.end(), is_repeat), views_.end());
    if (views_.size() > 1 && is_repeat(views_.front(), views_.back())) views_.pop_back();
    if (views_.size() < 4) refuse(call, "needs views that are not blank from at least 4 angles");
    std::vector<double> gaps(views_.size());
    for (Index k = 0; k < std::ssize(views_); ++k) gaps[k] = std::abs(turn_to(k + 1, at(k).first));
    std::ranges::sort(gaps);
    step_ = gaps[(gaps.size() - 1) * 3 / 4];
  }

  /// The usual gap between two views.
  double step() const { return step_; }

  double distance_to(double angle) const { return std::abs(turn_to(nearest(angle), angle)); }

  /// Interpolates within the scan, and extrapolates up to `reach` beyond its ends.
  Blend blend_at(double angle, double reach) const {
    const Index near = nearest(angle);
    const double offset = -turn_to(near, angle);
    const int side = offset > 0 ? 1 : -1;
    const bool is_inside = std::abs(turn_to(near + side, at(near).first)) <= 4 * step_;
    if (!is_inside && std::abs(offset) > reach) return {};
    const Index far = is_inside ? near + side : near - side;
    return {at(near).second, at(far).second, offset / turn_to(far, at(near).first)};
  }

 private:
  using View = std::pair<double, int>;

  const View& at(Index k) const { return views_[(k + std::ssize(views_)) % std::ssize(views_)]; }
  double turn_to(Index k, double from) const { return std::remainder(at(k).first - from, 2 * pi); }

  Index nearest(double angle) const {
    const Index after =
        std::ranges::lower_bound(views_, std::remainder(angle, 2 * pi), {}, &View::first) -
        views_.begin();
    const Index own =
        std::abs(turn_to(after, angle)) < std::abs(turn_to(after - 1, angle)) ? after : after - 1;
    return (own + std::ssize(views_)) % std::ssize(views_);
  }

  std::vector<View> views_;
  double step_;
};

/// The views without those that show no sample or had no beam, one of which would mislead.
template <class Real, class Exec>
std::vector<int> sound_views(const Tensor<const Real, Exec>& lines) {
  const auto flat = lines.reshape({lines.shape()[0], lines.size() / lines.shape()[0]});
  const auto means = mean(flat, 1).to_vector();
  const auto lowest = min(flat, 1).to_vector();
  const auto highest = max(flat, 1).to_vector();
  const auto median_of = [](std::vector<Real> numbers) {
    std::ranges::sort(numbers);
    return numbers[numbers.size() / 2];
  };
  const Real usual_mean = median_of(means);
  const Real usual_lowest = median_of(lowest);
  const Real usual_highest = median_of(highest);
  std::vector<int> sound;
  for (int view = 0; view < std::ssize(means); ++view) {
    const bool is_empty =
        usual_mean > 0 && means[view] < usual_mean / 10 && highest[view] < usual_mean;
    const bool is_flat = highest[view] - lowest[view] < (usual_highest - usual_lowest) / 20;
    if (!is_empty && !is_flat && means[view] <= usual_highest) sound.push_back(view);
  }
  return sound;
}

/// Some views, and for each of their rays where the opposite one is.
struct Pairing {
  Pairing(const std::vector<double>& angles, const std::vector<int>& sound, Index bins,
          const CentreOptions& options) {
    const Circle circle(angles, sound);
    const auto opposite = [&](double angle, Index twice_offset) {
      const double distance = options.source_to_detector.value_or(HUGE_VAL);
      return angle + pi - 2 * std::atan(static_cast<double>(twice_offset) / 2 / distance);
    };
    double least_gap = pi;
    for (const int view : sound)
      least_gap = std::min(least_gap, circle.distance_to(angles[view] + pi));
    if (least_gap > 4.1 * circle.step())
      refuse(call, "the views that are not blank must span half a turn");
    step = std::max(circle.step(), least_gap);
    const double reach = 1.05 * least_gap + 1e-4;

    std::vector<int> paired;
    for (const int view : sound) {
      if (circle.blend_at(opposite(angles[view], 0), reach).near >= 0) paired.push_back(view);
    }
    is_whole_turn = 4 * paired.size() >= 3 * sound.size();
    constexpr std::size_t most_views = 24;
    const std::size_t count = std::min(paired.size(), most_views);
    for (std::size_t k = 0; k < count; ++k) {
      const int view = paired[k * paired.size() / count];
      table.push_back(view);
      for (Index twice_offset = -bins; twice_offset < bins; ++twice_offset) {
        const Blend blend = circle.blend_at(opposite(angles[view], twice_offset), reach);
        table.insert(table.end(), {static_cast<double>(blend.near), static_cast<double>(blend.far),
                                   blend.weight});
      }
    }
  }

  std::vector<double>
      table;  ///< for each view: its index, and a Blend for each `bin - opposite bin`
  double step;
  bool is_whole_turn;
};

template <class Real>
struct BlurBins {
  const Real* in;
  const double* taps;
  Index reach;
  Index bins;
  Real* out;

  TENSPACE_INLINE void operator()(Index entry) const {
    const Index bin = entry % bins;
    double total = 0;
    for (Index k = -reach; k <= reach; ++k)
      total += taps[k + reach] * in[entry - bin + math::clip<Index>(bin + k, 0, bins - 1)];
    out[entry] = static_cast<Real>(total);
  }
};

/// A task compares one line with its opposite rays, about one of the centres, which are half a bin
/// apart. It gives the sums of squares of their difference, and of the two, and how many they are.
/// Each is taken from its mean, since a beam may flicker.
template <class Real>
struct CompareOpposites {
  const Real* views;
  const double* table;
  Index rows;
  Index bins;
  Index margin;  ///< at each end, where the blur has met it
  double scale;
  double* sums;

  TENSPACE_INLINE void operator()(Index task) const {
    double* const out = sums + 3 * task;
    const Index twice_centre = take_index(task, 2 * bins);
    const Index row = take_index(task, rows);
    const double* const own = table + task * (1 + 6 * bins);
    const auto value = [&](double view, Index bin) {
      return scale * views[(static_cast<Index>(view) * rows + row) * bins + bin];
    };
    Vector<double, 6> total{};
    for (Index bin = math::maximum(margin, twice_centre + margin + 1 - bins);
         bin < bins - margin && bin <= twice_centre - margin; ++bin) {
      const Index mirrored = twice_centre - bin;
      const double* const blend = own + 1 + 3 * (bins + bin - mirrored);
      if (blend[0] < 0) continue;
      const double a = value(own[0], bin);
      const double b =
          (1 - blend[2]) * value(blend[0], mirrored) + blend[2] * value(blend[1], mirrored);
      total[0] += 1, total[1] += a, total[2] += b, total[3] += a * a + b * b,
          total[4] += (a - b) * (a - b);
    }
    const double share = total[0] > 0 ? 1 / total[0] : 0;
    out[0] = total[4] - share * math::square(total[1] - total[2]);
    out[1] = total[3] - share * (total[1] * total[1] + total[2] * total[2]);
    out[2] = total[0];
  }
};

/// The least mismatch, between the centres. `sums` are those of CompareOpposites for each.
Centre best_centre(const std::vector<double>& sums, Index bins, Index least_overlap) {
  const auto count_at = [&](Index k) { return sums[3 * k + 2]; };
  const Index first = least_overlap - 1;
  const Index last = 2 * bins - 1 - least_overlap;
  double variance = 0;
  for (Index k = first; k <= last; ++k)
    variance = std::max(variance, sums[3 * k + 1] / std::max(count_at(bins - 1), count_at(k)));
  // Without this floor, lines of nothing but air could agree by chance.
  const auto mismatch = [&](Index k) {
    const double floor = 1e-3 * variance * std::max(count_at(k), 1.0);
    return (sums[3 * k] + floor) / (sums[3 * k + 1] + floor);
  };
  Index best = first;
  for (Index k = first; k <= last; ++k) best = mismatch(k) < mismatch(best) ? k : best;
  constexpr double rounding = 1e-10;  // of the variance, in values of at most 1
  if (variance < rounding || best == first || best == last || !(mismatch(best) < 0.3))
    refuse(call,
           "opposite views agree about no axis; the rows may show nothing, or the angles may be "
           "wrong");
  const auto residual = [&](Index k) { return sums[3 * k] / count_at(k); };
  const double curvature = residual(best - 1) - 2 * residual(best) + residual(best + 1);
  const double shift =
      curvature > 0 ? (residual(best - 1) - residual(best + 1)) / 2 / curvature : 0;
  return {(static_cast<double>(best) + std::clamp(shift, -1.0, 1.0)) / 2,
          std::max(sums[3 * best], 0.0) / sums[3 * best + 1]};
}

}  // namespace
}  // namespace centring

template <class Real, class Exec>
Centre match_opposite_rays(const Tensor<const Real, Exec>& given, const std::vector<double>& angles,
                           const CentreOptions& options) {
  using namespace centring;
  const auto all = given.rank() == 2 ? given(whole, newaxis) : given;
  require_rank("find_centre (views, rows and bins)", 3, all.shape());
  const Index bins = all.shape()[2];
  if (all.shape()[0] != std::ssize(angles) || all.size() == 0 || bins < 16)
    throw ShapeError(message(call, ": ", angles.size(),
                             " angles need as many views of at least 16 bins, got shape ",
                             given.shape()));
  if (options.source_to_detector)
    require_positive(call, "source_to_detector", *options.source_to_detector);
  for (const double angle : angles) require_within(call, "an angle", angle, -HUGE_VAL, HUGE_VAL);
  const Index stride = divide_up(all.shape()[1], 8);
  const auto lines = contiguous(all(whole, slice((all.shape()[1] - 1) % stride / 2, {}, stride)));
  const Index rows = lines.shape()[1];
  const double largest = max(abs(lines));
  if (!std::isfinite(largest)) refuse(call, "an entry is NaN or infinite");
  const Pairing pairing(angles, sound_views<Real, Exec>(lines), bins, options);
  const Index views = std::ssize(pairing.table) / (1 + 6 * bins);

  const double motion = static_cast<double>(bins) / 2 * pairing.step;  // of the outermost detail
  const double sigma = std::clamp(motion, 1.0, std::max(static_cast<double>(bins) / 50, 1.0));
  const auto reach = static_cast<Index>(3 * sigma);
  std::vector<double> taps;
  for (Index k = -reach; k <= reach; ++k)
    taps.push_back(std::exp(-math::square(static_cast<double>(k) / sigma) / 2) / (3 * sigma));
  const auto stored_taps = tensor<double, Exec>(taps.size(), taps);
  const auto blurred = empty<Real, Exec>(lines.shape());
  launch_tasks<Exec>(call, lines.size(), 2 * reach,
                     BlurBins<Real>{lines.data(), stored_taps.data(), reach, bins, blurred.data()});

  const auto table = tensor<double, Exec>(pairing.table.size(), pairing.table);
  const auto sums = empty<double, Exec>({views * rows, 6 * bins});
  const auto margin = static_cast<Index>(1.5 * sigma);
  launch_tasks<Exec>(call, sums.size() / 3, bins,
                     CompareOpposites<Real>{blurred.data(), table.data(), rows, bins, margin,
                                            largest > 0 ? 1 / largest : 0, sums.data()});
  return best_centre(
      sum(Tensor<const double, Exec>(sums), 0).to_vector(), bins,
      2 * margin + (pairing.is_whole_turn ? std::max<Index>(bins / 40, 6) : bins / 4));
}

#define TENSPACE_INSTANTIATE(Real, Exec)                                                           \
  template Centre match_opposite_rays(const Tensor<const Real, Exec>&, const std::vector<double>&, \
                                      const CentreOptions&);
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
