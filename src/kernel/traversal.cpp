#include <algorithm>

#include <tenspace/kernel/detail/source.hpp>
#include <tenspace/kernel/detail/traversal.hpp>

#include "kernel/loops.hpp"

namespace tenspace::detail {

Index Traversal::start(const RawTensor& array) const {
  const int rank = window.shape.rank();
  Index offset = 0;
  for (int axis = 0; axis < rank; ++axis) {
    offset += window.origin[axis] * array.broadcast_stride(axis, rank);
  }
  return offset;
}

Placement Traversal::place(const RawTensor& array) const {
  Placement placement{displaced(array.data, start(array) * array.entry_bytes), {}};
  for (int loop = max_rank - loop_count; loop < max_rank; ++loop) {
    placement.strides[loop] = stride(array, loop);
  }
  return placement;
}

Traversal plan_entrywise(const Window& window, std::span<const Operand> operands,
                         int packet_width) {
  Traversal traversal = without_loops(window);
  add_merged_loops(traversal, in_memory_order(window.shape, operands), operands);
  find_fast_paths(traversal, operands, packet_width);
  return traversal;
}

bool pair_transposed_loops(Traversal& traversal, std::span<const Operand> operands) {
  const auto is_long = [&](int loop) { return traversal.extents[loop] >= gpu::warp_square_side; };
  if (!is_long(innermost_loop)) return false;
  for (const Operand& operand : operands) {
    if (!operand.is_streamed()) continue;
    const auto distance = [&](int loop) {
      return std::abs(traversal.stride(*operand.array, loop));
    };
    if (distance(innermost_loop) < gpu::warp_square_side) continue;
    for (int loop = innermost_loop - 1; loop >= max_rank - traversal.loop_count; --loop) {
      if (distance(loop) == 0 || distance(loop) > 2 || !is_long(loop)) continue;
      swap_loops(traversal, loop, innermost_loop - 1);
      return true;
    }
  }
  return false;
}

Traversal plan_row_major(const Shape& shape, std::span<const Operand> operands) {
  Traversal traversal = without_loops({shape});
  add_merged_loops(traversal, in_memory_order(shape, {}), operands);
  return traversal;
}

LaneSplit split_into_lanes(Traversal& traversal, int lane_loop, int lanes) {
  auto& extents = traversal.extents;
  // Elsewhere the lanes lie far apart, so that adjacent threads still get adjacent entries.
  const bool takes_rows =
      extents[innermost_loop] >= gpu::warp_size && extents[innermost_loop - 1] >= Index{4} * lanes;
  const auto loop = takes_rows ? innermost_loop - 1
                               : std::max_element(extents.begin(), extents.end()) - extents.begin();
  LaneSplit split{{}, extents[loop]};
  extents[loop] = divide_up(split.extent, lanes);
  if (!takes_rows && extents[loop] > Index{16} * gpu::warp_size) {  // keeps the lanes aligned
    extents[loop] = divide_up(extents[loop], gpu::warp_size) * gpu::warp_size;
  }
  extents[lane_loop] = lanes;
  traversal.axes[lane_loop] = traversal.axes[loop];
  split.position[loop] = traversal.steps[loop] = takes_rows ? lanes : 1;
  split.position[lane_loop] = traversal.steps[lane_loop] = takes_rows ? 1 : extents[loop];
  traversal.loop_count = max_rank - lane_loop;
  return split;
}

template <class Exec>
void acquire(std::span<const Operand> operands, int output_count) {
  for (const Operand& operand : operands) {
    acquire<Exec>(*operand.array, output_count-- > 0 ? Access::write : Access::read,
                  operand.is_streamed() ? Extent::array : Extent::buffer);
  }
}

#define TENSPACE_INSTANTIATE(Exec) template void acquire<Exec>(std::span<const Operand>, int);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
