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
      assign.template assign_packet<Width>(
          [&](int lane) TENSPACE_FLAT { return locate(thread * Width, lane); });
    } else {
      assign(locate(packets * Width + (thread - packets)));
    }
  }
};

/// The kernel for slices and broadcasts. A thread takes a few lanes, as a rule the same column of
/// neighbouring rows. They share its index arithmetic, and a stencil's rows share cache lines.
template <class Assign, int Lanes, bool Preloads, bool HasCommonStrides, bool IsStencil = false>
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
      if constexpr (HasCommonStrides) {
        return CommonPoint<5, std::int32_t>{point, member<0>(assign.sinks).offset(point)};
      } else {
        return point;
      }
    };
    if constexpr (IsStencil) {
      auto last = first;
      last.origin[0] = live - 1;
      if (both(is_inner(assign.formula, first), is_inner(assign.formula, last))) {
        return assign.template assign_lanes<Lanes>(
            [&](int lane) TENSPACE_FLAT { return InnerPoint<5>{point_at(lane)}; }, live);
      }
    }
    assign.template assign_lanes<Lanes, Preloads>(point_at, live);
  }
};

/// The fallback for any operands.
template <class Assign>
struct MapEntries {
  Assign assign;
  GeneralLocator locate;

  TENSPACE_INLINE void operator()(Index thread) const { assign(locate(thread)); }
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

template <class Exec, Source S, class... T>
void map_tiles(const char* label, const Exec& exec, const Traversal& traversal, const S& source,
               const Outputs<T...>& outputs) {
  auto assign = bind_assignment(CompactLocator::binder{traversal}, source, outputs);
  using Kernel = MapTiles<decltype(assign)>;
  const auto [rows, columns] = innermost<2, std::int32_t>(traversal.extents.data()).entries;
  Traversal tiles = traversal;
  tiles.extents[max_rank - 2] = divide_up(rows, gpu::tile_side);
  tiles.extents[max_rank - 1] = divide_up(columns, gpu::tile_side);
  Index threads = Kernel::threads_per_tile;
  for (const Index extent : tiles.extents) threads *= extent;
  run_threads_in_teams<gpu::tile_team_size>(label, exec, threads,
                                            Kernel{assign, CompactLocator(tiles), rows, columns});
}

template <bool HasCommonStrides, class Exec, Source S, class... T>
void map_lanes(const char* label, const Exec& exec, Traversal& traversal, const S& source,
               const Outputs<T...>& outputs) {
  constexpr int lanes = S::operand_count > gpu::most_operands_in_lanes ? 1 : gpu::strided_lanes;
  constexpr bool preloads = !S::is_stencil && lanes * S::loaded_bytes <= gpu::most_preloaded_bytes;
  const LaneSplit split = split_into_lanes(traversal, max_rank - 5, lanes);
  auto assign = bind_assignment(Binder<5, std::int32_t>{traversal}, source, outputs);
  Index threads = 1;
  for (const Index extent : traversal.extents) threads *= extent;
  run_threads(label, exec, threads / lanes,
              MapLanes<decltype(assign), lanes, preloads, HasCommonStrides, S::is_stencil>{
                  assign,
                  CompactLocator(traversal),
                  {innermost<5, std::int32_t>(split.position.data())},
                  static_cast<std::int32_t>(split.extent)});
}

template <class Exec, Source S, class... T>
void map_on_gpu(const char* label, std::span<const Operand> operands, const S& source,
                const Outputs<T...>& outputs) {
  constexpr int width = packet_width(std::max({S::widest_entry, int{sizeof(T)}...}));
  Traversal traversal = plan_entrywise({outputs.arrays[0]->shape}, operands, width);
  if (traversal.size() == 0) return;
  acquire<Exec>(operands, sizeof...(T));
  const Exec& exec = current_exec<Exec>();
  if constexpr (!S::is_stencil) {
    if (PacketLocator<width>::suits(traversal)) {
      auto assign = bind_assignment(Binder<1>{traversal}, source, outputs);
      const Index packets = traversal.size() / width;
      return run_threads(
          label, exec, packets + traversal.size() % width,
          MapPackets<decltype(assign), width>{assign, PacketLocator<width>(traversal), packets});
    }
  }
  if (!CompactLocator::suits(traversal)) {
    auto assign = bind_assignment(GeneralLocator::binder{traversal}, source, outputs);
    return run_threads(label, exec, traversal.size(),
                       MapEntries<decltype(assign)>{assign, GeneralLocator(traversal)});
  }
  if constexpr (S::loaded_bytes > 0 && !S::is_stencil) {
    if (pair_transposed_loops(traversal, operands)) {
      return map_tiles(label, exec, traversal, source, outputs);
    }
  }
  if constexpr (S::operand_count >= gpu::many_operands && !S::is_stencil) {
    if (have_common_strides(traversal, operands))
      return map_lanes<true>(label, exec, traversal, source, outputs);
  }
  map_lanes<false>(label, exec, traversal, source, outputs);
}

}  // namespace tenspace::detail
