#pragma once

// How lines are distributed over the threads of a GPU's team (thread block).

#include <tenspace/kernel/detail/gpu/team.hpp>
#include <tenspace/kernel/detail/lines.hpp>

namespace tenspace::detail {

/// One piece of one line.
struct LinePiece {
  Vector<Index, max_rank> origin;
  Index piece;
  Index begin;
  Index end;
  bool exists = true;

  TENSPACE_INLINE Point<max_rank, Index, any_stride> along(Index position) const {
    auto index = origin;
    index.entries[max_rank - 1] = position;
    return {index};
  }
};

/// From a GPU thread to its work.
class LineLocator {
 public:
  LineLocator(const Traversal& traversal, const LineCut& cut)
      : extents_(innermost<max_rank>(traversal.extents.data())),
        count_(cut.count),
        piece_length_(cut.piece_length),
        teams_per_piece_(static_cast<int>(cut.teams() / cut.pieces)),
        group_bits_(std::countr_zero<unsigned>(cut.threads_per_line)),
        line_bits_(std::countr_zero<unsigned>(cut.lines_per_team)),
        runs_along_memory_(cut.runs_along_memory) {}

  /// For coalesced access, adjacent threads get adjacent entries: of one line, or of adjacent
  /// lines.
  TENSPACE_INLINE ThreadGroup group(int rank) const {
    const int size = 1 << group_bits_;
    if (runs_along_memory_) return {size, rank & (size - 1), 1};
    return {size, rank >> line_bits_, 1 << line_bits_};
  }

  /// The last team may have threads beyond the last line.
  TENSPACE_INLINE LinePiece piece(int team, int rank) const {
    const int piece = team / teams_per_piece_;
    const int own_line = runs_along_memory_ ? rank >> group_bits_ : rank & ((1 << line_bits_) - 1);
    Index line = (Index{team - piece * teams_per_piece_} << line_bits_) + own_line;
    const Index begin = piece * piece_length_;
    const Index left = extents_[max_rank - 1] - begin;
    LinePiece result{{}, piece, begin, begin + (left < piece_length_ ? left : piece_length_)};
    result.exists = line < count_;
    if (!result.exists) line = 0;
    repeat<max_rank - 1>([&](int back) TENSPACE_FLAT {
      const Index extent = extents_[max_rank - 2 - back];
      Index outer = 0;
      if (line >= extent) outer = line / extent;  // most arrays need no division at all
      result.origin[max_rank - 2 - back] = line - outer * extent;
      line = outer;
    });
    return result;
  }

 private:
  Vector<Index, max_rank> extents_;
  Index count_;
  Index piece_length_;
  int teams_per_piece_;
  int group_bits_;
  int line_bits_;
  bool runs_along_memory_;
};

}  // namespace tenspace::detail
