#include <algorithm>

#include <tenspace/kernel/detail/cpu/rows.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/source.hpp>
#include <tenspace/kernel/detail/traversal.hpp>

#include "core/chunks.hpp"
#include "kernel/loops.hpp"

namespace tenspace::detail {
namespace {

/// Cache blocking. Where a slice of the outermost loop is too large to stay in the cache until a
/// stencil reads it again, the chunks at one place in a band of slices run consecutively.
class ChunkOrder {
 public:
  explicit ChunkOrder(const Traversal& traversal) {
    if (traversal.loop_count < 2 || traversal.size() == 0) return;
    const Index slices = traversal.extents[max_rank - traversal.loop_count];
    const Index chunks =
        (traversal.size() / slices + host::chunk_entries / 2) / host::chunk_entries;
    if (chunks < fewest_chunks_per_slice) return;
    per_slice_ = chunks;
    count_ = chunk_count(traversal);
  }

  Index operator()(Index turn) const {
    const Index in_band = turn % (band * per_slice_);
    const Index start = turn - in_band;
    const Index slices = std::min(band, (count_ - start) / per_slice_);
    if (in_band >= slices * per_slice_) return turn;
    return start + in_band % slices * per_slice_ + in_band / slices;
  }

 private:
  static constexpr Index fewest_chunks_per_slice = 4;
  // Thin, so that a thread keeps to the pages that it first touched (NUMA locality).
  static constexpr Index band = 16;

  Index per_slice_ = 1;
  Index count_ = 0;  // of the chunks that change places
};

}  // namespace

Index Traversal::start(const RawTensor& array) const {
  const int rank = window.shape.rank();
  Index offset = 0;
  for (int axis = 0; axis < rank; ++axis) {
    offset += window.origin[axis] * array.broadcast_stride(axis, rank);
  }
  return offset;
}

Placement Traversal::place(const RawTensor& array) const {
  for (const TileOperand& tile_operand : tile_operands) {
    if (tile_operand.array == &array) return tile_operand.placement;
  }
  Placement placement{array.data, start(array), {}};
  for (int loop = 0; loop < max_rank; ++loop) placement.strides[loop] = stride(array, loop);
  return placement;
}

Traversal plan_entrywise(const Window& window, std::span<const Operand> operands,
                         int packet_width) {
  Traversal traversal = without_loops(window);
  add_merged_loops(traversal, in_memory_order(window.shape, operands), operands);
  find_fast_paths(traversal, operands, packet_width);
  return traversal;
}

bool pair_transposed_loops(Traversal& traversal, std::span<const Operand> operands) {
  const auto is_long = [&](int loop) { return traversal.extents[loop] >= gpu::warp_square_side; };
  if (!is_long(innermost_loop)) return false;
  for (const Operand& operand : operands) {
    if (!operand.is_streamed()) continue;
    const auto distance = [&](int loop) {
      return std::abs(traversal.stride(*operand.array, loop));
    };
    if (distance(innermost_loop) < gpu::warp_square_side) continue;
    for (int loop = innermost_loop - 1; loop >= max_rank - traversal.loop_count; --loop) {
      if (distance(loop) == 0 || distance(loop) > 2 || !is_long(loop)) continue;
      swap_loops(traversal, loop, innermost_loop - 1);
      return true;
    }
  }
  return false;
}

Traversal plan_stencil(const Window& window, std::span<const Operand> operands, int packet_width) {
  Traversal traversal = without_loops(window);
  for (int axis = window.shape.rank() - 1; axis >= 0; --axis) add_outer_loop(traversal, axis);
  find_fast_paths(traversal, operands, packet_width);
  return traversal;
}

Index chunk_count(const Traversal& traversal) {
  return divide_up(traversal.size(), host::chunk_entries);
}

void visit_rows(const Traversal& traversal, Index first, Index count, Index chunk,
                RowKernel kernel) {
  const auto& extents = traversal.extents;
  std::array<Index, max_rank> index{};
  for (int loop = innermost_loop; first > 0; --loop) {
    index[loop] = first % extents[loop];
    first /= extents[loop];
  }
  while (true) {
    const Index begin = index[innermost_loop];
    const Index in_row = std::min(count, extents[innermost_loop] - begin);
    kernel(index.data(), begin, begin + in_row, chunk);
    count -= in_row;
    if (count == 0) return;
    index[innermost_loop] = 0;
    for (int loop = innermost_loop - 1; ++index[loop] == extents[loop]; --loop) index[loop] = 0;
  }
}

template <class Exec>
void run_rows(const char* label, const Traversal& traversal, RowKernel kernel) {
  const Index size = traversal.size();
  const ChunkOrder chunk_at(traversal);
  host::run_chunks<Exec>(label, chunk_count(traversal), [&](Index turn) {
    const Index chunk = chunk_at(turn);
    const Index first = chunk * host::chunk_entries;
    visit_rows(traversal, first, std::min(host::chunk_entries, size - first), chunk, kernel);
  });
}

#define TENSPACE_INSTANTIATE(Exec) \
  template void run_rows<Exec>(const char*, const Traversal&, RowKernel);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
