#include <cmath>
#include <numbers>

#include <tenspace/operators/line_matrix.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

using std::numbers::pi;

void require_nodes(const char* call, Index extent, Pad pad) {
  const Index needed = pad == Pad::order2 ? 3 : pad == Pad::order1 || pad == Pad::reflect ? 2 : 0;
  if (extent < needed) {
    throw ShapeError(message(call, ": this pad mode needs ", needed,
                             " nodes along each axis, got an axis with ", extent));
  }
}

void require_pad_value(const char* call, Pad pad, double value) {
  require_within(call, "pad_value", value, -HUGE_VAL, HUGE_VAL);
  if (value != 0 && pad != Pad::constant) refuse(call, "a pad_value needs Pad::constant");
}

/// Adds what the band reads beyond the ends, where that is made of the two nearest entries.
void add_ghosts(LineMatrix& line, Index extent, Pad pad) {
  line.wraps = pad == Pad::periodic;
  const double nearest = pad == Pad::order1 ? 2 : pad == Pad::edge || pad == Pad::symmetric ? 1 : 0;
  const double second = pad == Pad::order1 ? -1 : pad == Pad::reflect ? 1 : 0;
  line.first = nearest * line.behind;
  line.last = nearest * line.ahead;
  line.corrections = {{0, 1, second * line.behind}, {extent - 1, extent - 2, second * line.ahead}};
}

/// Replaces the first and the last row by one-sided differences of second order.
void add_one_sided_ends(LineMatrix& line, Index extent, double unit) {
  line.first = -1.5 * unit - line.own;
  line.last = 1.5 * unit - line.own;
  line.corrections = {{0, 1, 2 * unit - line.ahead},
                      {0, 2, -0.5 * unit},
                      {extent - 1, extent - 2, -2 * unit - line.behind},
                      {extent - 1, extent - 3, 0.5 * unit}};
}

void drop_zeros(LineMatrix& line) {
  std::erase_if(line.corrections, [](const LineMatrix::Entry& entry) { return entry.value == 0; });
}

/// The largest singular value of the forward difference on nodes of unit spacing.
std::optional<double> one_sided_norm(Index extent, Pad pad) {
  const auto n = static_cast<double>(extent);
  if (extent == 0) return 0;
  if (pad == Pad::constant) return 2 * std::cos(pi / (2 * n + 1));
  if (pad == Pad::symmetric || pad == Pad::edge) return 2 * std::sin(pi * (n - 1) / (2 * n));
  if (pad == Pad::periodic) return 2 * std::sin(pi * std::floor(n / 2) / n);
  return std::nullopt;
}

std::optional<Pad> mode_under(Pad adjoint_mode) {
  if (adjoint_mode == Pad::order0_adjoint) return Pad::order0;
  if (adjoint_mode == Pad::order1_adjoint) return Pad::order1;
  if (adjoint_mode == Pad::order2_adjoint) return Pad::order2;
  return std::nullopt;
}

Differencing opposite(Differencing method) {
  if (method == Differencing::central || method == Differencing::staggered) return method;
  return method == Differencing::forward ? Differencing::backward : Differencing::forward;
}

}  // namespace

LineMatrix LineMatrix::first_difference(const char* call, Index extent, double spacing,
                                        const DifferenceOptions& options) {
  const Differencing method = options.method;
  const Pad pad = options.pad;
  require_pad_value(call, pad, options.pad_value);
  if (const auto under = mode_under(pad)) {
    return first_difference(call, extent, -spacing, {opposite(method), *under}).transposed();
  }
  require_nodes(call, extent, pad);
  const double width = method == Differencing::central ? 2 : 1;
  LineMatrix line{
      .scale = 1 / (width * spacing),
      .behind = method == Differencing::backward || method == Differencing::central ? -1.0 : 0.0,
      .ahead = method == Differencing::backward ? 0.0 : 1.0};
  line.own = -line.behind - line.ahead;
  pad == Pad::order2 ? add_one_sided_ends(line, extent, width) : add_ghosts(line, extent, pad);
  drop_zeros(line);
  if (const auto norm = one_sided_norm(extent, pad); norm && width == 1) {
    line.norm = *norm / std::abs(spacing);
  }
  return line;
}

LineMatrix LineMatrix::second_difference(Index extent, double spacing,
                                         const LaplacianOptions& options) {
  const char* const call = "laplacian";
  require_pad_value(call, options.pad, options.pad_value);
  const Pad pad = mode_under(options.pad).value_or(options.pad);
  if (pad == Pad::order1 || pad == Pad::order2) {
    refuse(call, "takes no pad mode of order 1 or 2");
  }
  if (options.boundary != LaplacianBoundary::padded &&
      (pad != Pad::constant || options.pad_value != 0)) {
    refuse(call,
           "this boundary rule reads nothing beyond the grid, so it takes no pad or pad_value");
  }
  require_nodes(call, extent, pad);
  LineMatrix line{.scale = 1 / (spacing * spacing), .behind = 1, .own = -2, .ahead = 1};
  if (options.boundary == LaplacianBoundary::second_order) {
    if (extent < 3) return {.scale = line.scale, .norm = 0};
    add_ghosts(line, extent, Pad::order1);  // a straight line has no second difference
    return line;
  }
  add_ghosts(line, extent, pad);
  drop_zeros(line);
  const auto root = pad == Pad::constant ? 2 * std::cos(pi / (2 * static_cast<double>(extent) + 2))
                                         : one_sided_norm(extent, pad);
  if (root) line.norm = *root * *root * line.scale;
  return line;
}

LineMatrix LineMatrix::cell_mean(const char* call, const DifferenceOptions& options) {
  const Pad pad = mode_under(options.pad).value_or(options.pad);
  const bool ends_in_zero = pad == Pad::symmetric || pad == Pad::edge;
  if (!(ends_in_zero || pad == Pad::constant || pad == Pad::periodic) || options.pad_value != 0) {
    refuse(call, "staggered differences need zero, symmetric or periodic padding");
  }
  const LineMatrix line{.scale = 0.5,
                        .own = 1,
                        .ahead = 1,
                        .wraps = pad == Pad::periodic,
                        .last = ends_in_zero ? -1.0 : 0.0};
  return pad == options.pad ? line : line.transposed();
}

LineMatrix LineMatrix::transposed() const {
  LineMatrix line = *this;
  std::swap(line.behind, line.ahead);
  for (Entry& entry : line.corrections) std::swap(entry.row, entry.column);
  return line;
}

std::optional<Banded> banded_multiple(double factor, std::optional<Banded> form) {
  if (!form) return form;
  form->diagonal *= factor;
  for (LineMatrix& line : form->lines) line.scale *= factor;
  return form;
}

std::optional<Banded> banded_sum(std::optional<Banded> first, const std::optional<Banded>& second) {
  if (!first || !second || (!first->lines.empty() && !second->lines.empty())) return std::nullopt;
  first->diagonal += second->diagonal;
  if (first->lines.empty()) first->lines = second->lines;
  return first;
}

}  // namespace tenspace::detail
