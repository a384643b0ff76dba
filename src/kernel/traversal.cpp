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
  const bool has_rows = extents.back() >= gpu::warp_size && extents[row_loop] >= Index{4} * lanes;
  int loop =
      has_rows ? row_loop : static_cast<int>(std::ranges::max_element(extents) - extents.begin());
  LaneSplit split{{}, extents[loop]};

  // Lanes lie a run of iterations apart: far enough that each load of a warp uses whole sectors,
  // and near enough that the warp keeps to one stretch of memory.
  constexpr Index sector_entries = 8;
  Index inner = 1;
  for (int k = loop + 1; k < max_rank; ++k) inner *= extents[k];
  const Index run = inner == 1 ? gpu::warp_size : divide_up(sector_entries, inner);
  Index lane_step = run;
  if (run > 1 &&
      (split.extent <= run * lanes || max_rank - traversal.loop_count == lane_loop + 1)) {
    // One run is enough, or no loop is free for more.
    lane_step = extents[loop] = divide_up(split.extent, lanes);
    split.position[loop] = 1;
  } else {
    if (run > 1) {
      for (int k = lane_loop + 1; k < loop; ++k) {
        extents[k] = extents[k + 1];
        traversal.axes[k] = traversal.axes[k + 1];
      }
      extents[loop] = run;
      split.position[loop--] = 1;
    }
    extents[loop] = divide_up(split.extent, run * lanes);
    split.position[loop] = traversal.steps[loop] = run * lanes;
  }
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
