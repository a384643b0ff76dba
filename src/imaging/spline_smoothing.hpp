#pragma once

// The à trous B3-spline filter (1, 4, 6, 4, 1) / 16, along two axes in one pass. A task takes a few
// rows that lie one dilation step apart, which share most of the rows that they read.

#include <tenspace/math/complex.hpp>

#include "kernel/tasks.hpp"

namespace tenspace::detail {

struct SmoothedAxis {
  Index extent;
  Index step;  ///< between the taps; 0 leaves the axis as it is

  /// `k` steps, less whole periods of the mirrored axis, so that one reflection finds the entry.
  Index offset(int k) const {
    const Index period = 2 * extent;
    return ((k * step + extent) % period + period) % period - extent;
  }

  template <class Int, int Count>
  Vector<Int, Count> offsets() const {
    Vector<Int, Count> all{};
    for (int k = 0; k < Count; ++k) all[k] = static_cast<Int>(offset(k - 2));
    return all;
  }
};

template <class Int>
TENSPACE_INLINE Int reflected(Int place, Int extent) {
  return place < 0 ? -1 - place : place >= extent ? 2 * extent - 1 - place : place;
}

/// `out = factor H in + addend` for each plane of contiguous arrays.
template <class T, bool HasAddend>
struct SplineSmoothing {
  using Real = real_t<T>;

  const T* in;
  const T* addend;
  T* out;
  Real factor;

  template <class Taps>
  TENSPACE_INLINE static T filtered(const Taps& at) {
    return Real(0.0625) * (at(0) + at(4)) + Real(0.25) * (at(1) + at(3)) + Real(0.375) * at(2);
  }

  template <class Int>
  TENSPACE_INLINE T finished(const T& smoothed, Int entry) const {
    if constexpr (HasAddend) {
      return factor * smoothed + addend[entry];
    } else {
      return factor * smoothed;
    }
  }
};

/// The rows fall into bands of `Height` steps, each with tiles for every row of its first step.
template <class Int, int Height, int Width>
struct SmoothedTiles {
  struct Corner {
    Int plane;  ///< as its first row
    Int row;
    Int column;
  };

  SmoothedTiles(const SmoothedAxis& down, const SmoothedAxis& along)
      : rows(static_cast<Int>(down.extent)),
        columns(static_cast<Int>(along.extent)),
        step(static_cast<Int>(std::min(down.step, down.extent))),
        bands(static_cast<Int>(divide_up(rows, Index{Height} * step))),
        across(static_cast<Int>(divide_up(columns, Width))) {}

  Index count(Index entries) const { return entries / rows / columns * bands * step * across; }
  Index entries_of_tile() const {
    return std::min<Index>(Height, divide_up(rows, step)) * std::min<Index>(Width, columns);
  }

  TENSPACE_INLINE Corner operator()(Int task) const {
    const Int column = take_index(task, across) * Width;
    const Int phase = take_index(task, step);
    const Int row = take_index(task, bands) * Height * step + phase;
    return {task * rows, row, column};
  }

  Int rows;
  Int columns;
  Int step;
  Int bands;
  Int across;
};

/// The GPU kernel: a short column for each thread, with all its loads in flight together. With
/// 64-bit indices, the address arithmetic takes longer than the memory traffic.
template <class T, bool HasAddend, class Int>
struct SmoothColumns {
  static constexpr int height = 8;

  SmoothColumns(const SplineSmoothing<T, HasAddend>& filter, const SmoothedAxis& rows,
                const SmoothedAxis& columns)
      : pass(filter),
        tiles(rows, columns),
        down(rows.offsets<Int, height + 4>()),
        along(columns.offsets<Int, 5>()) {}

  TENSPACE_INLINE void operator()(Index task) const {
    const auto tile = tiles(static_cast<Int>(task));
    if (tile.row >= tiles.rows) return;  // in the last band
    const auto starts = tabulate<height + 4>([&](int k) TENSPACE_FLAT {
      return (tile.plane + reflected(tile.row + down[k], tiles.rows)) * tiles.columns;
    });
    const auto taps = tabulate<5>([&](int k) TENSPACE_FLAT {
      return pass.in + reflected(tile.column + along[k], tiles.columns);
    });
    const auto across = tabulate<height + 4>([&](int row) TENSPACE_FLAT {
      return pass.filtered([&](int k) TENSPACE_FLAT { return taps[k][starts[row]]; });
    });
    const auto values = tabulate<height>([&](int row) TENSPACE_FLAT {
      return pass.finished(pass.filtered([&](int k) TENSPACE_FLAT { return across[row + k]; }),
                           starts[row + 2] + tile.column);
    });
    repeat<height>([&](int row) TENSPACE_FLAT {
      if (tile.row + row * tiles.step < tiles.rows)
        pass.out[starts[row + 2] + tile.column] = values[row];
    });
  }

  SplineSmoothing<T, HasAddend> pass;
  SmoothedTiles<Int, height, 1> tiles;
  Vector<Int, height + 4> down;
  Vector<Int, 5> along;
};

/// The CPU kernel: each row is read once, and filtered horizontally into a ring buffer that stays
/// in cache.
template <class T, bool HasAddend>
struct SmoothRows {
  static constexpr int height = 128;
  static constexpr int width = 16384 / sizeof(T);

  SplineSmoothing<T, HasAddend> pass;
  SmoothedAxis rows;
  SmoothedAxis columns;
  SmoothedTiles<Index, height, width> tiles{rows, columns};

  void operator()(Index task) const {
    const auto tile = tiles(task);
    if (tile.row >= rows.extent) return;
    const Index count = std::min<Index>(width, columns.extent - tile.column);
    const auto start_of = [&](int k) {
      return (tile.plane + reflected(tile.row + rows.offset(k), rows.extent)) * columns.extent;
    };
    // Padded, so that the rows map to different cache sets.
    std::array<std::array<T, width + 16>, 4> buffer;
    std::array ring{buffer[0].data(), buffer[1].data(), buffer[2].data(), buffer[3].data()};
    for (int k = 0; k < 4; ++k) {
      along_row(pass.in + start_of(k - 2), tile.column, count,
                [kept = ring[k]](Index j, T value) { kept[j] = value; });
    }
    for (int row = 0; row < height && tile.row + row * rows.step < rows.extent; ++row) {
      const auto finish = [own = pass, ring, first = start_of(row) + tile.column](Index j,
                                                                                  T value) {
        own.out[first + j] = own.finished(
            own.filtered([&](int k) { return k < 4 ? ring[k][j] : value; }), first + j);
        ring[0][j] = value;
      };
      along_row(pass.in + start_of(row + 2), tile.column, count, finish);
      std::rotate(ring.begin(), ring.begin() + 1, ring.end());
    }
  }

  /// Calls `take(j, value)` for the columns from `first`. Between the mirrored ends, it vectorises.
  template <class Take>
  [[gnu::flatten]] void along_row(const T* row, Index first, Index count, const Take take) const {
    const Index step = columns.step;
    const Index begin = std::clamp<Index>(2 * step - first, 0, count);
    const Index end = std::clamp(columns.extent - 2 * step - first, begin, count);
    const auto anywhere = [&, offsets = columns.offsets<Index, 5>()](Index j) {
      take(j, pass.filtered(
                  [&](int k) { return row[reflected(first + j + offsets[k], columns.extent)]; }));
    };
    const auto inside = [&](Index j) {
      take(j, pass.filtered([&](int k) { return row[first + j + (k - 2) * step]; }));
    };
    for (Index j = 0; j < begin; ++j) anywhere(j);
#pragma omp simd
    for (Index j = begin; j < end; ++j) inside(j);
    for (Index j = end; j < count; ++j) anywhere(j);
  }
};

}  // namespace tenspace::detail
