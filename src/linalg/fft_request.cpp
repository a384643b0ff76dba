#include <cmath>
#include <numeric>

#include <tenspace/linalg/fft.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

std::vector<int> fft_axes(const char* call, const Shape& input, const FftnOptions& options,
                          std::optional<int> default_rank) {
  if (options.axes) return resolve_axes(call, *options.axes, input.rank());
  const int count = options.s.empty() ? input.rank() : static_cast<int>(options.s.size());
  std::vector<int> last(default_rank.value_or(count));
  std::iota(last.begin(), last.end(), -static_cast<int>(last.size()));
  return resolve_axes(call, Axes(last), input.rank());
}

double fft_scale(FftKind kind, FftNorm norm, double points) {
  if (norm == FftNorm::ortho) return 1 / std::sqrt(points);
  const bool is_forward = kind == FftKind::forward || kind == FftKind::from_real;
  return is_forward == (norm == FftNorm::forward) ? 1 / points : 1;
}

}  // namespace

Shape FftRequest::half_spectrum() const {
  return with_extent(points, axes.back(), points[axes.back()] / 2 + 1);
}

FftRequest fft_request(const char* call, FftKind kind, const Shape& input,
                       const FftnOptions& options, std::optional<int> default_rank) {
  const std::vector<int> axes = fft_axes(call, input, options, default_rank);
  if (!options.s.empty() && options.s.size() != axes.size()) {
    throw ValueError(
        message(call, ": got ", options.s.size(), " lengths for ", axes.size(), " axes"));
  }
  if (axes.empty() && (kind == FftKind::from_real || kind == FftKind::to_real)) {
    throw ValueError(message(call, ": needs an axis to transform"));
  }
  Shape points = input;
  double count = 1;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const bool is_halved = kind == FftKind::to_real && k + 1 == axes.size();
    const Index own = is_halved ? 2 * (input[axes[k]] - 1) : input[axes[k]];
    const Index length = options.s.empty() ? own : options.s[k];
    if (length < 1) {
      throw ValueError(message(call, ": cannot transform ", length, " points along axis ", axes[k],
                               " of shape ", input));
    }
    points = with_extent(points, axes[k], length);
    count *= static_cast<double>(length);
  }
  return {call, kind, axes, points, fft_scale(kind, options.norm, count), options.overwrite_input};
}

FftRequest fft_request(const char* call, FftKind kind, const Shape& input,
                       const FftOptions& options, std::optional<int> default_rank) {
  FftnOptions general{
      .axes = options.axis, .norm = options.norm, .overwrite_input = options.overwrite_input};
  if (options.n) general.s = {*options.n};
  return fft_request(call, kind, input, general, default_rank);
}

double frequency_step(const char* call, Index points, double spacing) {
  require_positive(call, "the number of points", static_cast<double>(points));
  require_positive(call, "the size of the spacing", std::abs(spacing));
  return 1 / (static_cast<double>(points) * spacing);
}

std::vector<Index> fftshift_amounts(const char* call, const Shape& shape, const Axes& axes,
                                    int sign) {
  std::vector<Index> shifts;
  for (const int axis : resolve_axes(call, axes, shape.rank()))
    shifts.push_back(shape[axis] / 2 * sign);
  return shifts;
}

}  // namespace tenspace::detail
