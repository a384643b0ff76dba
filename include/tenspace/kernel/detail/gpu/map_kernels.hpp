#pragma once

// Elementwise kernels on a GPU: one for each kind of memory layout.

#include <tenspace/kernel/detail/gpu/locator.hpp>

namespace tenspace::detail {

/// One packet (vectorised load and store) per thread, then one thread per entry of the tail.
template <class Assign, int Width>
struct MapPackets {
  Assign assign;
  PacketLocator<Width> locate;
  Index packets;

  TENSPACE_INLINE void operator()(Index thread) const {
    if (thread < packets) {
      assign.assign_packet(locate.packet(thread * Width));
    } else {
      assign(locate(packets * Width + (thread - packets)));
    }
  }
};

/// Packets of aligned rows, beside operands that are broadcast along them.
template <class Assign, int Width>
struct MapRowPackets {
  Assign assign;
  CompactLocatorOf<3> locate;

  TENSPACE_INLINE void operator()(Index thread) const {
    assign.assign_packet(BroadcastPoint<3, Width>{{locate(thread * Width).origin}});
  }
};

/// The kernel for other slices and broadcasts. A thread takes a few lanes, as a rule the same
/// column of neighbouring rows. They share its index arithmetic, and a stencil's rows share cache
/// lines.
template <class Assign, int Lanes, bool Preloads, bool HasCommonStrides>
struct MapLanes {
  Assign assign;
  CompactLocator locate;
  Offsets<5, std::int32_t> position;
  std::int32_t extent;

  TENSPACE_INLINE void operator()(Index thread) const {
    const Point<5, std::int32_t, any_stride> first{prepend(0, locate(thread).origin)};
    const std::int32_t room = extent - position(first);
    if (room <= 0) return;
    int live = 1;
    repeat<Lanes - 1>([&](int k) TENSPACE_FLAT { live += (k + 1) * position.strides[0] < room; });
    const auto point_at = [&](int lane) TENSPACE_FLAT {
      auto point = first;
      point.origin[0] = lane < live ? lane : 0;
      return assign.template with_offset<HasCommonStrides>(point);
    };
    assign.template assign_lanes<Lanes, Preloads>(point_at, live);
  }
};

/// The kernel for `neighbours`. A thread takes a few rows of one column, and since the compiler
/// knows that, it merges their loads and their tests for edges. The last column reaches back into
/// the one before it, whose values it drops.
template <class Assign>
struct MapColumns {
  static constexpr int lanes = gpu::column_rows;

  Assign assign;
  CompactLocator locate;
  std::int32_t rows;

  TENSPACE_INLINE void operator()(Index thread) const {
    auto last = locate(thread).origin;
    const std::int32_t first = last[2] * lanes;
    const int live = rows - first < lanes ? rows - first : lanes;
    last[2] = first + live - 1;
    assign.template assign_lanes<lanes>(
        [&](int lane) TENSPACE_FLAT { return ColumnPoint<lanes>{last, lane}; }, live);
  }
};

/// One entry per thread: the fallback for any operands, and the kernel for very many.
template <class Assign, class Locator, bool HasCommonStrides>
struct MapEntries {
  Assign assign;
  Locator locate;

  TENSPACE_INLINE void operator()(Index thread) const {
    assign(assign.template with_offset<HasCommonStrides>(locate(thread)));
  }
};

/// The tiled kernel for operands that are contiguous along different loops, as in
/// `x + y.transpose()`. A warp takes a square in patches, so that access is coalesced along both.
template <class Assign>
struct MapTiles {
  static constexpr int side = gpu::warp_square_side;
  static constexpr int patch_rows = gpu::warp_size / gpu::patch_columns;
  static constexpr int patches_across = side / gpu::patch_columns;
  static constexpr int lanes = side * side / gpu::warp_size;
  static constexpr int squares_across = gpu::tile_side / side;
  static constexpr int threads_per_tile = squares_across * squares_across * gpu::warp_size;

  Assign assign;
  CompactLocator locate_tile;
  std::int32_t rows;
  std::int32_t columns;

  TENSPACE_INLINE void operator()(Index thread) const {
    const auto in_tile = static_cast<int>(thread & (threads_per_tile - 1));
    const int square = in_tile / gpu::warp_size;
    const int in_warp = in_tile % gpu::warp_size;
    auto first = locate_tile(thread / threads_per_tile);
    first.origin[2] = first.origin[2] * gpu::tile_side + square / squares_across * side +
                      in_warp / gpu::patch_columns;
    first.origin[3] = first.origin[3] * gpu::tile_side + square % squares_across * side +
                      in_warp % gpu::patch_columns;
    const auto point_at = [&](int lane) TENSPACE_FLAT {
      auto point = first;
      point.origin[2] += lane / patches_across * patch_rows;
      point.origin[3] += lane % patches_across * gpu::patch_columns;
      return point;
    };
    const auto is_inside = [&](int lane) TENSPACE_FLAT {
      return point_at(lane).index(2) < rows && point_at(lane).index(3) < columns;
    };
    if (is_inside(lanes - 1)) return assign.template assign_lanes<lanes>(point_at, lanes);
    TENSPACE_DO_NOT_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      if (is_inside(lane)) assign(point_at(lane));
    }
  }
};

}  // namespace tenspace::detail
