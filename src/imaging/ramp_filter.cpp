#include "imaging/ramp_filter.hpp"

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>
#include <tenspace/linalg/fft.hpp>
#include <tenspace/operators/detail/factors.hpp>
#include <tenspace/operators/diagonal.hpp>

#include "core/message.hpp"
#include "imaging/angle_coverage.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace {

using std::numbers::pi;

/// From 0 at an edge to 1 at `width` inside it.
TENSPACE_INLINE double taper(double inside, double width) {
  return math::square(std::sin(pi / 2 * math::clip(inside / width, 0.0, 1.0)));
}

/// Redundancy weights, which split each line between the two conjugate rays of a full scan that
/// measure it, without a jump where the detector or the scan ends. This is the rule of Noo,
/// Defrise, Clackdoyle and Kudo (2002), and covers short scans and offset detectors.
struct RedundancyWeights {
  Vector<Hole, most_holes> holes;
  int hole_count;
  double first_edge;  ///< of the detector, in bins from the axis
  double last_edge;
  double edge_width;

  TENSPACE_INLINE double ray_window(double angle, double place) const {
    double clearance = pi;
    for (int k = 0; k < hole_count; ++k) {
      const double away = std::fabs(std::remainder(angle - holes[k].centre, 2 * pi));
      clearance = std::fmin(clearance, away - holes[k].half_width);
    }
    return taper(clearance, pi / 4) *
           taper(std::fmin(place - first_edge, last_edge - place), edge_width);
  }

  TENSPACE_INLINE double share(double angle, double place, double fan_angle) const {
    const double own = ray_window(angle, place);
    return own / (own + ray_window(angle + pi - 2 * fan_angle, -place));
  }
};

RedundancyWeights redundancy_of(const Scanner& scanner, const Coverage& turn,
                                double tangent_per_bin) {
  const auto bins = static_cast<double>(scanner.bins);
  RedundancyWeights rule{{},
                         static_cast<int>(turn.holes.size()),
                         -0.5 - scanner.axis_bin,
                         bins - 0.5 - scanner.axis_bin,
                         0};
  std::ranges::copy(turn.holes, rule.holes.entries);
  const double short_side = std::min(-rule.first_edge, rule.last_edge);
  if (short_side <= 0)
    refuse(fbp, "the detector must see the axis of rotation; is its shift right?");
  rule.edge_width = std::min(2 * short_side, bins / 4);

  const double opening = 2 * std::atan((bins - 0.5 - short_side) * tangent_per_bin);
  for (const Hole& a : turn.holes) {
    for (const Hole& b : turn.holes) {
      const double apart = std::abs(std::remainder(a.centre + pi - b.centre, 2 * pi));
      if (apart > a.half_width + b.half_width + opening || tangent_per_bin == 0) continue;
      if (&a != &b)
        refuse(fbp,
               "two gaps in the angles of this fan face each other, so some lines were never "
               "measured");
      throw ValueError(message(fbp, ": this fan needs angles that span more than ", pi + opening,
                               " radians, got ", 2 * (pi - a.half_width)));
    }
  }
  return rule;
}

template <class Real>
struct WeighBins {
  Real* weights;
  const double* angles;
  const double* shares;
  Index bins;
  double axis_bin;
  double tangent_per_bin;  ///< 0 for parallel beams
  bool is_full_scan;       ///< or else the angles are taken modulo π, where no ray is redundant
  RedundancyWeights redundancy;

  TENSPACE_INLINE void operator()(Index entry) const {
    Index view = entry;
    const double place = static_cast<double>(take_index(view, bins)) - axis_bin;
    const double tangent = place * tangent_per_bin;
    const double of_line =
        is_full_scan ? redundancy.share(angles[view], place, std::atan(tangent)) : 1;
    weights[entry] = static_cast<Real>(shares[view] * of_line / std::sqrt(1 + tangent * tangent));
  }
};

template <class Real, class Exec>
Tensor<Real, Exec> ray_weights(const Scanner& scanner) {
  const double per_bin =
      scanner.bin_width / scanner.magnification * scanner.inverse_source_distance;
  const Coverage turn = coverage_of(scanner.angles, 2 * pi);
  const bool is_centred = 2 * scanner.axis_bin == static_cast<double>(scanner.bins - 1);
  const bool sees_both_sides = std::ranges::max(turn.shares) < pi / 8 && turn.arc > 1.5 * pi;
  const bool is_full_scan = per_bin != 0 || (!is_centred && sees_both_sides);
  const auto angles = tensor<double, Exec>(scanner.views(), scanner.angles);
  const auto shares = tensor<double, Exec>(
      scanner.views(), is_full_scan ? turn.shares : coverage_of(scanner.angles, pi).shares);
  const auto weights = empty<Real, Exec>({scanner.views(), scanner.bins});
  launch_tasks<Exec>(
      fbp, weights.size(), 16,
      WeighBins<Real>{weights.data(), angles.data(), shares.data(), scanner.bins, scanner.axis_bin,
                      per_bin, is_full_scan,
                      is_full_scan ? redundancy_of(scanner, turn, per_bin) : RedundancyWeights{}});
  return weights;
}

/// The bins to add before the first and after the last, so that the axis is in the middle.
std::pair<Index, Index> bins_to_centre(const Scanner& scanner) {
  const auto bins = static_cast<double>(scanner.bins);
  const double excess = std::clamp(bins - 1 - 2 * scanner.axis_bin, -bins, bins);
  const auto count = static_cast<Index>(std::ceil(std::abs(excess) - 1e-6));
  return {excess > 0 ? count : 0, excess > 0 ? 0 : count};
}

double window_at(RampWindow window, double frequency) {
  const double phase = pi / 2 * frequency;
  if (frequency > 1) return 0;
  if (window == RampWindow::shepp_logan && phase > 0) return std::sin(phase) / phase;
  if (window == RampWindow::cosine) return std::cos(phase);
  return window == RampWindow::hann ? math::square(std::cos(phase)) : 1;
}

/// The frequency response of the windowed ramp filter, from the band-limited Ram-Lak kernel sampled
/// in space. Sampling |f| itself would shift the image's mean.
template <class Real, class Exec>
Tensor<complex<Real>, Exec> ramp_response(Index length, double spacing, const FbpOptions& options) {
  const Index half = length / 2;
  std::vector<Real> taps(length);
  taps[0] = static_cast<Real>(1 / (4 * spacing));
  for (Index k = 1; k <= half; k += 2) {
    taps[k] = taps[length - k] =
        static_cast<Real>(-1 / (math::square(pi * static_cast<double>(k)) * spacing));
  }
  std::vector<complex<Real>> window;
  for (Index k = 0; k <= half; ++k) {
    const double frequency = static_cast<double>(k) / static_cast<double>(half) / options.cutoff;
    window.emplace_back(static_cast<Real>(window_at(options.window, frequency)));
  }
  const auto response = rfft(tensor<Real, Exec>(length, taps));
  multiply_entries<complex<Real>, Exec>(tensor<complex<Real>, Exec>(half + 1, window),
                                        Conjugated::no, response, response);
  return response;
}

}  // namespace

template <class Real, class Exec>
RampFilter<Real, Exec>::RampFilter(const Scanner& scanner, const FbpOptions& options)
    : widened_(scanner) {
  require_positive(fbp, "the cutoff", options.cutoff);
  require_within(fbp, "the cutoff", options.cutoff, 0, 1);
  weights_ = ray_weights<Real, Exec>(scanner);
  const auto [before, after] = bins_to_centre(scanner);
  measured_ = slice(before, before + scanner.bins);
  widened_.bins += before + after;
  widened_.axis_bin += static_cast<double>(before);
  length_ = static_cast<Index>(std::bit_ceil<std::uint64_t>(2 * widened_.bins));
  response_ =
      ramp_response<Real, Exec>(length_, scanner.bin_width / scanner.magnification, options);
}

template <class Real, class Exec>
auto RampFilter<Real, Exec>::filtered(Index count, Index lines,
                                      const std::function<void(const Array&)>& weigh) const
    -> Array {
  const auto padded = zeros<Real, Exec>({count, lines, length_});
  weigh(padded(ellipsis, measured_));
  const auto spectra = rfft(padded);
  multiply_entries<complex<Real>, Exec>(response_, Conjugated::no, spectra, spectra);
  irfft(spectra, padded, {.n = length_, .overwrite_input = true});
  return padded(ellipsis, slice(0, widened_.bins));
}

template <class Real, class Exec>
void RampFilter<Real, Exec>::require_finite(
    const Input<Real, Exec>& data,
    const std::function<std::string(Index, Index, Index)>& place_of) {
  if (all(isfinite(data))) return;
  Index first = argmin(isfinite(data));
  const Index third = take_index(first, data.shape()[2]);
  const Index second = take_index(first, data.shape()[1]);
  throw ValueError(message(fbp, ": the sinogram is ", data(first, second, third).item(), " at ",
                           place_of(first, second, third), "; replace such entries first"));
}

#define TENSPACE_INSTANTIATE(Real, Exec) template class RampFilter<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
