#include <tenspace/operators/fourier.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

complex<double> unit_phase(double angle) { return {std::cos(angle), std::sin(angle)}; }

FourierAxis fourier_axis(int axis, const GridAxis& nodes, Index extent, Index kept, bool is_shifted,
                         FourierSign sign) {
  const auto n = static_cast<double>(extent);
  const double h = nodes.spacing;
  const double direction = sign == FourierSign::minus ? -1 : 1;
  const double step = 2 * math::pi / (n * h);
  const double start = (is_shifted ? 0 : 0.5) - n / 2;  // the first frequency, in steps
  FourierAxis line{axis, {start * step, step}, {}, {}};
  const AxisWeights inside = nodes.cell_fractions(extent);
  for (Index j = 0; j < extent; ++j) {
    const double angle = is_shifted ? 0 : direction * math::pi * static_cast<double>(j) / n;
    line.before.push_back((j % 2 == 0 ? inside[j] : -inside[j]) * unit_phase(angle));
  }
  for (Index k = 0; k < kept; ++k) {
    const double frequency = (start + static_cast<double>(k)) * step;
    const double half_angle = frequency * h / 2;
    const double sinc = half_angle == 0 ? 1 : std::sin(half_angle) / half_angle;
    line.after.push_back(h / std::sqrt(2 * math::pi) * sinc *
                         unit_phase(direction * nodes.first_node * frequency));
  }
  return line;
}

}  // namespace

DftPlan::DftPlan(const char* call, const Shape& of, bool is_real,
                 const DiscreteFourierOptions& options)
    : shape(of),
      axes(resolve_axes(call, options.axes, of.rank())),
      sign(options.sign),
      is_halved(options.half_complex) {
  if (axes.empty() || points() == 0) {
    throw ShapeError(message(call, ": needs an axis, and entries along each, in shape ", shape));
  }
  if (is_halved && (!is_real || sign != FourierSign::minus)) {
    refuse(call, "half_complex needs real entries and FourierSign::minus");
  }
}

FftnOptions DftPlan::unscaled(FourierSign direction) const {
  const bool is_inverse = direction == FourierSign::plus;
  FftnOptions options{.axes = Axes(axes),
                      .norm = is_inverse ? FftNorm::forward : FftNorm::backward,
                      .overwrite_input = is_halved && is_inverse};
  for (const int axis : axes) options.s.push_back(shape[axis]);
  return options;
}

Shape DftPlan::spectrum_shape() const {
  return is_halved ? with_extent(shape, axes.back(), shape[axes.back()] / 2 + 1) : shape;
}

double DftPlan::points() const {
  double count = 1;
  for (const int axis : axes) count *= static_cast<double>(shape[axis]);
  return count;
}

std::vector<double> DftPlan::multiplicities() const {
  const Index n = shape[axes.back()];
  std::vector<double> counts(n / 2 + 1, 2);
  counts.front() = 1;
  if (n % 2 == 0) counts.back() = 1;
  return counts;
}

std::vector<FourierAxis> plan_centred(const DftPlan& plan) {
  std::vector<FourierAxis> lines;
  for (const int axis : plan.axes) {
    const Index n = plan.shape[axis];
    const auto phase = [n](Index j) {  // exp(2πi j (n / 2) / n)
      const double sign = j % 2 == 0 ? 1 : -1;
      return sign *
             unit_phase(-math::pi * static_cast<double>(j * (n % 2)) / static_cast<double>(n));
    };
    FourierAxis& line = lines.emplace_back(FourierAxis{axis, {}, {}, {}});
    for (Index j = 0; j < n; ++j) {
      line.before.push_back(phase(j));
      line.after.push_back(phase(j - n / 2) / std::sqrt(static_cast<double>(n)));
    }
  }
  return lines;
}

std::pair<DftPlan, std::vector<FourierAxis>> plan_fourier(const Shape& shape, const Grid& grid,
                                                          bool is_real,
                                                          const FourierOptions& options) {
  const char* const call = "fourier_transform";
  const std::size_t count = resolve_axes(call, options.axes, shape.rank()).size();
  if (options.shifted.size() != 1 && (options.shifted.size() != count || count == 0)) {
    throw ShapeError(
        message(call, ": `shifted` has ", options.shifted.size(), " entries for ", count, " axes"));
  }
  const bool can_halve = is_real && options.sign == FourierSign::minus && options.shifted.back();
  const DftPlan plan(call, shape, is_real,
                     {options.axes, options.sign, options.half_complex.value_or(can_halve)});
  if (plan.is_halved && !can_halve) refuse(call, "half_complex needs the last axis to be shifted");
  for (const GridAxis& nodes : grid) {
    if (nodes.spacing < 0) refuse(call, "needs a grid whose nodes ascend; undo the reversed slice");
  }

  const Shape kept = plan.spectrum_shape();
  std::vector<FourierAxis> lines;
  for (const int axis : plan.axes) {
    const bool is_shifted = options.shifted[lines.size() % options.shifted.size()];
    lines.push_back(fourier_axis(axis, grid[axis], shape[axis], kept[axis], is_shifted, plan.sign));
  }
  lines.back().frequencies.ends_on_boundary = plan.is_halved && kept[plan.axes.back()] > 1;
  return {plan, lines};
}

}  // namespace tenspace::detail
