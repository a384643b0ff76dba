#pragma once

#include <tenspace/array/arrange.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace {

/// Options of `resizing`.
struct ResizingOptions {
  Pad pad = Pad::constant;  ///< how the new entries are filled; the constant is 0

  /// The number of entries that are added or removed at the start of each axis. By default it is
  /// half of the change in extent, rounded down.
  std::vector<Index> offset = {};
};

namespace detail {

/// The margins that take `from` to `to`. They are negative where an axis shrinks.
std::vector<PadWidth> resizing_margins(const Shape& from, const Shape& to,
                                       const ResizingOptions& options);

/// Compiled once.
template <class T, class Exec>
struct Extension {
  /// Sets `out` to `x` with these margins.
  static void extend(const Input<T, Exec>& x, const std::vector<PadWidth>& margins, Pad pad,
                     const Tensor<T, Exec>& out);

  /// The transpose of `extend`: adds each entry of the margins to the one that it copies.
  /// Overwrites `extended`.
  static void fold(const Tensor<T, Exec>& extended, const std::vector<PadWidth>& margins, Pad pad,
                   const Tensor<T, Exec>& out);
};

}  // namespace detail

/// Pads or crops each axis of `domain` to the extent that it has in `range`.
template <class T, class Exec, std::same_as<TensorSpace<T, Exec>> Range>  // so no `{2, 3}` is one
auto resizing(const TensorSpace<T, Exec>& domain, const Range& range,
              const ResizingOptions& options = {}) {
  using Extension = detail::Extension<T, Exec>;
  detail::require_whole_spaces("resizing", domain, range);
  structure_of(domain)->require_axes("resizing");
  const auto margins = detail::resizing_margins(domain.shape(), range.shape(), options);
  return linear_operator(
      domain, range,
      [margins, pad = options.pad](const detail::Input<T, Exec>& x, const Tensor<T, Exec>& out) {
        Extension::extend(x, margins, pad, out);
      },
      [margins, pad = options.pad](const detail::Input<T, Exec>& y, const Tensor<T, Exec>& out) {
        Extension::fold(y.copy(), margins, pad, out);
      });
}

/// Pads or crops each axis of `domain` to the extent that it has in `shape`. A grid keeps its
/// spacing and the positions of its nodes, and gets the weights of whole cells. Another space must
/// have a constant weight, and keeps it.
template <class T, class Exec>
auto resizing(const TensorSpace<T, Exec>& domain, const Shape& shape,
              const ResizingOptions& options = {}) {
  using Structure = detail::Structure<real_t<T>, Exec>;
  detail::require_whole_spaces("resizing", domain);
  const Structure& from = *structure_of(domain);
  const auto margins = detail::resizing_margins(from.shape, shape, options);
  Structure to{shape, from.exponent, from.weighting};
  if (from.grid) {
    detail::Grid grid;
    for (const auto& line : *from.grid) {
      const auto added = static_cast<double>(margins[grid.size()].before);
      grid.push_back({line.first_node - added * line.spacing, line.spacing});
    }
    to = *Structure::on_grid(shape, grid);
    to.exponent = from.exponent;
  } else if (from.is_product() || from.custom ||
             from.weighting.kind != decltype(from.weighting)::Kind::constant) {
    throw SpaceError("resizing: give the range, which does not follow from the " + from.describe());
  }
  return resizing(domain, TensorSpace<T, Exec>(std::in_place, Structure::finished(to)), options);
}

}  // namespace tenspace
