#pragma once

// The part of a launch that does not depend on the formula: in what order to visit the entries,
// and which fast paths the operands allow.

#include <optional>
#include <span>

#include <tenspace/core/detail/raw_tensor.hpp>

namespace tenspace::detail {

/// Where a kernel touches an array, relative to the point that it is working on.
enum class Use {
  at_point,
  anywhere,  ///< by gather or scatter, whatever the array's shape
  nowhere,   ///< only its offsets are used, which count from its `data` as a number
};

/// An array that a kernel touches.
struct Operand {
  const RawTensor* array = nullptr;
  Use use = Use::at_point;

  /// Whether its layout decides how fast a traversal is.
  bool is_streamed() const { return use == Use::at_point; }

  bool reads(const RawTensor& other) const {
    return use != Use::nowhere && shares_memory(*array, other);
  }

  /// The stride along `axis` of a kernel of rank `rank`.
  Index stride(int axis, int rank) const {
    return use == Use::anywhere ? 0 : array->broadcast_stride(axis, rank);
  }
};

/// The block of `shape` that starts at `origin`.
struct Window {
  Shape shape;
  std::array<Index, max_rank> origin{};
};

/// Where a traversal finds an array: its first entry, and a stride for each loop.
struct Placement {
  std::byte* data;
  Strides strides;

  bool operator==(const Placement&) const = default;
};

struct Traversal {
  Window window;

  /// The loops, innermost last, after leading loops of extent 1.
  std::array<Index, max_rank> extents{};
  /// For each loop, the axis of the window whose strides it follows, or -1.
  std::array<int, max_rank> axes{};
  /// For each loop, how far one iteration moves along that axis.
  std::array<Index, max_rank> steps{};
  int loop_count = 0;

  bool has_unit_stride = false;  ///< in every operand, along the innermost loop
  bool is_aligned = false;       ///< every row of every operand starts on a packet
  bool has_packet_rows = false;  ///< of whole packets, in operands that are aligned or broadcast
  bool fits_32_bits = false;     ///< every index and every offset

  Index size() const { return window.shape.size(); }

  Index stride(const RawTensor& array, int loop) const {
    return axes[loop] < 0 ? 0
                          : array.broadcast_stride(axes[loop], window.shape.rank()) * steps[loop];
  }

  /// The offset of the window's first entry in `array`.
  Index start(const RawTensor& array) const;

  Placement place(const RawTensor& array) const;
};

/// Orders the loops by stride, and collapses the axes that are contiguous in all operands.
Traversal plan_entrywise(const Window& window, std::span<const Operand> operands, int packet_width);

/// If an operand is transposed, that is, contiguous along another loop than the innermost, moves
/// that loop next to the innermost and returns true.
bool pair_transposed_loops(Traversal& traversal, std::span<const Operand> operands);

bool have_common_strides(const Traversal& traversal, std::span<const Operand> operands);

/// Keeps the loops in row-major order, for work whose order matters.
Traversal plan_row_major(const Shape& shape, std::span<const Operand> operands);

/// The points that a GPU thread takes along one loop, which all have index `lane` on a further,
/// outermost loop. A point exists if its position is below `extent`.
struct LaneSplit {
  Strides position;  ///< as a stride for each loop
  Index extent;
};

/// Splits one loop into `lanes` lanes on loop `lane_loop`, which is free, and the rest.
LaneSplit split_into_lanes(Traversal& traversal, int lane_loop, int lanes);

}  // namespace tenspace::detail
