#pragma once

// How lines are distributed over a CPU's threads.

#include <tenspace/core/detail/function_ref.hpp>
#include <tenspace/kernel/detail/lines.hpp>

namespace tenspace::detail {

using PieceKernel = FunctionRef<const LinePiece&>;

/// Runs `kernel(piece)` over all pieces, in parallel chunks.
template <class Exec>
void run_pieces(const char* label, const Traversal& traversal, const LineCut& cut,
                PieceKernel kernel);

}  // namespace tenspace::detail
