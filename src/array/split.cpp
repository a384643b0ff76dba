#include <tenspace/array/split.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

std::vector<Index> section_bounds(const char* call, Index extent, Index sections,
                                  bool must_be_equal) {
  if (sections < 1) throw ValueError(message(call, ": needs at least 1 section, got ", sections));
  if (must_be_equal && extent % sections != 0) {
    throw ShapeError(message(call, ": ", extent, " entries do not make ", sections,
                             " equal sections; array_split allows unequal ones"));
  }
  auto bounds = allocating(call, [&] { return std::vector<Index>(sections - 1); });
  for (Index k = 1; k < sections; ++k) {
    bounds[k - 1] = k * (extent / sections) + std::min(k, extent % sections);
  }
  return bounds;
}

RawTensor sliding_windows(const RawTensor& array, const Shape& window, const Axes& axes) {
  const char* const call = "sliding_window_view";
  const std::vector<int> along = resolve_axes(call, axes, array.shape.rank());
  if (std::ssize(along) != window.rank()) {
    throw ShapeError(message(call, ": a window of shape ", window, " cannot slide along ",
                             along.size(), " axes of shape ", array.shape));
  }
  RawTensor view = array;
  view.shape = concatenate(array.shape, window);
  for (int k = 0; k < window.rank(); ++k) {
    if (window[k] > array.shape[along[k]]) {
      throw ShapeError(
          message(call, ": a window of shape ", window, " does not fit into shape ", array.shape));
    }
    view.shape = with_extent(view.shape, along[k], array.shape[along[k]] - window[k] + 1);
    view.strides[array.shape.rank() + k] = array.strides[along[k]];
  }
  return view;
}

}  // namespace tenspace::detail
