#pragma once

// How lines are distributed over a CPU's threads.

#include <tenspace/kernel/detail/lines.hpp>

namespace tenspace::detail {

using PieceFunction = void (*)(const void* context, const LinePiece& piece);

template <class Exec>
void for_each_piece(const char* label, const Traversal& traversal, const LineCut& cut,
                    PieceFunction function, const void* context);

/// Runs `kernel(piece)` over all pieces, in parallel chunks.
template <class Exec, class Kernel>
void run_pieces(const char* label, const Traversal& traversal, const LineCut& cut,
                const Kernel& kernel) {
  const PieceFunction call = [](const void* context, const LinePiece& piece) {
    (*static_cast<const Kernel*>(context))(piece);
  };
  for_each_piece<Exec>(label, traversal, cut, call, &kernel);
}

}  // namespace tenspace::detail
