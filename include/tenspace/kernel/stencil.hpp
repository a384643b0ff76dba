#pragma once

// The stencil launcher: a map whose source also reads neighbouring points.

#include <tenspace/kernel/grid_point.hpp>
#include <tenspace/kernel/locator.hpp>

namespace tenspace::detail {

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

/// One packet for each thread. Neighbours within the packet share its loads and its arithmetic.
template <class Assign, int Rank, int Reach, int Width>
struct StencilPackets {
  Assign assign;
  Vector<Index, Rank> extents;

  TENSPACE_INLINE void operator()(Index thread) const {
    const Surroundings<Rank, Reach, Width> around(unravel(thread * Width, extents), extents);
    assign.template assign_packet<Width>(
        [&](int lane) TENSPACE_FLAT { return GridPoint(around).shifted(Rank - 1, lane); });
  }
};

/// Without packets, a thread takes the same column of a few rows: they share as much, and a warp
/// still reads runs of memory.
template <class Assign, int Rank, int Reach>
struct StencilColumns {
  static constexpr int lanes = gpu::strided_lanes;
  static constexpr int axis = Rank > 1 ? Rank - 2 : 0;

  Assign assign;
  Vector<Index, Rank> extents;

  TENSPACE_INLINE Vector<Index, Rank> tiles() const {
    auto counts = extents;
    counts.entries[axis] = (extents[axis] + lanes - 1) / lanes;
    return counts;
  }

  Index thread_count() const {
    Index count = 1;
    for (const Index extent : tiles().entries) count *= extent;
    return count;
  }

  TENSPACE_INLINE void operator()(Index thread) const {
    auto origin = unravel(thread, tiles());
    origin.entries[axis] *= lanes;
    const Surroundings<Rank, Reach, any_stride, lanes> around(origin, extents);
    assign.template assign_lanes<lanes>(
        [&](int lane) TENSPACE_FLAT { return GridPoint(around).shifted(axis, lane); },
        extents[axis] - origin[axis]);
  }
};

/// A stencil's formula as a function of a plain point, which the other launchers can evaluate.
template <class Formula, int Rank, int Reach>
struct StencilAtPoint {
  Formula formula;
  Vector<Index, Rank> extents;

  template <class P>
  TENSPACE_INLINE auto operator()(const P& point) const {
    const auto origin =
        tabulate<Rank>([&](int axis) TENSPACE_FLAT { return point.index(max_rank - Rank + axis); });
    const Surroundings<Rank, Reach, any_stride> around(origin, extents);
    return formula(GridPoint(around));
  }
};

/// No output may share memory with an operand that is read shifted.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, class... T>
void launch_stencil(const char* label, const S& source, const Outputs<T...>& outputs) {
  static_assert(S::reach <= max_reach, "tenspace: this stencil reaches too far");
  constexpr int rank = S::grid_rank;
  constexpr int width = packet_width(std::max({S::widest_entry, int{sizeof(T)}...}));
  const auto operands = operands_of(source, outputs);
  const Traversal traversal = plan_stencil({outputs.arrays[0]->shape}, operands, width);
  if (traversal.size() == 0) return;
  acquire<Exec>(operands, sizeof...(T));

  auto assign = bind_assignment(Binder<rank>{traversal}, source, outputs);
  using Assign = decltype(assign);
  const auto extents = innermost<rank>(traversal.extents.data());
  if constexpr (GpuShape) {
    const Exec& exec = current_exec<Exec>();
    if (traversal.is_aligned && extents[rank - 1] % width == 0) {
      run_threads(label, exec, traversal.size() / width,
                  StencilPackets<Assign, rank, S::reach, width>{assign, extents});
    } else {
      const StencilColumns<Assign, rank, S::reach> kernel{assign, extents};
      run_threads(label, exec, kernel.thread_count(), kernel);
    }
  } else {
    run_rows<Exec>(label, traversal,
                   StencilRows<Assign, rank, S::reach>{assign, extents, traversal.has_unit_stride});
  }
}

}  // namespace tenspace::detail
