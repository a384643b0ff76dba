#include <algorithm>
#include <numeric>

#include <tenspace/core/axes.hpp>

#include "core/message.hpp"

namespace tenspace {

std::vector<int> resolve_axes(const char* call, const Axes& axes, int rank) {
  std::vector<int> result(axes.is_all_ ? rank : 0);
  std::iota(result.begin(), result.end(), 0);
  for (const int axis : axes.axes_) {
    if (axis < -rank || axis >= rank) {
      throw IndexError(detail::message(call, ": axis ", axis, " is out of range for rank ", rank));
    }
    const int own = axis < 0 ? axis + rank : axis;
    if (std::find(result.begin(), result.end(), own) != result.end()) {
      throw ValueError(
          detail::message(call, ": the axes (", detail::joined(axes.axes_), ") name one twice"));
    }
    result.push_back(own);
  }
  return result;
}

namespace detail {

AxisSet axis_set(const char* call, const Axes& axes, int rank) {
  if (rank > max_rank) throw ShapeError(message(call, ": needs more than ", max_rank, " axes"));
  AxisSet set(axes.is_all_ ? (1U << rank) - 1 : 0);
  for (const int axis : axes.axes_) {
    const int own = axis < 0 ? axis + rank : axis;
    if (own < 0 || own >= rank || set[own]) resolve_axes(call, axes, rank);  // throws
    set[own] = true;
  }
  return set;
}

Axes inverse_permutation(const std::vector<int>& order) {
  std::vector<int> inverse(order.size());
  for (int place = 0; const int axis : order) inverse[axis] = place++;
  return Axes(inverse);
}

Shape with_extent(const Shape& shape, int axis, Index extent) {
  std::array<Index, max_rank> extents{};
  std::ranges::copy(shape, extents.begin());
  extents[axis] = extent;
  return Shape(std::span<const Index>(extents).first(shape.rank()));
}

Shape reduced_shape(const Shape& shape, AxisSet axes, KeepDims keep) {
  std::array<Index, max_rank> extents{};
  int rank = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!axes[axis] || keep.is_set) extents[rank++] = axes[axis] ? 1 : shape[axis];
  }
  return Shape(std::span<const Index>(extents).first(rank));
}

Index entries_along(const Shape& shape, AxisSet axes) {
  return reduced_shape(shape, ~axes, {}).size();
}

}  // namespace detail
}  // namespace tenspace
