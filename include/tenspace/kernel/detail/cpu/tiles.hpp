#pragma once

// How the CPU's maps and reductions deal with transposed, strided and broadcast arrays, and with
// short rows. Such operands are packed into a buffer one tile at a time, so each formula needs only
// one loop, with unit strides.

#include <tenspace/kernel/detail/cpu/rows.hpp>

namespace tenspace::detail {

/// Whether rows are too short, or not contiguous in all operands.
bool needs_tiles(const Traversal& traversal);

/// Cache blocking: cuts a traversal into tiles that fit the cache, by its shape and strides alone.
class Tiling {
 public:
  /// Gets the traversal of one tile, which has unit strides, and the tile's number.
  using Visitor = FunctionRef<const Traversal& /*tile*/, Index /*number*/>;

  /// The first `output_count` operands are written in full. They all outlive the tiling.
  Tiling(const Traversal& traversal, std::span<const Operand> operands, int output_count);

  Index count() const { return count_; }
  void visit(Index number, Visitor visitor) const;

 private:
  Traversal whole_;
  std::span<const Operand> operands_;
  int output_count_;
  std::array<Index, max_rank> sides_{};
  Index count_ = 1;
  bool joins_rows_;  ///< into one loop
};

template <class Exec>
void for_each_tile(const char* label, const Tiling& tiling, Tiling::Visitor visitor);

/// Runs the row kernel `kernel_for(tile)` over the rows of each tile, whose number is its chunk.
template <class Exec, class KernelFor>
void run_tiles(const char* label, const Tiling& tiling, const KernelFor& kernel_for) {
  for_each_tile<Exec>(label, tiling, [&](const Traversal& tile, Index number) {
    visit_rows(tile, 0, tile.size(), number, kernel_for(tile));
  });
}

}  // namespace tenspace::detail
