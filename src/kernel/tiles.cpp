#include <algorithm>
#include <vector>

#include <tenspace/kernel/detail/cpu/tiles.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>

#include "core/chunks.hpp"
#include "kernel/copy_box.hpp"
#include "kernel/loops.hpp"

namespace tenspace::detail {
namespace {

bool has_short_rows(const Traversal& traversal) {
  return traversal.loop_count > 1 && traversal.extents.back() < host::short_row;
}

bool has_strides(const Placement& placement, const Strides& strides,
                 const std::array<Index, max_rank>& extents) {
  for (int loop = 0; loop < max_rank; ++loop) {
    if (extents[loop] > 1 && placement.strides[loop] != strides[loop]) return false;
  }
  return true;
}

/// What a thread keeps from tile to tile, with one of each for every operand.
struct TileWorkspace {
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };

  std::byte* buffer(std::size_t operand, Index bytes) {
    if (buffers.size() <= operand) buffers.resize(operand + 1);
    const auto lines = static_cast<std::size_t>(divide_up(bytes, sizeof(CacheLine)));
    if (buffers[operand].size() < lines) buffers[operand].resize(lines);
    return reinterpret_cast<std::byte*>(buffers[operand].data());
  }

  std::vector<Placement> in_memory;
  std::vector<TileOperand> tile_operands;
  std::vector<std::vector<CacheLine>> buffers;
};

}  // namespace

bool needs_tiles(const Traversal& traversal) {
  return !traversal.has_unit_stride || has_short_rows(traversal);
}

Tiling::Tiling(const Traversal& traversal, std::span<const Operand> operands, int output_count)
    : whole_(traversal),
      operands_(operands),
      output_count_(output_count),
      // Positions are computed from the loops' indices, and cannot be packed.
      joins_rows_(has_short_rows(traversal) &&
                  std::none_of(operands.begin(), operands.end(), [](const Operand& operand) {
                    return operand.use == Use::nowhere;
                  })) {
  const auto& extents = whole_.extents;
  const bool has_transpose = pair_transposed_loops(whole_, operands);
  Index room = has_transpose ? host::transpose_tile_entries : host::chunk_entries;
  const Index widest =
      has_transpose ? std::max(host::transpose_tile_columns, room / extents[innermost_loop - 1])
                    : room;
  for (int loop = innermost_loop; loop >= 0; --loop) {
    sides_[loop] = std::min(extents[loop], loop == innermost_loop ? widest : room);
    room /= sides_[loop];
    count_ *= divide_up(extents[loop], sides_[loop]);
  }
}

void Tiling::visit(Index number, Visitor visitor) const {
  std::array<Index, max_rank> corner{};
  std::array<Index, max_rank> extents{};
  Index rest = number;
  for (int loop = innermost_loop; loop >= 0; --loop) {
    const Index tiles = divide_up(whole_.extents[loop], sides_[loop]);
    corner[loop] = rest % tiles * sides_[loop];
    rest /= tiles;
    extents[loop] = std::min(sides_[loop], whole_.extents[loop] - corner[loop]);
  }
  const Shape box{std::span<const Index>(extents)};
  const Index entries = box.size();
  const Strides packed = row_major_strides(box);

  static thread_local TileWorkspace workspace;
  auto& in_memory = workspace.in_memory;
  auto& tile_operands = workspace.tile_operands;
  in_memory.clear();
  tile_operands.clear();
  for (const Operand& operand : operands_) {
    Placement placement = whole_.place(*operand.array);
    for (int loop = 0; loop < max_rank; ++loop)
      placement.start += corner[loop] * placement.strides[loop];
    in_memory.push_back(placement);
    const bool suits =
        joins_rows_ ? has_strides(placement, packed, extents) : placement.strides.back() == 1;
    if (operand.is_streamed() && !suits) {
      const int bytes = operand.array->entry_bytes;
      placement = {workspace.buffer(tile_operands.size(), entries * bytes), 0, packed};
      if (std::ssize(tile_operands) >= output_count_)
        copy_box(extents, bytes, in_memory.back(), placement);
    }
    tile_operands.push_back({operand.array, placement});
  }

  Traversal tile = without_loops({entries});
  tile.has_unit_stride = true;
  tile.tile_operands = tile_operands;
  if (joins_rows_) {
    tile.extents.back() = entries;
  } else {
    tile.extents = extents;
  }
  visitor(tile, number);

  for (int k = 0; k < output_count_; ++k) {
    if (tile_operands[k].placement.data == in_memory[k].data) continue;
    copy_box(extents, operands_[k].array->entry_bytes, tile_operands[k].placement, in_memory[k]);
  }
}

template <class Exec>
void for_each_tile(const char* label, const Tiling& tiling, Tiling::Visitor visitor) {
  host::run_chunks<Exec>(label, tiling.count(),
                         [&](Index number) { tiling.visit(number, visitor); });
}

#define TENSPACE_INSTANTIATE(Exec) \
  template void for_each_tile<Exec>(const char*, const Tiling&, Tiling::Visitor);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
