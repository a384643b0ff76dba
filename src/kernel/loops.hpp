#pragma once

// The steps from which traversals are planned.

#include <tenspace/kernel/detail/traversal.hpp>

namespace tenspace::detail {

inline constexpr int innermost_loop = max_rank - 1;

/// Some axes, innermost first. Planning is on the path of every launch, so it allocates nothing.
class AxisList {
 public:
  void push_back(int axis) { axes_[count_++] = axis; }
  int* begin() { return axes_.data(); }
  int* end() { return axes_.data() + count_; }

 private:
  std::array<int, max_rank> axes_{};
  int count_ = 0;
};

/// The axes that are not 1 long, as they lie in the first operand that is not broadcast.
AxisList in_memory_order(const Shape& shape, std::span<const Operand> operands);

/// Whether all operands that move with the point have `shape`, and are contiguous and row-major.
bool is_one_run(const Shape& shape, std::span<const Operand> operands);

Traversal without_loops(const Window& window);
void add_outer_loop(Traversal& traversal, int axis);

/// Adds outer loops, and collapses axes that are contiguous in all operands.
void add_merged_loops(Traversal& traversal, AxisList axes, std::span<const Operand> operands);

void swap_loops(Traversal& traversal, int first, int second);
void find_fast_paths(Traversal& traversal, std::span<const Operand> operands, int packet_width);

}  // namespace tenspace::detail
