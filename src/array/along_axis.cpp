#include <tenspace/array/indexing/along_axis.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

RawTensor line_starts(const RawTensor& array, int axis, const Shape& indices,
                      const IndexBounds& bounds) {
  const int own = resolve_axis(array.shape, axis);
  require_rank("take_along_axis (the indices)", array.shape.rank(), indices);
  RawTensor starts = layout_of(with_extent(array.shape, own, 1), array.strides);
  try {
    broadcast("take_along_axis", starts.shape, indices);
  } catch (const ShapeError& error) {
    throw IndexError(error.what());
  }
  if (bounds.lowest <= bounds.highest) {
    for (const Index end : {bounds.lowest, bounds.highest}) resolve_index(array.shape, own, end);
  }
  return starts;
}

template <class Exec>
Tensor<Index, Exec> repeated_indices(Index extent, const Indices<Exec>& counts) {
  const auto [fewest, most] = bounds_of(counts);
  if (fewest < 0) throw ValueError(message("repeat: a count must not be negative, got ", fewest));
  require_broadcastable("repeat (the counts)", counts.shape(), extent);
  const Index bound = Shape{extent, std::max<Index>(most, 0)}.size();
  if (bound == 0) return {};
  if (fewest == most)
    return broadcast_to(arange<Index, Exec>(extent)(whole, newaxis), {extent, most}).flatten();
  const auto ends = cumsum(counts.tensor(), 0);
  return searchsorted(ends, Positions(Shape(ends(-1).item())), Side::right);
}

#define TENSPACE_INSTANTIATE(Exec) \
  template Tensor<Index, Exec> repeated_indices(Index, const Indices<Exec>&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
