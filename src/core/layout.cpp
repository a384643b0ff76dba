#include <algorithm>

#include <tenspace/core/layout.hpp>

#include "core/message.hpp"

namespace tenspace {

Shape resolve_shape(const NewShape& shape, const Shape& old) {
  std::vector<Index> extents = shape.extents_;
  if (const auto open = std::find(extents.begin(), extents.end(), -1); open != extents.end()) {
    *open = 1;
    const bool is_known = *std::min_element(extents.begin(), extents.end()) > 0;
    *open = is_known ? old.size() / Shape(extents).size() : -1;
  }
  const auto is_negative = [](Index extent) { return extent < 0; };
  if (std::any_of(extents.begin(), extents.end(), is_negative) ||
      Shape(extents).size() != old.size()) {
    throw ShapeError(detail::message("reshape: the ", old.size(), " entries of shape ", old,
                                     " do not make shape (", detail::joined(shape.extents_), ')'));
  }
  return Shape(extents);
}

namespace detail {
namespace {

struct Axis {
  Index extent;
  Index stride;
};

std::vector<Axis> axes_of(const RawTensor& array) {
  std::vector<Axis> axes;
  for (int k = 0; k < array.shape.rank(); ++k) axes.push_back({array.shape[k], array.strides[k]});
  return axes;
}

/// The view along `axes` that starts `offset` entries from the first of `array`.
RawTensor view_along(const RawTensor& array, const std::vector<Axis>& axes, Index offset = 0) {
  std::vector<Index> extents;
  for (const Axis& axis : axes) extents.push_back(axis.extent);
  RawTensor view{array.buffer, array.data, array.entry_bytes, Shape(extents)};
  for (std::size_t k = 0; k < axes.size(); ++k) view.strides[k] = axes[k].stride;
  if (view.shape.size() > 0) view.data = displaced(view.data, offset * array.entry_bytes);
  return view;
}

}  // namespace

RawTensor layout_of(const Shape& shape, const Strides& strides) {
  return {{}, {}, 1, shape, strides};
}

RawTensor layout_along(const Shape& shape, int axis) {
  RawTensor layout = layout_of(shape, {});
  layout.strides[axis] = 1;
  return layout;
}

std::optional<RawTensor> try_reshape(const RawTensor& array, const Shape& shape) {
  RawTensor view{array.buffer, array.data, array.entry_bytes, shape, row_major_strides(shape)};
  if (array.is_contiguous()) return view;

  // From the innermost on, each new axis takes its entries from a run of evenly spaced ones.
  std::vector<Axis> old = axes_of(squeeze(array, {}));
  Axis run{1, 1};
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    for (; run.extent % shape[axis] != 0; old.pop_back()) {
      if (run.extent == 1) run.stride = old.back().stride;
      if (old.back().stride != run.stride * run.extent) return std::nullopt;
      run.extent *= old.back().extent;
    }
    view.strides[axis] = run.stride;
    run = {run.extent / shape[axis], run.stride * shape[axis]};
  }
  return view;
}

RawTensor reshape(const RawTensor& array, const Shape& shape, Order order) {
  const bool is_c = order == Order::c;
  const auto view = try_reshape(is_c ? array : array.transposed(), is_c ? shape : reversed(shape));
  if (!view) {
    throw ShapeError(message("reshape: the strides of this view of shape ", array.shape,
                             " cannot give shape ", shape,
                             "; reshape its copy(), or the eval of an expression"));
  }
  return is_c ? *view : view->transposed();
}

RawTensor permute(const RawTensor& array, const Axes& axes) {
  const std::vector<int> order = resolve_axes("transpose", axes, array.shape.rank());
  if (static_cast<int>(order.size()) != array.shape.rank()) {
    throw ValueError(message("transpose: the axes (", joined(order),
                             ") are not all those of shape ", array.shape,
                             "; list each axis once"));
  }
  std::vector<Axis> permuted;
  for (const int axis : order) permuted.push_back({array.shape[axis], array.strides[axis]});
  return view_along(array, permuted);
}

RawTensor move_axis(const RawTensor& array, int from, int to) {
  std::vector<Axis> axes = axes_of(array);
  const auto source = axes.begin() + resolve_axis(array.shape, from);
  const Axis moved = *source;
  axes.erase(source);
  axes.insert(axes.begin() + resolve_axis(array.shape, to), moved);
  return view_along(array, axes);
}

RawTensor swap_axes(const RawTensor& array, int first, int second) {
  std::vector<Axis> axes = axes_of(array);
  std::swap(axes[resolve_axis(array.shape, first)], axes[resolve_axis(array.shape, second)]);
  return view_along(array, axes);
}

RawTensor squeeze(const RawTensor& array, const std::optional<Axes>& axes) {
  const AxisSet named = axes ? axis_set("squeeze", *axes, array.shape.rank()) : AxisSet{};
  std::vector<Axis> kept;
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    const Index extent = array.shape[axis];
    if (named[axis] && extent != 1) {
      throw ShapeError(
          message("squeeze: axis ", axis, " of shape ", array.shape, " is not 1 long"));
    }
    if (axes ? !named[axis] : extent != 1) kept.push_back({extent, array.strides[axis]});
  }
  return view_along(array, kept);
}

RawTensor insert_axes(const RawTensor& array, AxisSet places) {
  if (places.none()) return array;
  std::vector<Axis> axes = axes_of(array);
  for (int place = 0; place < max_rank; ++place) {
    if (places[place]) axes.insert(axes.begin() + place, {1, 1});
  }
  return view_along(array, axes);
}

RawTensor expand_dims(const RawTensor& array, int place) {
  return insert_axes(array, axis_set("expand_dims", place, array.shape.rank() + 1));
}

RawTensor flip(const RawTensor& array, const Axes& axes) {
  std::vector<Axis> flipped = axes_of(array);
  Index offset = 0;
  for (const int axis : resolve_axes("flip", axes, array.shape.rank())) {
    offset += (flipped[axis].extent - 1) * flipped[axis].stride;
    flipped[axis].stride *= -1;
  }
  return view_along(array, flipped, offset);
}

RawTensor broadcast_to(const char* call, const RawTensor& array, const Shape& shape) {
  require_broadcastable(call, array.shape, shape);
  RawTensor view{array.buffer, array.data, array.entry_bytes, shape};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    view.strides[axis] = array.broadcast_stride(axis, shape.rank());
  }
  return view;
}

RawTensor diagonal(const RawTensor& array, Index offset, int first_axis, int second_axis) {
  const auto pair = resolve_axes("diagonal", Axes{first_axis, second_axis}, array.shape.rank());
  std::vector<Axis> axes = axes_of(array);
  const Axis rows = axes[pair[0]];
  const Axis columns = axes[pair[1]];
  const Index row = -std::clamp<Index>(offset, -rows.extent, 0);
  const Index column = std::clamp<Index>(offset, 0, columns.extent);
  axes.erase(axes.begin() + std::max(pair[0], pair[1]));
  axes.erase(axes.begin() + std::min(pair[0], pair[1]));
  axes.push_back(
      {std::min(rows.extent - row, columns.extent - column), rows.stride + columns.stride});
  return view_along(array, axes, row * rows.stride + column * columns.stride);
}

RawTensor narrow(const RawTensor& array, int axis, Index start, Index count) {
  RawTensor view = array;
  view.shape = with_extent(array.shape, axis, count);
  if (view.shape.size() > 0) {
    view.data = displaced(view.data, start * view.strides[axis] * view.entry_bytes);
  }
  return view;
}

RawTensor slice_axis(const RawTensor& array, int axis, const Slice& which) {
  std::vector<Subscript> subscripts(resolve_axis(array.shape, axis), whole);
  subscripts.emplace_back(which);
  return array.selected(resolve(array.shape, subscripts));
}

RawTensor spread_along(const char* call, const RawTensor& array, const Shape& shape, int axis) {
  if (array.shape == shape) return array;
  if (array.shape != Shape(shape[axis])) {
    throw ShapeError(message(call, ": needs shape ", shape, " or a vector along its axis ", axis,
                             ", got shape ", array.shape));
  }
  return reshape(array, reduced_shape(shape, ~axis_set(call, axis, shape.rank()), keepdims));
}

RawTensor complex_part(const RawTensor& array, int part) {
  RawTensor reals = array;
  reals.entry_bytes /= 2;
  for (Index& stride : reals.strides) stride *= 2;
  return view_along(reals, axes_of(reals), part);
}

void require_writable(const char* call, const RawTensor& array) {
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    if (array.strides[axis] == 0 && array.shape[axis] > 1 && array.shape.size() > 0) {
      throw ValueError(message(call, ": cannot write to a view of shape ", array.shape,
                               " that is broadcast along axis ", axis, "; use its copy()"));
    }
  }
}

}  // namespace detail
}  // namespace tenspace
