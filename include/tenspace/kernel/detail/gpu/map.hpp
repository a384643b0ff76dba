#pragma once

// Maps on a GPU: from the layout of the operands to a kernel, and its launch.

#include <tenspace/kernel/detail/gpu/map_kernels.hpp>
#include <tenspace/kernel/detail/gpu/team.hpp>

namespace tenspace::detail {

/// Compiles only the kernels that a formula of this kind can use.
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
