#pragma once

// Elementwise kernels on a GPU: one for each kind of memory layout.

#include <tenspace/kernel/detail/gpu/locator.hpp>
#include <tenspace/kernel/detail/gpu/team.hpp>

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

/// The kernel for stencils. A thread takes a few rows of one column, and since the compiler knows
/// that, it merges their loads and their tests for edges. The last column reaches back into the one
/// before it, whose values it drops.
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

/// Chooses a map's kernel, and launches it.
template <class Exec, Source S, class... T>
struct GpuMap {
  static constexpr int width = packet_width(std::max({S::widest_entry, int{sizeof(T)}...}));

  const char* label;
  const Exec& exec;
  Traversal& traversal;
  std::span<const Operand> operands;
  const S& source;
  const Outputs<T...>& outputs;

  void launch() const {
    if constexpr (!S::is_stencil) {
      if (PacketLocator<width>::suits(traversal)) return in_packets();
    }
    if (!CompactLocator::suits(traversal)) return by_entries<GeneralLocator>();
    if constexpr (S::is_stencil) {
      if (!try_columns()) in_lanes<false>();
    } else if constexpr (S::operand_count > gpu::most_operands_in_lanes) {
      if (have_common_strides(traversal, operands)) return by_entries<CompactLocator, true>();
      CompactLocatorOf<2>::suits(traversal) ? by_entries<CompactLocatorOf<2>>()
                                            : by_entries<CompactLocator>();
    } else {
      if constexpr (S::operand_count > 1 && S::loaded_bytes > 0 && width > 1) {
        if (traversal.has_packet_rows && CompactLocatorOf<3>::suits(traversal))
          return in_row_packets();
      }
      if constexpr (S::loaded_bytes > 0) {
        if (pair_transposed_loops(traversal, operands)) return in_tiles();
      }
      if constexpr (S::operand_count >= gpu::many_operands) {
        if (have_common_strides(traversal, operands)) return in_lanes<true>();
      }
      in_lanes<false>();
    }
  }

  void in_packets() const {
    auto assign = bind_assignment(Binder<1>{traversal}, source, outputs);
    const Index packets = traversal.size() / width;
    run_threads(
        label, exec, packets + traversal.size() % width,
        MapPackets<decltype(assign), width>{assign, PacketLocator<width>(traversal), packets});
  }

  void in_row_packets() const {
    auto assign = bind_assignment(CompactLocatorOf<3>::binder{traversal}, source, outputs);
    run_threads(label, exec, traversal.size() / width,
                MapRowPackets<decltype(assign), width>{assign, CompactLocatorOf<3>(traversal)});
  }

  template <bool HasCommonStrides>
  void in_lanes() const {
    constexpr int lanes = gpu::strided_lanes;
    constexpr bool preloads =
        !S::is_stencil && lanes * S::loaded_bytes <= gpu::most_preloaded_bytes;
    const LaneSplit split = split_into_lanes(traversal, max_rank - 5, lanes);
    auto assign = bind_assignment(Binder<5, std::int32_t>{traversal}, source, outputs);
    run_threads(label, exec, iterations() / lanes,
                MapLanes<decltype(assign), lanes, preloads, HasCommonStrides>{
                    assign,
                    CompactLocator(traversal),
                    {innermost<5, std::int32_t>(split.position.data())},
                    static_cast<std::int32_t>(split.extent)});
  }

  bool try_columns() const {
    const auto [rows, columns] = extents_of<2, std::int32_t>(traversal).entries;
    bool suits = rows >= gpu::column_rows && columns >= gpu::warp_size;
    auto assign = bind_assignment(ColumnBinder{{traversal}, suits}, source, outputs);
    if (!suits) return false;
    traversal.extents[max_rank - 2] = divide_up(rows, gpu::column_rows);
    run_threads(label, exec, iterations(),
                MapColumns<decltype(assign)>{assign, CompactLocator(traversal), rows});
    return true;
  }

  void in_tiles() const {
    auto assign = bind_assignment(CompactLocator::binder{traversal}, source, outputs);
    using Kernel = MapTiles<decltype(assign)>;
    const auto [rows, columns] = extents_of<2, std::int32_t>(traversal).entries;
    traversal.extents[max_rank - 2] = divide_up(rows, gpu::tile_side);
    traversal.extents[max_rank - 1] = divide_up(columns, gpu::tile_side);
    run_threads_in_teams<gpu::tile_team_size>(
        label, exec, iterations() * Kernel::threads_per_tile,
        Kernel{assign, CompactLocator(traversal), rows, columns});
  }

  template <class Locator, bool HasCommonStrides = false>
  void by_entries() const {
    auto assign = bind_assignment(typename Locator::binder{traversal}, source, outputs);
    run_threads(
        label, exec, traversal.size(),
        MapEntries<decltype(assign), Locator, HasCommonStrides>{assign, Locator(traversal)});
  }

  /// Of the loops as they are now cut.
  Index iterations() const {
    Index count = 1;
    for (const Index extent : traversal.extents) count *= extent;
    return count;
  }
};

template <class Exec, Source S, class... T>
void map_on_gpu(const char* label, std::span<const Operand> operands, const S& source,
                const Outputs<T...>& outputs) {
  using Map = GpuMap<Exec, S, T...>;
  Traversal traversal = plan_entrywise({outputs.arrays[0]->shape}, operands, Map::width);
  if (traversal.size() == 0) return;
  acquire<Exec>(operands, sizeof...(T));
  Map{label, current_exec<Exec>(), traversal, operands, source, outputs}.launch();
}

}  // namespace tenspace::detail
