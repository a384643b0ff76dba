#pragma once

// How lines are distributed over a CPU's threads.

#include <tenspace/kernel/detail/cpu/blocks.hpp>
#include <tenspace/kernel/detail/lines.hpp>

namespace tenspace::detail {

/// One piece of each of a few neighbouring lines. The lines are the rows of its blocks if they run
/// along memory, and otherwise the columns.
struct LineBundle {
  const BlockWalker& walker;
  Box box;
  Index piece;
  Index count;
  Index place;        ///< of the first line's piece, in the array of all pieces
  Index line_stride;  ///< in that array

  void visit(BlockKernel kernel) const { walker.visit(box, 0, kernel); }
};

/// Runs `kernel` on all bundles, in parallel. The first `output_count` operands are written at
/// each point, and the next one is `pieces.first_pieces`.
template <class Exec>
void run_bundles(const char* label, const Shape& shape, std::span<const Operand> operands,
                 int output_count, Columns columns, const LineCut& cut, const PieceLayout& pieces,
                 FunctionRef<const LineBundle&> kernel);

}  // namespace tenspace::detail
