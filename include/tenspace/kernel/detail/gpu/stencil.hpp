#pragma once

// Stencils on a GPU.

#include <tenspace/kernel/detail/gpu/grid_threads.hpp>
#include <tenspace/kernel/detail/gpu/launch.hpp>
#include <tenspace/kernel/detail/grid_point.hpp>

namespace tenspace::detail {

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
    const StencilWindow<Rank, Reach, Width, Depth, std::int32_t> around(origin, extents);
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

/// Without vectorised loads, a thread takes the same column of a few rows: they share as much, and
/// a warp's access is still coalesced.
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
    const StencilWindow<Rank, Reach, any_stride, Lanes, Int> around(origin, extents);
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

/// Locates the packets (vectorised loads) of a stencil.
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

template <class Exec, int Width, Source S, class... T>
void stencil_on_gpu(const char* label, const Traversal& traversal, const S& source,
                    const Outputs<T...>& outputs) {
  constexpr int rank = S::grid_rank;
  const Exec& exec = current_exec<Exec>();
  if (GridLocator<rank, Width>::suits(traversal)) {
    stencil_packets<Width>(label, exec, traversal, source, outputs);
  } else if (traversal.fits_32_bits) {
    constexpr int lanes = gpu::stencil_rows(rank, S::reach, sizeof...(T));
    stencil_columns<lanes, std::int32_t>(label, exec, traversal, source, outputs);
  } else {
    stencil_columns<gpu::strided_lanes, Index>(label, exec, traversal, source, outputs);
  }
}

}  // namespace tenspace::detail
