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

bool have_common_strides(const Traversal& traversal, std::span<const Operand> operands) {
  for (int loop = max_rank - traversal.loop_count; loop < max_rank; ++loop) {
    const Index first = traversal.stride(*operands.front().array, loop);
    for (const Operand& operand : operands) {
      if (operand.is_streamed() && traversal.stride(*operand.array, loop) != first) return false;
    }
  }
  return true;
}

Traversal plan_row_major(const Shape& shape, std::span<const Operand> operands) {
  Traversal traversal = without_loops({shape});
  add_merged_loops(traversal, in_memory_order(shape, {}), operands);
  return traversal;
}

LaneSplit split_into_lanes(Traversal& traversal, int lane_loop, int lanes) {
  auto& extents = traversal.extents;
  constexpr int row_loop = innermost_loop - 1;
  constexpr Index row_length = Index{8} * gpu::warp_size;
  const bool is_vector = traversal.loop_count == 1 && extents.back() > row_length * lanes;
  const bool has_rows = extents.back() >= gpu::warp_size && extents[row_loop] >= Index{4} * lanes;
  const auto longest = std::max_element(extents.begin(), extents.end()) - extents.begin();
  const auto loop = is_vector || has_rows ? row_loop : longest;
  LaneSplit split{{}, is_vector ? extents.back() : extents[loop]};
  Index lane_step = 1;
  if (is_vector) {  // as rows, of which the last may be short
    traversal.axes[loop] = traversal.axes.back();
    extents[loop] = divide_up(split.extent, row_length);
    extents.back() = lane_step = row_length;
    split.position.back() = 1;
  }
  extents[loop] = divide_up(extents[loop], lanes);
  traversal.steps[loop] = lane_step * lanes;
  if (!is_vector && !has_rows) {  // far apart, so that adjacent threads still get adjacent entries
    lane_step = extents[loop];
    traversal.steps[loop] = 1;
  }
  split.position[loop] = traversal.steps[loop];
  split.position[lane_loop] = traversal.steps[lane_loop] = lane_step;
  extents[lane_loop] = lanes;
  traversal.axes[lane_loop] = traversal.axes[loop];
  traversal.loop_count = max_rank - lane_loop;
  return split;
}

template <class Exec>
void acquire(std::span<const Operand> operands, int output_count) {
  [[maybe_unused]] const QueueBase* queue = nullptr;
  if constexpr (!is_host<Exec>) queue = &current_queue_state<Exec>();  // asks the driver each time
  for (const Operand& operand : operands) {
    const Access access = output_count-- > 0 ? Access::write : Access::read;
    const Extent extent = operand.is_streamed() ? Extent::array : Extent::buffer;
    if constexpr (is_host<Exec>) {
      acquire<Exec>(*operand.array, access, extent);
    } else {
      acquire_on_device(*queue, *operand.array, access, extent);
    }
  }
}

#define TENSPACE_INSTANTIATE(Exec) template void acquire<Exec>(std::span<const Operand>, int);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
