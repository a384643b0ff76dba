#pragma once

// The CPU's kernels work on blocks: a few rows of each operand. Walking over blocks is compiled
// once, so a formula costs the compiler only its inner loop. Transposed, strided and broadcast
// operands are packed into a buffer first, so that loop can count on unit strides.

#include <limits>

#include <tenspace/core/detail/function_ref.hpp>
#include <tenspace/kernel/detail/source.hpp>

namespace tenspace::detail {

/// Where an operand's entries are within a block. Strides count entries.
struct BlockOperand {
  std::byte* data;
  Index row_stride;
  Index column_stride;
};

struct RowBlock {
  Index rows;
  Index columns;
  const BlockOperand* operands;  ///< in the order in which they were collected
  Index first_row;               ///< within the box that is being visited
  Index first_column;
  Index tile;  ///< which unit of parallel work it belongs to
};

using BlockKernel = FunctionRef<const RowBlock&>;

/// What a kernel needs of the arrays that it reads or writes at its points.
enum class Columns {
  contiguous,
  strided,  ///< any stride will do, and the order of the loops stays
  copied,   ///< any stride will do, and transposed operands get tiles of their own shape
};

/// Where a row lies in the arrays of its stencils.
struct StencilRow {
  static constexpr Index far = std::numeric_limits<Index>::max();

  Index before = far;  ///< the fewest entries that precede its first column
  Index end = far;     ///< the first column that some array would lack
  Index beside = far;  ///< the fewest rows between it and an end of another axis
  bool follows_last_axis = true;
};

/// Turns arrays into accessors over one row of a block. It takes the operands in their order, and
/// never looks at the arrays themselves.
struct RowBinder {
  const BlockOperand*& next;
  Index row;
  StencilRow* stencils = nullptr;  ///< for them to narrow

  template <class T>
  Accessor<T, 1, Index> accessor(const RawTensor& /*array*/) const {
    const BlockOperand& operand = *next++;
    return {reinterpret_cast<T*>(operand.data) + row * operand.row_stride,
            {{{operand.column_stride}}}};
  }

  Counter<1, Index> counter(const RawTensor& /*layout*/) const {
    const BlockOperand& operand = *next++;
    return {reinterpret_cast<Index>(operand.data) + row * operand.row_stride,
            {{{operand.column_stride}}}};
  }

  template <class T>
  const T* table(const RawTensor& /*array*/) const {
    return reinterpret_cast<const T*>(next++->data);
  }
};

/// The formula of `source` along one row. Its operands are those of the block from `first` on.
template <Source S>
auto bind_row(const S& source, const RowBlock& block, Index row, int first = 0) {
  const BlockOperand* next = block.operands + first;
  return source.bind(RowBinder{next, row});
}

/// Runs `body(k)` for independent k from `first` to `end - 1`. A call keeps the body's variables
/// out of the loop, where g++ would give each lane a copy of them in memory.
template <class Body>
TENSPACE_HOT void run_simd(Index first, Index end, const Body& body) {
#pragma omp simd
  for (Index k = first; k < end; ++k) body(k);
}

/// A part of a traversal, by the first index and the extent along each loop.
struct Box {
  std::array<Index, max_rank> corner;
  std::array<Index, max_rank> extents;
};

/// Hands boxes of a traversal to a kernel, block by block and in order.
struct BlockWalker {
  const Traversal& traversal;
  std::span<const Operand> operands;
  int output_count;  ///< the first operands, which the kernel writes in full
  Columns columns;
  bool joins_rows = false;  ///< whether short rows are packed into one long row
  Index most_packed = 0;    ///< the entries of one operand, if not the usual number
  Index strip = 0;          ///< unless 0, each row reaches the kernel as a block of rows this long

  void visit(const Box& box, Index tile, BlockKernel kernel) const;
};

/// Cache blocking: cuts a traversal into tiles, the units of parallel work. They depend on its
/// shape and strides alone, so results do not depend on the number of threads.
class Tiling {
 public:
  /// It may reorder the loops. The arguments outlive it.
  Tiling(Traversal& traversal, std::span<const Operand> operands, int output_count,
         Columns columns);

  Index count() const { return count_; }

  /// Runs `kernel` on the blocks of all tiles, in parallel.
  template <class Exec>
  void run(const char* label, BlockKernel kernel) const;

  /// Runs `kernel` on tiles `first` to `end - 1`, on this thread.
  void visit(Index first, Index end, BlockKernel kernel) const;

 private:
  BlockWalker walker_;
  std::array<Index, max_rank> sides_;
  Index count_ = 1;
};

/// Runs `kernel` over the shape of the first operand, and writes the first `output_count`.
template <class Exec>
void map_blocks(const char* label, std::span<const Operand> operands, int output_count,
                Columns columns, BlockKernel kernel);

}  // namespace tenspace::detail
