#pragma once

// The stencil launcher: a map whose source also reads neighbouring points.

#include <tenspace/kernel/grid_point.hpp>
#include <tenspace/kernel/grid_threads.hpp>

namespace tenspace::detail {

template <int Rank, class Int = Index>
Vector<Int, Rank> extents_of(const Traversal& traversal) {
  return innermost<Rank, Int>(traversal.extents.data());
}

/// Peels the ends off each row, which leaves a loop with no wrapping and no boundary tests.
template <class Assign, int Rank, int Reach>
struct StencilRows {
  Assign assign;
  Vector<Index, Rank> extents;
  bool has_unit_stride;

  void operator()(const Index* index, Index begin, Index end, Index /*chunk*/) const {
    const Index inner_begin = std::max<Index>(begin, Reach);
    const Index inner_end = std::min(end, extents[Rank - 1] - Reach);
    if (!has_unit_stride || inner_begin >= inner_end) return run_anywhere(index, begin, end);
    run_anywhere(index, begin, inner_begin);
    run_inside(index, inner_begin, inner_end);
    run_anywhere(index, inner_end, end);
  }

  [[gnu::flatten, gnu::noinline]] void run_anywhere(const Index* index, Index begin,
                                                    Index end) const {
    auto origin = innermost<Rank>(index);
    for (Index column = begin; column < end; ++column) {
      origin.entries[Rank - 1] = column;
      const Surroundings<Rank, Reach, any_stride> around(origin, extents);
      assign(GridPoint(around));
    }
  }

  [[gnu::flatten, gnu::noinline]] void run_inside(const Index* index, Index begin,
                                                  Index end) const {
    const Assign local = assign;  // which no store can change
    using Around = Surroundings<Rank, Reach, unit_stride>;
    const Around row(innermost<Rank>(index), extents);
    const auto assign_at = [&](Index column) { local(GridPoint<Around, true>(row, column)); };
#pragma omp simd
    for (Index column = begin; column < end; ++column) assign_at(column);
  }
};

/// A thread takes one packet in each of `Depth` neighbouring slices of the first axis. They share
/// loads and arithmetic, as do the neighbours within a packet. In 64 bits, the indices of the
/// neighbours would take longer than the memory traffic.
template <class Assign, int Rank, int Reach, int Width, int Depth>
struct StencilPackets {
  Assign assign;
  GridThreads<Rank, std::int32_t> threads;
  Vector<std::int32_t, Rank> extents;

  TENSPACE_INLINE void operator()(Index thread) const {
    auto origin = threads.place_of(thread);
    if (threads.is_idle(origin)) return;
    origin[0] *= Depth;
    origin[Rank - 1] *= Width;
    const Surroundings<Rank, Reach, Width, Depth, std::int32_t> around(origin, extents);
    assign.template assign_packets<Depth, Width>(
        [&](int slice, int lane)
            TENSPACE_FLAT { return GridPoint(around).shifted(0, slice).shifted(Rank - 1, lane); },
        extents[0] - origin[0]);
  }
};

template <int Width, class Exec, Source S, class... T>
void stencil_packets(const char* label, const Exec& exec, const Traversal& traversal,
                     const S& source, const Outputs<T...>& outputs) {
  using Int = std::int32_t;
  constexpr int rank = S::grid_rank;
  constexpr int depth = gpu::stencil_depth(rank, S::reach);
  auto assign = bind_assignment(Binder<rank, Int>{traversal}, source, outputs);
  using Kernel = StencilPackets<decltype(assign), rank, S::reach, Width, depth>;
  const auto points = innermost<rank, Int>(traversal.extents.data());
  const GridThreads<rank, Int> threads(points, {{0, depth}, {rank - 1, Width}}, Banding::yes);
  run_threads(label, exec, threads.count(), Kernel{assign, threads, points});
}

/// Without packets, a thread takes the same column of a few rows: they share as much, and a warp
/// still reads runs of memory.
template <class Assign, int Rank, int Reach, int Lanes, class Int>
struct StencilColumns {
  static constexpr int axis = Rank > 1 ? Rank - 2 : 0;

  Assign assign;
  GridThreads<Rank, Int> threads;
  Vector<Int, Rank> extents;

  TENSPACE_INLINE void operator()(Index thread) const {
    auto origin = threads.place_of(thread);
    if (threads.is_idle(origin)) return;
    origin[axis] *= Lanes;
    const Surroundings<Rank, Reach, any_stride, Lanes, Int> around(origin, extents);
    assign.template assign_lanes<Lanes>(
        [&](int lane) TENSPACE_FLAT { return GridPoint(around).shifted(axis, lane); },
        extents[axis] - origin[axis]);
  }
};

template <int Lanes, class Int, class Exec, Source S, class... T>
void stencil_columns(const char* label, const Exec& exec, const Traversal& traversal,
                     const S& source, const Outputs<T...>& outputs) {
  constexpr int rank = S::grid_rank;
  auto assign = bind_assignment(Binder<rank, Int>{traversal}, source, outputs);
  using Kernel = StencilColumns<decltype(assign), rank, S::reach, Lanes, Int>;
  const auto points = innermost<rank, Int>(traversal.extents.data());
  const GridThreads<rank, Int> threads(points, {{Kernel::axis, Lanes}}, Banding::no);
  run_threads(label, exec, threads.count(), Kernel{assign, threads, points});
}

/// A stencil's formula as a function of a plain point, which the other launchers can evaluate.
template <class Formula, int Rank, int Reach, class Int>
struct StencilAtPoint {
  static constexpr int reach = Reach;

  Formula formula;
  Vector<Int, Rank> extents;

  template <int PointRank, int Width>
  TENSPACE_INLINE auto operator()(const Point<PointRank, Int, Width>& point) const {
    const auto origin = tabulate<Rank>(
        [&](int axis) TENSPACE_FLAT { return point.index(PointRank - Rank + axis); });
    const Surroundings<Rank, Reach, Width, 1, Int> around(origin, extents);
    return formula(GridPoint(around).shifted(Rank - 1, point.lane()));
  }

  /// The same as a function of a column that is at least the reach from both ends of its row.
  auto inside_row(const Index* index) const {
    using Around = Surroundings<Rank, Reach, unit_stride>;
    return [own = formula, row = Around(innermost<Rank>(index), extents)](Index column) {
      return own(GridPoint<Around, true>(row, column));
    };
  }

  Index columns_to_edge() const { return extents[Rank - 1]; }
};

/// Finds packets for a stencil.
template <int Rank, int Width>
struct GridLocator {
  using binder = Binder<Rank, std::int32_t>;

  static bool suits(const Traversal& traversal) {
    return traversal.is_aligned && traversal.fits_32_bits && traversal.extents.back() % Width == 0;
  }

  explicit GridLocator(const Traversal& traversal)
      : unravel(innermost<Rank, std::int32_t>(traversal.extents.data())) {}

  TENSPACE_INLINE auto operator()(Index flat) const {
    return Point<Rank, std::int32_t, any_stride>{unravel(flat)};
  }

  /// `first` is a multiple of the width.
  TENSPACE_INLINE auto operator()(Index first, int lane) const {
    return Point<Rank, std::int32_t, Width>{unravel(first), lane};
  }

  Unravel<Rank, std::int32_t> unravel;
};

/// No output may share memory with an operand that is read shifted.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, class... T>
void launch_stencil(const char* label, const S& source, const Outputs<T...>& outputs) {
  static_assert(S::reach <= max_reach, "tenspace: this stencil reaches too far");
  constexpr int rank = S::grid_rank;
  constexpr int width = packet_width(std::max({S::widest_entry, int{sizeof(T)}...}));
  const auto operands = operands_of(label, source, outputs);
  const Traversal traversal = plan_stencil({outputs.arrays[0]->shape}, operands, width);
  if (traversal.size() == 0) return;
  acquire<Exec>(operands, sizeof...(T));

  if constexpr (GpuShape) {
    const Exec& exec = current_exec<Exec>();
    if (GridLocator<rank, width>::suits(traversal)) {
      stencil_packets<width>(label, exec, traversal, source, outputs);
    } else if (traversal.fits_32_bits) {
      constexpr int lanes = gpu::stencil_rows(rank, S::reach, sizeof...(T));
      stencil_columns<lanes, std::int32_t>(label, exec, traversal, source, outputs);
    } else {
      stencil_columns<gpu::strided_lanes, Index>(label, exec, traversal, source, outputs);
    }
  } else {
    auto assign = bind_assignment(Binder<rank>{traversal}, source, outputs);
    run_rows<Exec>(label, traversal,
                   StencilRows<decltype(assign), rank, S::reach>{
                       assign, extents_of<rank>(traversal), traversal.has_unit_stride});
  }
}

}  // namespace tenspace::detail
