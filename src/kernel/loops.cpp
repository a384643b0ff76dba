#include "kernel/loops.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace tenspace::detail {

AxisList in_memory_order(const Shape& shape, std::span<const Operand> operands) {
  const int rank = shape.rank();
  AxisList axes;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (shape[axis] != 1) axes.push_back(axis);
  }
  const auto leader = std::find_if(operands.begin(), operands.end(), [&](const Operand& operand) {
    const auto varies_along = [&](int axis) { return operand.stride(axis, rank) != 0; };
    return operand.is_streamed() && std::all_of(axes.begin(), axes.end(), varies_along);
  });
  if (leader == operands.end()) return axes;
  const auto is_denser = [&](int a, int b) {
    return std::abs(leader->stride(a, rank)) < std::abs(leader->stride(b, rank));
  };
  for (int* next = axes.begin(); next != axes.end(); ++next) {  // stable, and allocates nothing
    std::rotate(std::upper_bound(axes.begin(), next, *next, is_denser), next, next + 1);
  }
  return axes;
}

bool is_one_run(const Shape& shape, std::span<const Operand> operands) {
  for (const Operand& operand : operands) {
    if (operand.use == Use::anywhere) continue;
    const RawTensor& array = *operand.array;
    if (array.shape.size() != shape.size() || !array.is_contiguous()) return false;
  }
  return true;
}

Traversal without_loops(const Window& window) {
  Traversal traversal{window};
  traversal.steps.fill(1);
  traversal.extents.fill(1);
  traversal.axes.fill(-1);
  return traversal;
}

void add_outer_loop(Traversal& traversal, int axis) {
  const int loop = innermost_loop - traversal.loop_count++;
  traversal.extents[loop] = traversal.window.shape[axis];
  traversal.axes[loop] = axis;
}

void add_merged_loops(Traversal& traversal, AxisList axes, std::span<const Operand> operands) {
  const int rank = traversal.window.shape.rank();
  const int loops_before = traversal.loop_count;
  for (const int axis : axes) {
    const int loop = max_rank - traversal.loop_count;
    const auto continues_loop = [&](const Operand& operand) {
      return operand.stride(axis, rank) ==
             operand.stride(traversal.axes[loop], rank) * traversal.extents[loop];
    };
    if (traversal.loop_count > loops_before &&
        std::all_of(operands.begin(), operands.end(), continues_loop)) {
      traversal.extents[loop] *= traversal.window.shape[axis];
    } else {
      add_outer_loop(traversal, axis);
    }
  }
}

void swap_loops(Traversal& traversal, int first, int second) {
  std::swap(traversal.extents[first], traversal.extents[second]);
  std::swap(traversal.axes[first], traversal.axes[second]);
}

void find_fast_paths(Traversal& traversal, std::span<const Operand> operands, int packet_width) {
  constexpr Index limit = std::numeric_limits<std::int32_t>::max();
  constexpr Index idle_threads = 1 << 12;  // the most that a launch adds to its last row
  traversal.has_unit_stride = traversal.is_aligned = true;
  traversal.has_packet_rows = traversal.extents.back() % packet_width == 0;
  traversal.fits_32_bits = traversal.window.shape.size() <= limit - idle_threads;
  for (const Operand& operand : operands) {
    const RawTensor& array = *operand.array;
    if (operand.use == Use::anywhere) {
      const auto [first, last] = byte_range(array);
      if (last - first > limit * array.entry_bytes) traversal.fits_32_bits = false;
      continue;
    }
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(array.data));
    Index misalignment = (address + traversal.start(array) * array.entry_bytes) &
                         (array.entry_bytes * packet_width - 1);
    Index reach = 0;
    for (int loop = max_rank - traversal.loop_count; loop < max_rank; ++loop) {
      const Index stride = traversal.stride(array, loop);
      reach += std::abs(stride) * (traversal.extents[loop] - 1);
      if (loop < innermost_loop) {
        misalignment |= stride & (packet_width - 1);
      } else if (stride != 1 && operand.is_streamed()) {
        traversal.has_unit_stride = false;
      }
    }
    if (misalignment != 0 && operand.is_streamed()) traversal.is_aligned = false;
    const Index along_row = operand.is_streamed() ? traversal.stride(array, innermost_loop) : 0;
    if (along_row != 0 && (along_row != 1 || misalignment != 0)) traversal.has_packet_rows = false;
    if (reach > limit) traversal.fits_32_bits = false;
  }
  if (!traversal.has_unit_stride) traversal.is_aligned = false;
}

}  // namespace tenspace::detail
