#include <algorithm>

#include <tenspace/core/slice.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

AxisSelection select_range(const Slice& range, Index extent) {
  if (range.step == 0) throw ValueError("slice: the step must not be 0");
  const bool forward = range.step > 0;
  const Index lowest = forward ? 0 : -1;
  const Index highest = lowest + extent;
  const auto clipped = [&](const std::optional<Index>& end, Index open) {
    return end ? std::clamp(*end < 0 ? *end + extent : *end, lowest, highest) : open;
  };
  const Index start = clipped(range.start, forward ? lowest : highest);
  const Index stop = clipped(range.stop, forward ? highest : lowest);
  if (forward ? stop <= start : stop >= start) return {};
  const Index count = (stop - start + (forward ? -1 : 1)) / range.step + 1;
  return {start, count, count > 1 ? range.step : 1, true};
}

}  // namespace

Selection resolve(const Shape& shape, std::span<const Subscript> subscripts) {
  const int given = static_cast<int>(subscripts.size());
  if (given > shape.rank()) {
    throw IndexError(message(given, " indices are too many for shape ", shape));
  }
  Selection selection;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const Subscript subscript = axis < given ? subscripts[axis] : whole;
    const Index extent = shape[axis];
    if (const auto* range = std::get_if<Slice>(&subscript)) {
      selection[axis] = select_range(*range, extent);
      continue;
    }
    const Index index = std::get<Index>(subscript);
    if (index < -extent || index >= extent) {
      throw IndexError(
          message("index ", index, " is out of range for axis ", axis, " of shape ", shape));
    }
    selection[axis] = {index < 0 ? index + extent : index, 1, 1, false};
  }
  return selection;
}

Shape selected_shape(const Shape& shape, const Selection& selection) {
  std::array<Index, max_rank> extents{};
  int rank = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (selection[axis].keeps_axis) extents[rank++] = selection[axis].count;
  }
  return Shape(std::span<const Index>(extents).first(rank));
}

}  // namespace tenspace::detail
