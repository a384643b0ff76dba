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
  if (range.step == 1) return {start, stop - start, 1, true};  // a division would take longest
  const Index count = (stop - start + (forward ? -1 : 1)) / range.step + 1;
  return {start, count, count > 1 ? range.step : 1, true};
}

template <class Alternative>
int count_of(std::span<const Subscript> subscripts) {
  return static_cast<int>(std::count_if(subscripts.begin(), subscripts.end(), [](const auto& item) {
    return std::holds_alternative<Alternative>(item);
  }));
}

}  // namespace

Index resolve_index(const Shape& shape, int axis, Index index) {
  if (index < -shape[axis] || index >= shape[axis]) {
    throw IndexError(
        message("index ", index, " is out of range for axis ", axis, " of shape ", shape));
  }
  return index < 0 ? index + shape[axis] : index;
}

Subscripted resolve(const Shape& shape, std::span<const Subscript> subscripts) {
  const int integers = count_of<Index>(subscripts);
  const int given = integers + count_of<Slice>(subscripts);
  if (given > shape.rank()) {
    throw IndexError(message(given, " indices are too many for shape ", shape));
  }
  if (count_of<Ellipsis>(subscripts) > 1) throw IndexError("an index can have only one ellipsis");
  if (shape.rank() - integers + count_of<NewAxis>(subscripts) > max_rank) {
    throw IndexError(
        message("new axes would give shape ", shape, " more than ", max_rank, " axes"));
  }

  Subscripted result;
  std::transform(shape.begin(), shape.end(), result.selection.begin(),
                 [](Index extent) { return AxisSelection{0, extent, 1, true}; });
  int axis = 0;
  int result_axis = 0;
  for (const Subscript& subscript : subscripts) {
    if (const auto* index = std::get_if<Index>(&subscript)) {
      result.selection[axis] = {resolve_index(shape, axis, *index), 1, 1, false};
      ++axis;
    } else if (const auto* range = std::get_if<Slice>(&subscript)) {
      result.selection[axis] = select_range(*range, shape[axis]);
      ++axis;
      ++result_axis;
    } else if (std::holds_alternative<NewAxis>(subscript)) {
      result.new_axes[result_axis++] = true;
    } else {
      axis += shape.rank() - given;
      result_axis += shape.rank() - given;
    }
  }
  return result;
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
