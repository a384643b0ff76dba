#include <tenspace/array/indexing/along_axis.hpp>

#include "core/message.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace {

/// Writes a run's number where it starts, unless it is empty.
struct MarkRun {
  const Index* ends;
  Index* marks;

  TENSPACE_INLINE void operator()(Index run) const {
    const Index start = run == 0 ? 0 : ends[run - 1];
    if (start < ends[run]) marks[start] = run;
  }
};

/// Which run each position lies in, given where the runs end.
template <class Exec>
Tensor<Index, Exec> run_numbers(const Tensor<Index, Exec>& ends) {
  const auto marks = zeros<Index, Exec>(ends(-1).item());
  launch_tasks<Exec>("repeat", ends.size(), 1, MarkRun{ends.data(), marks.data()});
  return scan(Maximum<Index>{}, marks, 0);
}

}  // namespace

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
RawTensor repeated(const RawTensor& array, const Indices<Exec>& counts, int given_axis) {
  const char* const call = "repeat";
  const int axis = resolve_axis(array.shape, given_axis);
  const Index extent = array.shape[axis];
  const auto [fewest, most] = bounds_of(counts);
  if (fewest < 0) throw ValueError(message("repeat: a count must not be negative, got ", fewest));
  require_broadcastable("repeat (the counts)", counts.shape(), extent);
  const Index bound = Shape{extent, std::max<Index>(most, 0)}.size();
  if (bound == 0) return allocate<Exec>(with_extent(array.shape, axis, 0), array.entry_bytes);
  if (fewest < most || array.shape.rank() == max_rank) {  // which has no room for an axis of copies
    const auto ends = cumsum(broadcast_to(counts.tensor(), extent), 0);
    const Indices<Exec> sources(std::in_place, run_numbers(ends));
    return gather_entries(call, pick_along<Exec>(array, axis, sources));
  }
  const RawTensor slices = expand_dims(array, axis + 1);
  const RawTensor copies =
      allocate<Exec>(with_extent(slices.shape, axis + 1, most), array.entry_bytes);
  copy_entries<Exec>(call, slices, copies);
  return reshape(copies, with_extent(array.shape, axis, bound));
}

#define TENSPACE_INSTANTIATE(Exec) \
  template RawTensor repeated(const RawTensor&, const Indices<Exec>&, int);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
