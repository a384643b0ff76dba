// The formulas for a flat detector, seen as if it lay on the axis. Parallel beams are their limit.

#include <tenspace/kernel/tasks.hpp>
#include <tenspace/linalg/fft.hpp>
#include <tenspace/operators/diagonal.hpp>
#include <tenspace/operators/factors.hpp>
#include <tenspace/operators/filtered_back_projection.hpp>

#include "core/message.hpp"
#include "operators/angle_coverage.hpp"

namespace tenspace::detail {
namespace {

using std::numbers::pi;

constexpr const char* fbp = "filtered_back_projection";

template <class Real>
struct WeighRays {
  Real* values;
  const double* views;
  Index view_count;
  Index bins;
  double axis_bin;
  double tangent_per_bin;  ///< 0 for parallel beams
  double overscan;         ///< half of the arc beyond half a turn; negative for a whole turn

  TENSPACE_INLINE void operator()(Index entry) const {
    Index row = entry;
    const double tangent =
        (static_cast<double>(take_index(row, bins)) - axis_bin) * tangent_per_bin;
    const double* const view = views + 2 * (row % view_count);
    const double share = tangent_per_bin == 0 ? 1
                         : overscan < 0       ? 0.5
                                              : parker(view[1], std::atan(tangent));
    values[entry] *= static_cast<Real>(view[0] * share / std::sqrt(1 + tangent * tangent));
  }

  /// Parker's weights: the two measurements of a line, near the ends of the arc, add up to 1.
  TENSPACE_INLINE double parker(double along, double fan_angle) const {
    const double rise = along / (2 * (overscan + fan_angle));
    const double fall = (pi + 2 * overscan - along) / (2 * (overscan - fan_angle));
    return math::square(std::sin(pi / 2 * std::fmin(std::fmin(rise, fall), 1.0)));
  }
};

template <class Real, class Exec>
Tensor<Real, Exec> weighed(const Scanner& scanner, const Input<Real, Exec>& sinograms) {
  const double per_bin =
      scanner.bin_width / scanner.magnification * scanner.inverse_source_distance;
  const Coverage coverage = coverage_of(scanner.angles, per_bin == 0 ? pi : 2 * pi);
  const double outermost =
      std::max(scanner.axis_bin, static_cast<double>(scanner.bins - 1) - scanner.axis_bin);
  const double needed = pi + 2 * std::atan(outermost * per_bin);
  if (per_bin != 0 && coverage.holes > 1) refuse(fbp, "a fan needs its angles in one arc");
  if (per_bin != 0 && coverage.holes > 0 && coverage.arc <= needed) {
    throw ValueError(message(fbp, ": this fan needs angles that span more than ", needed, ", got ",
                             coverage.arc));
  }
  const auto views = tensor<double, Exec>(coverage.views.size(), coverage.views);
  const auto values = sinograms.copy();
  launch_tasks<Exec>(
      fbp, values.size(), 1,
      WeighRays<Real>{values.data(), views.data(), scanner.views(), scanner.bins, scanner.axis_bin,
                      per_bin, coverage.holes > 0 ? (coverage.arc - pi) / 2 : -1});
  return values;
}

double window_at(RampWindow window, double frequency) {
  const double phase = pi / 2 * frequency;
  if (frequency > 1) return 0;
  if (window == RampWindow::shepp_logan && phase > 0) return std::sin(phase) / phase;
  if (window == RampWindow::cosine) return std::cos(phase);
  return window == RampWindow::hann ? math::square(std::cos(phase)) : 1;
}

/// The spectrum of the band-limited ramp's samples. Sampling |f| itself would shift the image's
/// mean.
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
Tensor<Real, Exec> ramp_filtered(const Scanner& scanner, const Input<Real, Exec>& sinograms,
                                 const FbpOptions& options) {
  require_positive(fbp, "the cutoff", options.cutoff);
  require_within(fbp, "the cutoff", options.cutoff, 0, 1);
  const auto length = static_cast<Index>(std::bit_ceil<std::uint64_t>(2 * scanner.bins));
  const auto response =
      ramp_response<Real, Exec>(length, scanner.bin_width / scanner.magnification, options);
  const auto spectra = rfft(weighed(scanner, sinograms), {.n = length});
  multiply_entries<complex<Real>, Exec>(response, Conjugated::no, spectra, spectra);
  return irfft(spectra, {.n = length, .overwrite_input = true})(ellipsis, slice(0, scanner.bins));
}

#define TENSPACE_INSTANTIATE(Real, Exec)                                              \
  template Tensor<Real, Exec> ramp_filtered(const Scanner&, const Input<Real, Exec>&, \
                                            const FbpOptions&);
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
