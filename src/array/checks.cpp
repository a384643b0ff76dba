#include <cmath>

#include <tenspace/array/detail/ufunc_methods.hpp>
#include <tenspace/array/indexing/scatter_add.hpp>
#include <tenspace/array/point_values.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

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

void require_entries(const char* call, const Shape& shape, AxisSet axes) {
  if (entries_along(shape, axes) == 0) {
    throw ValueError(message(call, ": shape ", shape, " has no entries along the reduced axes"));
  }
}

void require_one_axis(const char* call, AxisSet axes) {
  if (axes.count() > 1) {
    throw ValueError(message(
        call,
        ": is not associative, so it can fold along only one axis; reduce the axes one at a time"));
  }
}

double degrees_of_freedom(const char* call, Index count, Index ddof) {
  if (count <= ddof) {
    throw ValueError(message(call, ": needs more than ", ddof, " entries, got ", count));
  }
  return static_cast<double>(count) - static_cast<double>(ddof);
}

void check_segments(const char* call, const Shape& shape, int axis, const Shape& starts,
                    const IndexBounds& bounds) {
  require_rank("reduceat (the starts)", 1, starts);
  if (starts.size() > 0 && (bounds.lowest < 0 || bounds.highest >= shape[axis])) {
    throw IndexError(message(call, ".reduceat: index ",
                             bounds.lowest < 0 ? bounds.lowest : bounds.highest,
                             " is out of range for axis ", axis, " of shape ", shape));
  }
}

void require_trailing_block(const Shape& shape, const Shape& block) {
  if (shape.rank() < block.rank() ||
      !std::equal(block.begin(), block.end(), shape.end() - block.rank())) {
    throw ShapeError(message("blocks: shape ", shape, " does not end with ", block));
  }
}

void require_no_misses(Index misses, const Shape& shape) {
  if (misses > 0) {
    throw IndexError(message("scatter_add: ", misses, " of the indices are out of range for shape ",
                             shape, "; to ignore them, pass OutOfRange::skip"));
  }
}

Order order_of(std::span<const Operand> operands) {
  bool is_any_column_major = false;
  for (const Operand& operand : operands) {
    if (!operand.is_streamed()) continue;
    Index previous = 0;
    for (int axis = 0; axis < operand.array->shape.rank(); ++axis) {
      const Index stride = std::abs(operand.array->strides[axis]);
      if (stride == 0 || operand.array->shape[axis] <= 1) continue;
      if (stride <= previous) return Order::c;
      is_any_column_major |= previous > 0;
      previous = stride;
    }
  }
  return is_any_column_major ? Order::fortran : Order::c;
}

Index arange_count(Index start, Index stop, Index step) {
  Index distance = 0;
  if (step == 0 ||
      __builtin_sub_overflow(std::max(start, stop), std::min(start, stop), &distance)) {
    throw ValueError(
        message("arange: cannot go from ", start, " to ", stop, " in steps of ", step));
  }
  return distance > 0 && (stop > start) == (step > 0) ? std::abs((distance - 1) / step) + 1 : 0;
}

Index arange_count(double start, double stop, double step) {
  const double count = std::ceil((stop - start) / step);
  if (!std::isfinite(count) || count >= 0x1p63) {
    throw ValueError(
        message("arange: cannot go from ", start, " to ", stop, " in steps of ", step));
  }
  const bool has_first =
      start != stop && (stop > start) == (step > 0);  // also for a count that underflows
  return has_first ? std::max<Index>(static_cast<Index>(count), 1) : 0;
}

}  // namespace tenspace::detail
