#include "kernel/copy_box.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <tenspace/kernel/detail/cpu/tuning.hpp>

#include "kernel/loops.hpp"

namespace tenspace::detail {
namespace {

/// Two loops of an array whose entries have this size.
template <Index Bytes>
struct BytePlane {
  std::byte* data;
  Index row_stride;
  Index column_stride;

  std::byte* at(Index row, Index column) const {
    return data + (row * row_stride + column * column_stride) * Bytes;
  }

  BytePlane transposed() const { return {data, column_stride, row_stride}; }
};

/// Stores whole cache lines where it can. The last overlaps the one before.
template <Index Bytes>
void fill_row(std::byte* row, Index columns, const std::byte* entry) {
  constexpr Index line = 64;
  std::array<std::byte, line> pattern;
  for (Index k = 0; k < line; k += Bytes) std::memcpy(&pattern[k], entry, Bytes);
  const Index size = columns * Bytes;
  if (size < line) {
    for (Index k = 0; k < size; k += Bytes) std::memcpy(row + k, entry, Bytes);
    return;
  }
  for (Index k = 0; k < size - line; k += line) std::memcpy(row + k, pattern.data(), line);
  std::memcpy(row + size - line, pattern.data(), line);
}

/// With a constant stride the copy vectorises, as loads of whole vectors and shuffles.
template <Index Bytes, Index Stride>
[[gnu::noinline]] void pack_row(std::byte* __restrict row, Index columns, const std::byte* from) {
  for (Index k = 0; k < columns; ++k)
    std::memcpy(row + k * Bytes, from + k * Stride * Bytes, Bytes);
}

template <Index Bytes>
void copy_by_rows(Index rows, Index columns, BytePlane<Bytes> from, BytePlane<Bytes> to) {
  const bool packs = to.column_stride == 1 && columns >= host::short_row;
  for (Index row = 0; row < rows; ++row) {
    const std::byte* const source = from.at(row, 0);
    std::byte* const target = to.at(row, 0);
    if (packs && from.column_stride == 1) {
      std::memcpy(target, source, columns * Bytes);
    } else if (to.column_stride == 1 && from.column_stride == 0) {
      fill_row<Bytes>(target, columns, source);
    } else if (packs && from.column_stride == -1) {
      pack_row<Bytes, -1>(target, columns, source);
    } else if (packs && from.column_stride == 2) {
      pack_row<Bytes, 2>(target, columns, source);
    } else if (packs && from.column_stride == 3) {
      pack_row<Bytes, 3>(target, columns, source);
    } else if (packs && from.column_stride == 4) {
      pack_row<Bytes, 4>(target, columns, source);
    } else {
#ifndef __CUDACC__  // nvcc does not know this pragma
#pragma GCC unroll 4
#endif
      for (Index k = 0; k < columns; ++k) std::memcpy(to.at(row, k), from.at(row, k), Bytes);
    }
  }
}

/// A blocked transpose: `from` is contiguous along its row index, and `to` along its column index.
/// Reading a few columns at once uses whole cache lines of both, even where a stride maps them all
/// to one cache set.
template <Index Bytes>
void copy_transposed(Index rows, Index columns, BytePlane<Bytes> from, BytePlane<Bytes> to) {
  constexpr Index band = 8;
  constexpr Index cache_line = 64;
  Index first = 0;
  for (; first + band <= columns; first += band) {
    for (Index k = first + band; k < std::min(first + 2 * band, columns); ++k) {
      for (Index row = 0; row < rows; row += cache_line / Bytes)
        __builtin_prefetch(from.at(row, k));
    }
    for (Index row = 0; row < rows; ++row) {
      for (Index k = first; k < first + band; ++k)
        std::memcpy(to.at(row, k), from.at(row, k), Bytes);
    }
  }
  from.data = from.at(0, first);
  to.data = to.at(0, first);
  copy_by_rows(columns - first, rows, from.transposed(), to.transposed());
}

template <Index Bytes>
void copy_plane(Index rows, Index columns, BytePlane<Bytes> from, BytePlane<Bytes> to) {
  const auto is_transposed = [](const BytePlane<Bytes>& plane) {
    return plane.row_stride != 0 && std::abs(plane.row_stride) < std::abs(plane.column_stride);
  };
  if (columns < host::short_row && columns < rows) {
    copy_by_rows(columns, rows, from.transposed(), to.transposed());
  } else if (is_transposed(from) && std::abs(from.column_stride) >= host::short_row) {
    copy_transposed(rows, columns, from, to);
  } else if (is_transposed(to)) {
    copy_transposed(columns, rows, from.transposed(), to.transposed());
  } else {
    copy_by_rows(rows, columns, from, to);
  }
}

template <Index Bytes>
void copy_planes(const std::array<Index, max_rank>& extents, const Placement& from,
                 const Placement& to, int loop, Index from_offset, Index to_offset) {
  constexpr int rows = innermost_loop - 1;
  while (loop < rows && extents[loop] == 1) ++loop;
  if (loop == rows) {
    const auto plane = [](const Placement& array, Index offset) {
      return BytePlane<Bytes>{array.data + offset * Bytes, array.strides[rows],
                              array.strides[innermost_loop]};
    };
    return copy_plane(extents[rows], extents[innermost_loop], plane(from, from_offset),
                      plane(to, to_offset));
  }
  for (Index k = 0; k < extents[loop]; ++k) {
    copy_planes<Bytes>(extents, from, to, loop + 1, from_offset + k * from.strides[loop],
                       to_offset + k * to.strides[loop]);
  }
}

template <Index Bytes>
void copy_block_of(const RowBlock& block) {
  const auto plane = [&](int k) {
    const BlockOperand& array = block.operands[k];
    return BytePlane<Bytes>{array.data, array.row_stride, array.column_stride};
  };
  copy_plane(block.rows, block.columns, plane(1), plane(0));
}

}  // namespace

void copy_block(const RowBlock& block, int entry_bytes) {
  constexpr std::array by_power_of_two{copy_block_of<1>, copy_block_of<2>, copy_block_of<4>,
                                       copy_block_of<8>, copy_block_of<16>};
  by_power_of_two.at(std::countr_zero<unsigned>(entry_bytes))(block);
}

void copy_box(const std::array<Index, max_rank>& extents, int entry_bytes, const Placement& from,
              const Placement& to) {
  constexpr std::array by_power_of_two{copy_planes<1>, copy_planes<2>, copy_planes<4>,
                                       copy_planes<8>, copy_planes<16>};
  by_power_of_two.at(std::countr_zero<unsigned>(entry_bytes))(extents, from, to, 0, 0, 0);
}

}  // namespace tenspace::detail
