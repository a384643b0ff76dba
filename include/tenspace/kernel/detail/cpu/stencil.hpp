#pragma once

// Stencils on a CPU.

#include <tenspace/kernel/detail/cpu/rows.hpp>
#include <tenspace/kernel/detail/grid_point.hpp>

namespace tenspace::detail {

/// Loop peeling: the ends of each row run apart, which leaves an interior loop with no wrap-around
/// and no boundary tests.
template <class Assign, int Rank, int Reach>
struct StencilRows {
  Assign assign;
  Vector<Index, Rank> extents;
  bool has_unit_stride;

  void operator()(const Index* index, Index begin, Index end, Index /*chunk*/) const {
    const Index inner_begin = std::max<Index>(begin, Reach);
    const Index inner_end = std::min(end, extents[Rank - 1] - Reach);
    if (!has_unit_stride || inner_begin >= inner_end) return run_boundary(index, begin, end);
    run_boundary(index, begin, inner_begin);
    run_interior(index, inner_begin, inner_end);
    run_boundary(index, inner_end, end);
  }

  [[gnu::flatten, gnu::noinline]] void run_boundary(const Index* index, Index begin,
                                                    Index end) const {
    auto origin = innermost<Rank>(index);
    for (Index column = begin; column < end; ++column) {
      origin.entries[Rank - 1] = column;
      const StencilWindow<Rank, Reach, any_stride> around(origin, extents);
      assign(GridPoint(around));
    }
  }

  [[gnu::flatten, gnu::noinline]] void run_interior(const Index* index, Index begin,
                                                    Index end) const {
    const Assign local = assign;  // a local copy, which no store can alias
    using Around = StencilWindow<Rank, Reach, unit_stride>;
    const Around row(innermost<Rank>(index), extents);
    const auto assign_at = [&](Index column) { local(GridPoint<Around, true>(row, column)); };
#pragma omp simd
    for (Index column = begin; column < end; ++column) assign_at(column);
  }
};

template <class Exec, Source S, class... T>
void stencil_on_cpu(const char* label, const Traversal& traversal, const S& source,
                    const Outputs<T...>& outputs) {
  constexpr int rank = S::grid_rank;
  auto assign = bind_assignment(Binder<rank>{traversal}, source, outputs);
  run_rows<Exec>(label, traversal,
                 StencilRows<decltype(assign), rank, S::reach>{assign, extents_of<rank>(traversal),
                                                               traversal.has_unit_stride});
}

}  // namespace tenspace::detail
