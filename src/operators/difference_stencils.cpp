#include "operators/difference_stencils.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

using fusion::Neighbour;
using fusion::Stencil;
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

/// Nodes `begin` to `end` read the node `shift` further on.
Neighbour shifted_on(const DifferenceAxis& line, Index shift, Index begin, Index end) {
  return Neighbour().with({line.axis, static_cast<int>(shift), begin, end}, line.extent);
}

/// Every node reads the node `shift` further on, if there is one or the axis is periodic.
Neighbour shifted_on(const DifferenceAxis& line, int shift, Pad pad) {
  if (pad == Pad::periodic)
    return shifted_on(line, line.extent > 1 ? shift : 0, 0, fusion::Offset::endless);
  return shifted_on(line, shift, shift < 0 ? 1 : 0, line.extent - (shift > 0 ? 1 : 0));
}

/// At one node, adds `scale (f[a] - f[b])`.
void add_at_node(Stencil& stencil, const DifferenceAxis& line, Index node, double scale, Index a,
                 Index b) {
  stencil.add_difference(scale, shifted_on(line, a - node, node, node + 1),
                         shifted_on(line, b - node, node, node + 1));
}

/// Adds `scale (f[j + a] - f[j + b])` for shifts of at most 1, with the pad mode's ghost cells
/// folded into the boundary rows.
void add_padded_difference(AxisDifference& result, const DifferenceAxis& line, double scale, int a,
                           int b, Pad pad, double pad_value) {
  const Index begin = std::min(a, b) < 0 ? 1 : 0;
  const Index end = line.extent - (std::max(a, b) > 0 ? 1 : 0);
  if (pad == Pad::constant || pad == Pad::periodic) {
    result.stencil.add_difference(scale, shifted_on(line, a, pad), shifted_on(line, b, pad));
  } else {
    result.stencil.add_difference(scale, shifted_on(line, a, begin, end),
                                  shifted_on(line, b, begin, end));
  }
  if (pad == Pad::periodic || line.extent == 0) return;

  for (const Index node : std::set<Index>{0, line.extent - 1}) {
    if (node >= begin && node < end) continue;
    const auto source = [&](int shift, double sign) {
      const Index index = node + shift;
      if (index >= 0 && index < line.extent) return index;
      result.pad_values.add(sign * scale * pad_value, shifted_on(line, 0, node, node + 1));
      if (pad == Pad::order1)
        add_at_node(result.stencil, line, node, sign * scale, node, node - shift);
      return pad == Pad::reflect ? node - shift : node;
    };
    const Index first = source(a, 1);
    const Index second = source(b, -1);
    if (pad != Pad::constant) add_at_node(result.stencil, line, node, scale, first, second);
  }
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

std::optional<Pad> non_adjoint_mode(Pad adjoint_mode) {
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

AxisDifference first_difference(const char* call, const DifferenceAxis& line,
                                const DifferenceOptions& options) {
  const Differencing method = options.method;
  const Pad pad = options.pad;
  require_pad_value(call, pad, options.pad_value);
  if (const auto forward_mode = non_adjoint_mode(pad)) {
    AxisDifference result = first_difference(call, {line.axis, line.extent, -line.spacing},
                                             {opposite(method), *forward_mode});
    result.stencil = result.stencil.transposed();
    return result;
  }
  require_nodes(call, line.extent, pad);

  const int ahead = method == Differencing::backward ? 0 : 1;
  const int behind = method == Differencing::backward || method == Differencing::central ? -1 : 0;
  const double scale = 1 / ((ahead - behind) * line.spacing);
  AxisDifference result;
  if (pad == Pad::order2) {
    const Index last = line.extent - 1;
    result.stencil.add_difference(scale, shifted_on(line, ahead, 1, last),
                                  shifted_on(line, behind, 1, last));
    for (const auto& [node, inwards] :
         {std::pair<Index, int>(0, 1), std::pair<Index, int>(last, -1)}) {
      add_at_node(result.stencil, line, node, 2 * inwards / line.spacing, node + inwards, node);
      add_at_node(result.stencil, line, node, -0.5 * inwards / line.spacing,
                  node + inwards + inwards, node);
    }
  } else {
    add_padded_difference(result, line, scale, ahead, behind, pad, options.pad_value);
  }
  if (const auto norm = one_sided_norm(line.extent, pad); norm && method != Differencing::central) {
    result.norm = *norm / std::abs(line.spacing);
  }
  return result;
}

AxisDifference second_difference(const DifferenceAxis& line, const LaplacianOptions& options) {
  const char* const call = "laplacian";
  require_pad_value(call, options.pad, options.pad_value);
  const Pad pad = non_adjoint_mode(options.pad).value_or(options.pad);
  if (pad == Pad::order1 || pad == Pad::order2) refuse(call, "takes no pad mode of order 1 or 2");
  if (options.boundary != LaplacianBoundary::padded &&
      (pad != Pad::constant || options.pad_value != 0)) {
    refuse(call,
           "this boundary rule reads nothing beyond the grid, so it takes no pad or pad_value");
  }
  require_nodes(call, line.extent, pad);

  const double scale = 1 / (line.spacing * line.spacing);
  AxisDifference result;
  if (options.boundary == LaplacianBoundary::second_order) {
    const Index last = line.extent - 1;
    if (last < 2) return {.stencil = {}, .norm = 0};
    for (const int shift : {1, -1})
      result.stencil.add_difference(scale, shifted_on(line, shift, 1, last),
                                    shifted_on(line, 0, 1, last));
    return result;
  }
  for (const int shift : {1, -1})
    add_padded_difference(result, line, scale, shift, 0, pad, options.pad_value);
  const auto root = pad == Pad::constant
                        ? 2 * std::cos(pi / (2 * static_cast<double>(line.extent) + 2))
                        : one_sided_norm(line.extent, pad);
  if (root) result.norm = *root * *root * scale;
  return result;
}

Stencil cell_mean(const char* call, const DifferenceAxis& line, const DifferenceOptions& options) {
  const Pad pad = non_adjoint_mode(options.pad).value_or(options.pad);
  const bool ends_in_zero = pad == Pad::symmetric || pad == Pad::edge;
  if (!(ends_in_zero || pad == Pad::constant || pad == Pad::periodic) || options.pad_value != 0) {
    refuse(call, "staggered differences need zero, symmetric or periodic padding");
  }
  Stencil mean;
  mean.add(0.5, shifted_on(line, 0, 0, line.extent - (ends_in_zero ? 1 : 0)));
  mean.add(0.5, shifted_on(line, 1, pad));
  return pad == options.pad ? mean : mean.transposed();
}

Stencil without_ends(const DifferenceAxis& line) {
  Stencil mask;
  mask.add(1, shifted_on(line, 0, 1, line.extent - 1));
  return mask;
}

}  // namespace tenspace::detail
