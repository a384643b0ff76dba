#pragma once

// The filter (1, 4, 6, 4, 1) / 16 along two axes in one pass. A task takes a few rows that lie one
// step apart, which share most of the rows that they read.

#include <tenspace/array/boundary.hpp>
#include <tenspace/array/complex_math.hpp>
#include <tenspace/kernel/tasks.hpp>

namespace tenspace::detail {

struct SmoothedAxis {
  Index extent;
  Index step;  ///< between the taps; 0 leaves the axis as it is

  TENSPACE_INLINE Index tap(Index index, int k) const {
    const Index place = index + k * step;
    if (place >= 0 && place < extent) return place;
    const Index mirrored =
        place < 0 ? -1 - place : 2 * extent - 1 - place;  // spares most a division
    return mirrored >= 0 && mirrored < extent ? mirrored
                                              : folded_back(Pad::symmetric, extent, place);
  }
};

/// `out = factor H in + addend` for each plane of contiguous arrays.
template <class T, bool HasAddend>
struct SplineSmoothing {
  using Real = real_t<T>;

  const T* in;
  const T* addend;
  T* out;
  Real factor;
  SmoothedAxis rows;
  SmoothedAxis columns;

  template <class Taps>
  TENSPACE_INLINE static T filtered(const Taps& at) {
    return Real(0.0625) * (at(0) + at(4)) + Real(0.25) * (at(1) + at(3)) + Real(0.375) * at(2);
  }

  TENSPACE_INLINE T finished(const T& smoothed, Index entry) const {
    if constexpr (HasAddend) {
      return factor * smoothed + addend[entry];
    } else {
      return factor * smoothed;
    }
  }
};

/// Where a task starts.
struct SmoothedTile {
  Index plane;  ///< as its first row
  Index row;
  Index column;
};

/// The rows fall into bands of `Height` steps, each with tiles for every row of its first step.
template <Index Height, Index Width>
struct SmoothedTiles {
  SmoothedAxis rows;
  Index columns;
  Index phases = std::min(rows.step, rows.extent);
  Index bands = divide_up(rows.extent, Height* rows.step);
  Index across = divide_up(columns, Width);

  Index count(Index entries) const {
    return entries / (rows.extent * columns) * bands * phases * across;
  }
  Index entries_of_tile() const {
    return std::min(Height, divide_up(rows.extent, rows.step)) * std::min(Width, columns);
  }

  TENSPACE_INLINE SmoothedTile operator()(Index task) const {
    const Index column = take_index(task, across) * Width;
    const Index phase = take_index(task, phases);
    const Index row = take_index(task, bands) * Height * rows.step + phase;
    return {task * rows.extent, row, column};
  }
};

/// The GPU's shape: a short column for each thread, with all its loads in flight together.
template <class T, bool HasAddend>
struct SmoothColumns {
  static constexpr int height = 8;

  SplineSmoothing<T, HasAddend> pass;
  SmoothedTiles<height, 1> tiles{pass.rows, pass.columns.extent};

  TENSPACE_INLINE void operator()(Index task) const {
    const SmoothedTile tile = tiles(task);
    const auto starts = tabulate<height + 4>([&](int k) TENSPACE_FLAT {
      return (tile.plane + pass.rows.tap(tile.row, k - 2)) * pass.columns.extent;
    });
    const auto taps =
        tabulate<5>([&](int k) TENSPACE_FLAT { return pass.columns.tap(tile.column, k - 2); });
    const auto across = tabulate<height + 4>([&](int row) TENSPACE_FLAT {
      return pass.filtered([&](int k) TENSPACE_FLAT { return pass.in[starts[row] + taps[k]]; });
    });
    const auto values = tabulate<height>([&](int row) TENSPACE_FLAT {
      return pass.finished(pass.filtered([&](int k) TENSPACE_FLAT { return across[row + k]; }),
                           starts[row + 2] + tile.column);
    });
    repeat<height>([&](int row) TENSPACE_FLAT {
      if (tile.row + row * pass.rows.step < pass.rows.extent)
        pass.out[starts[row + 2] + tile.column] = values[row];
    });
  }
};

/// The CPU's shape: each row is read once, and filtered along itself into a ring that stays in
/// cache.
template <class T, bool HasAddend>
struct SmoothRows {
  static constexpr Index height = 128;
  static constexpr Index width = 16384 / sizeof(T);

  SplineSmoothing<T, HasAddend> pass;
  SmoothedTiles<height, width> tiles{pass.rows, pass.columns.extent};

  void operator()(Index task) const {
    const SmoothedTile tile = tiles(task);
    const Index count = std::min(width, pass.columns.extent - tile.column);
    const auto start_of = [&](int k) {
      return (tile.plane + pass.rows.tap(tile.row, k)) * pass.columns.extent;
    };
    std::array<std::array<T, width + 16>, 4>
        room;  // padded, so that the rows fall in different sets
    std::array ring{room[0].data(), room[1].data(), room[2].data(), room[3].data()};
    for (int k = 0; k < 4; ++k) {
      along_row(pass.in + start_of(k - 2), tile.column, count,
                [kept = ring[k]](Index j, T value) { kept[j] = value; });
    }
    for (int row = 0; row < height && tile.row + row * pass.rows.step < pass.rows.extent; ++row) {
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
    const SmoothedAxis columns = pass.columns;
    const Index begin = std::clamp<Index>(2 * columns.step - first, 0, count);
    const Index end = std::clamp(columns.extent - 2 * columns.step - first, begin, count);
    const auto anywhere = [&](Index j) {
      take(j, pass.filtered([&](int k) { return row[columns.tap(first + j, k - 2)]; }));
    };
    const auto inside = [&](Index j) {
      take(j, pass.filtered([&](int k) { return row[first + j + (k - 2) * columns.step]; }));
    };
    for (Index j = 0; j < begin; ++j) anywhere(j);
#pragma omp simd
    for (Index j = begin; j < end; ++j) inside(j);
    for (Index j = end; j < count; ++j) anywhere(j);
  }
};

}  // namespace tenspace::detail
