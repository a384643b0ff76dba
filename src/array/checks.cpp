#include <cmath>

#include <tenspace/array/factories.hpp>
#include <tenspace/array/reductions.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

void require_grid_rank(const char* call, int grid_rank, const Shape& shape) {
  if (shape.rank() != grid_rank) {
    throw ShapeError(message(call, ": a stencil of rank ", grid_rank, " got shape ", shape));
  }
}

void check_outputs(const char* call, std::span<const RawTensor* const> outputs, const Shape& shape,
                   bool may_broadcast) {
  const Shape& target = outputs.front()->shape;
  if (may_broadcast) {
    require_broadcastable(call, shape, target);
  } else {
    require_same_shape(call, target, shape);
  }
  for (std::size_t k = 1; k < outputs.size(); ++k) {
    require_same_shape(call, target, outputs[k]->shape);
    for (std::size_t before = 0; before < k; ++before) {
      if (shares_memory(*outputs[before], *outputs[k])) {
        throw ValueError(message(call, ": outputs ", before, " and ", k, " share memory"));
      }
    }
  }
}

bool is_unsafe_in_place(std::span<const Operand> operands, int output_count) {
  for (const Operand& output : operands.first(output_count)) {
    for (const Operand& input : operands.subspan(output_count)) {
      if (!input.is_shifted && same_entries(*input.array, *output.array)) continue;
      if (shares_memory(*input.array, *output.array)) return true;
    }
  }
  return false;
}

Kokkos::LayoutStride view_layout(const RawTensor& array, int rank) {
  if (array.shape.rank() != rank) {
    throw ShapeError(message("view<", rank, ">: the tensor has shape ", array.shape));
  }
  Kokkos::LayoutStride layout;
  for (int axis = 0; axis < rank; ++axis) {
    if (array.strides[axis] < 0) {
      throw ValueError(message("view<", rank, ">: axis ", axis,
                               " runs backwards, which a Kokkos View cannot; use a copy()"));
    }
    layout.dimension[axis] = array.shape[axis];
    layout.stride[axis] = array.strides[axis];
  }
  return layout;
}

void require_one_entry(const Shape& shape) {
  if (shape.size() != 1) throw ShapeError(message("item: expected one entry, got shape ", shape));
}

void require_value_count(const Shape& shape, std::size_t count) {
  if (static_cast<Index>(count) != shape.size()) {
    throw ShapeError(message("shape ", shape, " needs ", shape.size(), " values, got ", count));
  }
}

void require_entries(const char* call, const Shape& shape) {
  if (shape.size() == 0) throw ValueError(message(call, ": shape ", shape, " has no entries"));
}

Index arange_count(double start, double stop, double step) {
  const double count = std::ceil((stop - start) / step);
  if (!std::isfinite(count) || !std::isfinite(step) || count >= 0x1p63) {
    throw ValueError(
        message("arange: cannot go from ", start, " to ", stop, " in steps of ", step));
  }
  return count > 0 ? static_cast<Index>(count) : 0;
}

}  // namespace tenspace::detail
