#pragma once

// Several views of one array, as `views.hpp` gives them.

#include <tenspace/array/views.hpp>

namespace tenspace {
namespace detail {

/// Where `sections` parts of `extent` entries meet, the longer ones first. Throws ValueError unless
/// there are parts, and ShapeError if they `must_be_equal` and cannot be.
std::vector<Index> section_bounds(const char* call, Index extent, Index sections,
                                  bool must_be_equal);

/// Appends an axis of `window[k]` entries for each of `axes`. Throws ShapeError unless it fits.
RawTensor sliding_windows(const RawTensor& array, const Shape& window, const Axes& axes);

}  // namespace detail

/// A `std::vector` of the views between the indices `bounds` along `axis`.
template <Expression X>
auto split(const X& x, const std::vector<Index>& bounds, int axis = 0) {
  const auto part = [&](std::size_t k) {
    Slice which{k > 0 ? bounds[k - 1] : 0, {}};
    if (k < bounds.size()) which.stop = bounds[k];
    return detail::view_of("split", x,
                           [&](const auto& a) { return detail::slice_axis(a, axis, which); });
  };
  std::vector<decltype(part(0))> parts;
  for (std::size_t k = 0; k <= bounds.size(); ++k) parts.push_back(part(k));
  return parts;
}

/// Views of `sections` equal parts along `axis`. Throws ShapeError if they cannot be equal.
template <Expression X, Integer Count>
auto split(const X& x, Count sections, int axis = 0) {
  return split(x, detail::section_bounds("split", x.shape()[axis], sections, true), axis);
}

/// As `split`, but the first parts may be longer by one.
template <Expression X>
auto array_split(const X& x, Index sections, int axis = 0) {
  return split(x, detail::section_bounds("array_split", x.shape()[axis], sections, false), axis);
}

/// A `std::vector` of the views at each index along `axis`.
template <Expression X>
auto unstack(const X& x, int axis = 0) {
  const auto moved = moveaxis(x, axis, 0);
  std::vector<decltype(moved(0))> parts;
  for (Index k = 0; k < moved.shape()[0]; ++k) parts.push_back(moved(k));
  return parts;
}

/// A read-only view of every window of the shape `window`, whose axes come last. It slides along
/// `axes`, by default along all.
template <Expression X>
auto sliding_window_view(const X& x, const Shape& window, const Axes& axes = all_axes) {
  const auto windows = detail::view_of("sliding_window_view", x, [&](const auto& a) {
    return detail::sliding_windows(a, window, axes);
  });
  if constexpr (detail::Handle<X>) {
    return Tensor<const value_t<X>, detail::backend_t<X>>(raw_of(windows));
  } else {
    return windows;
  }
}

}  // namespace tenspace
