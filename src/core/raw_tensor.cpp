#include <algorithm>

#include <tenspace/core/detail/raw_tensor.hpp>

namespace tenspace::detail {

Strides row_major_strides(const Shape& shape) {
  Strides strides{};
  Index stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<Index>(shape[axis], 1);
  }
  return strides;
}

bool RawTensor::is_contiguous() const {
  if (shape.size() == 0) return true;
  const Strides dense = row_major_strides(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

RawTensor RawTensor::selected(const Selection& selection) const {
  RawTensor view{buffer, data, entry_bytes, selected_shape(shape, selection), {}};
  int kept = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (view.shape.size() > 0) view.data += selection[axis].start * strides[axis] * entry_bytes;
    if (selection[axis].keeps_axis) view.strides[kept++] = strides[axis] * selection[axis].step;
  }
  return view;
}

RawTensor RawTensor::transposed() const {
  RawTensor view = *this;
  view.shape = reversed(shape);
  std::reverse(view.strides.begin(), view.strides.begin() + shape.rank());
  return view;
}

}  // namespace tenspace::detail
