#pragma once

// The terms of a reduction, as a function of a plain point even where they are a stencil.

#include <tenspace/kernel/detail/grid_point.hpp>
#include <tenspace/kernel/detail/source.hpp>

namespace tenspace::detail {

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
    const StencilWindow<Rank, Reach, Width, 1, Int> around(origin, extents);
    return formula(GridPoint(around).shifted(Rank - 1, point.lane()));
  }

  /// The formula as a function of an interior column, at least the stencil radius from both ends of
  /// its row.
  auto inside_row(const Index* index) const {
    using Around = StencilWindow<Rank, Reach, unit_stride>;
    return [own = formula, row = Around(innermost<Rank>(index), extents)](Index column) {
      return own(GridPoint<Around, true>(row, column));
    };
  }

  Index columns_to_edge() const { return extents[Rank - 1]; }
};

template <class Formula>
concept StencilTerms = (Formula::reach > 0);

template <int Rank, class Int, Source S>
auto bind_terms(const Binder<Rank, Int>& binder, const S& source) {
  if constexpr (S::reach == 0) {
    return source.bind(binder);
  } else {
    auto formula = source.bind(Binder<S::grid_rank, Int>{binder.traversal});
    return StencilAtPoint<decltype(formula), S::grid_rank, S::reach, Int>{
        formula, extents_of<S::grid_rank, Int>(binder.traversal)};
  }
}

}  // namespace tenspace::detail
