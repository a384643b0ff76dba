#include <algorithm>
#include <vector>

#include <tenspace/kernel/detail/cpu/blocks.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/each.hpp>

#include "core/chunks.hpp"
#include "kernel/copy_box.hpp"
#include "kernel/loops.hpp"

namespace tenspace::detail {
namespace {

constexpr int row_loop = innermost_loop - 1;

/// One value for each operand. Launches are frequent, so few operands need no allocation.
template <class T>
class PerOperand {
 public:
  explicit PerOperand(std::size_t count) : many_(count > few_.size() ? count : 0) {}

  T& operator[](std::size_t k) { return values_[k]; }
  const T* data() const { return values_; }

 private:
  std::array<T, 24> few_;
  std::vector<T> many_;
  T* values_ = many_.empty() ? few_.data() : many_.data();
};

/// This thread's buffer for packing one operand.
std::byte* packing_buffer(std::size_t operand, Index bytes) {
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };
  thread_local std::vector<std::vector<CacheLine>> buffers;
  if (buffers.size() <= operand) buffers.resize(operand + 1);
  const auto lines = static_cast<std::size_t>(divide_up(bytes, sizeof(CacheLine)));
  if (buffers[operand].size() < lines) buffers[operand].resize(lines);
  return reinterpret_cast<std::byte*>(buffers[operand].data());
}

Index entries_of(const Box& box) {
  Index entries = 1;
  for (const Index extent : box.extents) entries *= extent;
  return entries;
}

/// The strides of a box whose entries lie one after another.
Strides packed_strides(const std::array<Index, max_rank>& extents) {
  Strides strides{};
  for (Index loop = innermost_loop, stride = 1; loop >= 0; stride *= extents[loop--]) {
    strides[loop] = extents[loop] > 1 || loop == innermost_loop ? stride : 0;
  }
  return strides;
}

/// One visit to a box.
class BoxVisit {
 public:
  BoxVisit(const BlockWalker& walker, const Box& whole, Index tile, BlockKernel kernel)
      : walker_(walker),
        whole_(whole),
        kernel_(kernel),
        places_(walker.operands.size()),
        in_block_(walker.operands.size()),
        block_{0, 0, in_block_.data(), 0, 0, tile} {}

  void in_place() {
    place(whole_);
    visit_planes(whole_.extents, first_loop());
  }

  /// Cuts `box` along its outermost loop until the packed operands fit the cache.
  void packed(Box box) {
    const Index room = walker_.most_packed > 0 ? walker_.most_packed : host::packed_entries;
    const Index entries = entries_of(box);
    if (entries <= room) return pack_and_visit(box, entries);
    int loop = first_loop();
    while (box.extents[loop] == 1) ++loop;
    const Index end = box.corner[loop] + box.extents[loop];
    const Index step = std::max<Index>(room / (entries / box.extents[loop]), 1);
    for (; box.corner[loop] < end; box.corner[loop] += step) {
      box.extents[loop] = std::min(step, end - box.corner[loop]);
      packed(box);
    }
  }

 private:
  int first_loop() const { return std::min(max_rank - walker_.traversal.loop_count, row_loop); }

  /// Writes each field where it is read from. Copying a Placement that was just filled would stall.
  void place(const Operand& operand, const Box& box, Placement& own) const {
    own = {operand.array->data, {}};
    if (operand.use == Use::anywhere) return;
    const Traversal& traversal = walker_.traversal;
    Index offset = traversal.start(*operand.array);
    for (int loop = first_loop(); loop < max_rank; ++loop) {
      const Index stride = traversal.stride(*operand.array, loop);
      offset += box.corner[loop] * stride;
      own.strides[loop] = box.extents[loop] > 1 ? stride : loop == innermost_loop ? 1 : 0;
    }
    own.data = displaced(own.data, offset * operand.array->entry_bytes);
  }

  void place(const Box& box) {
    for (std::size_t k = 0; const Operand& operand : walker_.operands)
      place(operand, box, places_[k++]);
    block_.first_row = box.corner[row_loop] - whole_.corner[row_loop];
    block_.first_column = box.corner[innermost_loop] - whole_.corner[innermost_loop];
  }

  void pack_and_visit(const Box& box, Index entries) {
    place(box);
    const Strides dense = packed_strides(box.extents);
    const auto operands = walker_.operands;
    const auto outputs = static_cast<std::size_t>(walker_.output_count);
    PerOperand<Placement> given(operands.size());
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Placement& own = given[k] = places_[k];
      const bool suits = walker_.joins_rows ? own.strides == dense : own.strides.back() == 1;
      if (suits || !operands[k].is_streamed()) continue;
      const int bytes = operands[k].array->entry_bytes;
      std::size_t twin = std::min(outputs, k);
      while (twin < k && !(given[twin] == own && operands[twin].array->entry_bytes == bytes &&
                           operands[twin].is_streamed())) {
        ++twin;
      }
      if (twin < k) {
        places_[k] = places_[twin];
        continue;
      }
      auto extents = box.extents;
      for (int loop = 0; !walker_.joins_rows && loop < innermost_loop; ++loop) {
        if (own.strides[loop] == 0) extents[loop] = 1;  // all its rows are one
      }
      if (walker_.strip > 0) extents.back() = std::min(extents.back(), walker_.strip);
      places_[k] = {packing_buffer(k, entries * bytes), packed_strides(extents)};
      if (k >= outputs) copy_box(extents, bytes, own, places_[k]);
      if (walker_.strip > 0) places_[k].strides.back() = 0;
    }

    if (walker_.joins_rows) {
      visit_plane(1, entries);
    } else {
      visit_planes(box.extents, first_loop());
    }
    for (std::size_t k = 0; k < outputs; ++k) {
      if (places_[k].data == given[k].data) continue;
      copy_box(box.extents, operands[k].array->entry_bytes, places_[k], given[k]);
    }
  }

  void visit_planes(const std::array<Index, max_rank>& extents, int loop) {
    if (loop == innermost_loop) return visit_strips(extents.back());
    if (loop == row_loop && walker_.strip == 0)
      return visit_plane(extents[row_loop], extents.back());
    for (Index k = 0; k < extents[loop]; ++k) {
      visit_planes(extents, loop + 1);
      move(loop, 1);
    }
    move(loop, -extents[loop]);
  }

  void move(int loop, Index steps) {
    for (std::size_t k = 0; const Operand& operand : walker_.operands) {
      Placement& own = places_[k++];
      own.data = displaced(own.data, steps * own.strides[loop] * operand.array->entry_bytes);
    }
  }

  void visit_plane(Index rows, Index columns) {
    for (std::size_t k = 0; k < walker_.operands.size(); ++k) {
      in_block_[k] = {places_[k].data, places_[k].strides[row_loop], places_[k].strides.back()};
    }
    block_.rows = rows;
    block_.columns = columns;
    kernel_(block_);
  }

  /// One row, as a block of whole strips and then the rest.
  void visit_strips(Index columns) {
    const auto visit = [&](Index first, Index strips, Index length) {
      if (strips * length == 0) return;
      for (std::size_t k = 0; k < walker_.operands.size(); ++k) {
        const Index stride = places_[k].strides.back();
        const Index bytes = walker_.operands[k].array->entry_bytes;
        in_block_[k] = {displaced(places_[k].data, first * stride * bytes), length * stride,
                        stride};
      }
      block_.rows = strips;
      block_.columns = length;
      kernel_(block_);
    };
    const Index rest = columns % walker_.strip;
    visit(0, columns / walker_.strip, walker_.strip);
    visit(columns - rest, 1, rest);
  }

  const BlockWalker& walker_;
  const Box& whole_;
  BlockKernel kernel_;
  PerOperand<Placement> places_;
  PerOperand<BlockOperand> in_block_;
  RowBlock block_;
};

/// Whether to pack short rows into one. That pays unless it copies arrays that only have gaps.
bool is_worth_joining(const Traversal& traversal, std::span<const Operand> operands) {
  if (traversal.loop_count < 2 || traversal.extents.back() >= host::short_row) return false;
  int with_gaps = 0;
  for (const Operand& operand : operands) {
    if (operand.use == Use::nowhere) return false;  // positions cannot be packed
    const Index pitch = operand.is_streamed() ? traversal.stride(*operand.array, row_loop) : 0;
    if (pitch != 0 && pitch != traversal.extents.back()) ++with_gaps;
  }
  return !traversal.has_unit_stride || with_gaps < 2;
}

/// Whether all that needs packing are values that are broadcast along the rows.
bool packs_only_broadcasts(const Traversal& traversal, std::span<const Operand> operands) {
  if (traversal.has_unit_stride) return false;
  return std::ranges::all_of(operands, [&](const Operand& operand) {
    const Index stride =
        operand.is_streamed() ? traversal.stride(*operand.array, innermost_loop) : 1;
    return stride == 0 || stride == 1;
  });
}

/// Where a slice of the outermost loop is too large to stay in the cache until a stencil reads it
/// again, the tiles at one place in a band of slices take consecutive turns.
Index tile_at(Index turn, Index count, Index slices) {
  constexpr Index fewest_tiles_per_slice = 4;
  constexpr Index band = 16;  // thin, so that a thread keeps to the pages that it first touched
  const Index per_slice = count / slices;
  if (per_slice < fewest_tiles_per_slice) return turn;
  const Index in_band = turn % (band * per_slice);
  const Index start = turn - in_band;
  const Index height = std::min(band, (count - start) / per_slice);
  return start + in_band % height * per_slice + in_band / height;
}

}  // namespace

void BlockWalker::visit(const Box& box, Index tile, BlockKernel kernel) const {
  BoxVisit visit(*this, box, tile, kernel);
  const bool packs = joins_rows || (columns == Columns::contiguous && !traversal.has_unit_stride);
  packs ? visit.packed(box) : visit.in_place();
}

Tiling::Tiling(Traversal& traversal, std::span<const Operand> operands, int output_count,
               Columns columns)
    : walker_{traversal, operands, output_count, columns,
              columns == Columns::contiguous && is_worth_joining(traversal, operands)},
      sides_(traversal.extents) {
  if (traversal.size() <= host::packed_entries) return;
  const Index strip = output_count > 0 ? host::map_strip : host::reduction_strip;
  if (columns == Columns::contiguous && traversal.extents.back() >= 2 * strip &&
      packs_only_broadcasts(traversal, operands)) {
    walker_.strip = strip;
    walker_.most_packed = host::chunk_entries;
  }
  const bool is_blocked = !traversal.has_unit_stride && columns != Columns::strided &&
                          pair_transposed_loops(traversal, operands);
  const auto& extents = traversal.extents;
  Index room = is_blocked ? host::transpose_tile_entries : host::chunk_entries;
  const Index widest =
      is_blocked ? std::max(host::transpose_tile_columns, room / extents[row_loop]) : room;
  if (is_blocked) walker_.most_packed = room;
  for (int loop = innermost_loop; loop >= max_rank - traversal.loop_count; --loop) {
    sides_[loop] = std::min(extents[loop], loop == innermost_loop ? widest : room);
    room /= sides_[loop];
    count_ *= divide_up(extents[loop], sides_[loop]);
  }
}

void Tiling::visit(Index first, Index end, BlockKernel kernel) const {
  const auto& extents = walker_.traversal.extents;
  for (Index number = first; number < end; ++number) {
    Box box{{}, sides_};
    for (Index rest = number, loop = innermost_loop; rest > 0; --loop) {
      const Index tiles = divide_up(extents[loop], sides_[loop]);
      box.corner[loop] = rest % tiles * sides_[loop];
      box.extents[loop] = std::min(sides_[loop], extents[loop] - box.corner[loop]);
      rest /= tiles;
    }
    walker_.visit(box, number, kernel);
  }
}

template <class Exec>
void Tiling::run(const char* label, BlockKernel kernel) const {
  const Traversal& traversal = walker_.traversal;
  const int outermost = max_rank - traversal.loop_count;
  const bool has_bands = count_ > 1 && traversal.loop_count > 1 && sides_[outermost] == 1;
  host::run_chunks<Exec>(label, count_, [&](Index turn) {
    const Index number = has_bands ? tile_at(turn, count_, traversal.extents[outermost]) : turn;
    visit(number, number + 1, kernel);
  });
}

template <class Exec>
void map_blocks(const char* label, std::span<const Operand> operands, int output_count,
                Columns columns, BlockKernel kernel) {
  const Shape& shape = operands.front().array->shape;
  if (shape.size() == 0) return;
  acquire<Exec>(operands, output_count);
  if (shape.size() <= host::chunk_entries && is_one_run(shape, operands)) {
    // Planning would take longer than the work on a small array.
    PerOperand<BlockOperand> row(operands.size());
    for (std::size_t k = 0; k < operands.size(); ++k) row[k] = {operands[k].array->data, 0, 1};
    const RowBlock block{1, shape.size(), row.data(), 0, 0, 0};
    return host::run_chunks<Exec>(label, 1, [&](Index /*chunk*/) { kernel(block); });
  }
  Traversal traversal = plan_entrywise({shape}, operands, 1);
  Tiling(traversal, operands, output_count, columns).run<Exec>(label, kernel);
}

template <class Exec>
void run_parts(const char* label, const Shape& shape, std::span<const Operand> operands,
               Index parts, FunctionRef<const RowBlock&, Index> kernel) {
  if (shape.size() == 0) return;
  acquire<Exec>(operands, 1);
  Traversal traversal = plan_row_major(shape, operands);
  const Tiling tiling(traversal, operands, 0, Columns::strided);
  host::run_chunks<Exec>(label, std::min(parts, tiling.count()), [&](Index part) {
    const Index share = divide_up(tiling.count(), parts);
    tiling.visit(part * share, std::min((part + 1) * share, tiling.count()),
                 [&](const RowBlock& block) { kernel(block, part); });
  });
}

#define TENSPACE_INSTANTIATE(Exec)                                                          \
  template void run_parts<Exec>(const char*, const Shape&, std::span<const Operand>, Index, \
                                FunctionRef<const RowBlock&, Index>);                       \
  template void Tiling::run<Exec>(const char*, BlockKernel) const;                          \
  template void map_blocks<Exec>(const char*, std::span<const Operand>, int, Columns, BlockKernel);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
