#pragma once

// Reductions and scans along axes are segmented: they see an array as lines (1-D fibres). A line
// may be cut into pieces, whose partial results a later pass combines. The cut depends on the shape
// and the strides alone.

#include <bit>

#include <tenspace/core/layout.hpp>
#include <tenspace/kernel/detail/source.hpp>
#include <tenspace/kernel/reducer.hpp>

namespace tenspace::detail {

/// What a launcher needs of the distribution of its lines over threads.
struct LineNeeds {
  int team_size = 0;           ///< 0 for the CPU's kernels
  int entries_per_thread = 1;  ///< the fewest that are worth a GPU thread
  Index enough_teams = 0;      ///< with this many, lines are not cut
  bool is_sequential = false;  ///< one thread must walk each line whole
  int ample_entries = 0;       ///< a GPU thread gets this many, if enough teams remain
};

struct LineCut {
  AxisSet axes;  ///< merged into one line
  Index length = 1;
  Index count = 1;
  bool runs_along_memory = true;

  Index piece_length = 1;
  Index pieces = 1;
  int threads_per_line = 1;
  int lines_per_team = 1;

  Index teams() const { return divide_up(count, lines_per_team) * pieces; }

  /// The shape of an array with one entry for each piece of each line, and the axis of the pieces.
  Shape totals_shape(const Shape& shape) const;
  int piece_axis() const { return std::countr_zero(axes.to_ulong()); }
};

/// Lays lines along as many of `axes` as can be merged. `shape` has entries, and `axes` is not
/// empty.
LineCut cut_lines(const Shape& shape, std::span<const Operand> operands, AxisSet axes,
                  const LineNeeds& needs);

/// The loop along the lines is the innermost, unless the CPU `walks_across` them.
Traversal plan_lines(const Shape& shape, std::span<const Operand> operands, const LineCut& cut,
                     bool walks_across, int packet_width = 1);

/// An array with one entry for each piece of each line.
template <class T>
struct PieceArray {
  T* data;
  Offsets<max_rank, Index> offset;
  Index piece_stride;

  template <class P>
  TENSPACE_INLINE T& operator()(const P& point, Index piece) const {
    return data[offset.exact(point) + piece * piece_stride];
  }
};

/// The host's description of a PieceArray.
struct PieceLayout {
  PieceLayout(const RawTensor& totals, const LineCut& cut)
      : first_pieces(narrow(totals, cut.piece_axis(), 0, 1)),
        piece_stride(totals.strides[cut.piece_axis()]) {}

  template <class T>
  PieceArray<T> bind(const Binder<max_rank>& binder) const {
    return {first_pieces.entries<T>(), binder.offsets(binder.traversal.place(first_pieces)),
            piece_stride};
  }

  RawTensor first_pieces;
  Index piece_stride;
};

/// The totals of an earlier pass, as the source of the next.
template <class Value>
struct Totals {
  using value_type = Value;
  static constexpr int operand_count = 1;
  static constexpr int widest_entry = sizeof(Value);
  static constexpr int loaded_bytes = sizeof(Value);
  static constexpr bool is_stencil = false;

  RawTensor array;

  void collect(Operand*& next) const { *next++ = {&array}; }

  template <class Binder>
  auto bind(const Binder& binder) const {
    return binder.template accessor<const Value>(array);
  }
};

/// What one pass of a scan does with each entry.
template <Reducer R>
struct ScanPass {
  using Value = typename R::value_type;

  R reducer;
  bool is_for_totals;  ///< of the pieces; the other pass writes the results
  bool is_exclusive;

  TENSPACE_INLINE bool starts_anew(Index piece) const { return is_for_totals || piece == 0; }

  /// Takes `running` past one entry, and returns the total that belongs at its index.
  TENSPACE_INLINE Value advance(Value& running, const Value& entry) const {
    const Value before = running;
    running = reducer.join(before, entry);
    return is_exclusive ? before : running;
  }
};

}  // namespace tenspace::detail
