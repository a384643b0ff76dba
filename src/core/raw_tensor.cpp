#include <algorithm>

#include <tenspace/core/detail/raw_tensor.hpp>
#include <tenspace/core/layout.hpp>

namespace tenspace::detail {

Strides row_major_strides(const Shape& shape) {
  Strides strides{};
  Index stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<Index>(shape.begin()[axis], 1);
  }
  return strides;
}

bool RawTensor::is_contiguous() const {
  Index dense = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    const Index extent = shape.begin()[axis];
    if (extent > 1 && strides[axis] != dense) return shape.size() == 0;
    dense *= extent;
  }
  return true;
}

RawTensor RawTensor::selected(const Selection& selection) const {
  RawTensor view{buffer, data, entry_bytes, selected_shape(shape, selection), {}};
  int kept = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (view.shape.size() > 0)
      view.data = displaced(view.data, selection[axis].start * strides[axis] * entry_bytes);
    if (selection[axis].keeps_axis) view.strides[kept++] = strides[axis] * selection[axis].step;
  }
  return view;
}

RawTensor RawTensor::selected(const Subscripted& subscripts) const {
  if (subscripts.new_axes.none()) return selected(subscripts.selection);
  return insert_axes(selected(subscripts.selection), subscripts.new_axes);
}

RawTensor RawTensor::transposed() const {
  RawTensor view = *this;
  view.shape = reversed(shape);
  std::reverse(view.strides.begin(), view.strides.begin() + shape.rank());
  return view;
}

}  // namespace tenspace::detail
