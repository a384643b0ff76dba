#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

#include "core/message.hpp"
#include "functionals/active_set.hpp"
#include "functionals/epigraph_points.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* piecewise_linear_call = "piecewise_linear_epigraph";

/// A contiguous array of rows, broadcast so that each point has one.
template <class T>
struct RowOfPoint {
  const T* entries;
  Vector<Index, max_rank> extents{};
  Vector<Index, max_rank> strides{};
  int rank = 0;

  template <class Exec>
  explicit RowOfPoint(const Input<T, Exec>& rows) : entries(rows.data()), rank(rows.rank() - 1) {
    std::ranges::copy(rows.shape(), extents.entries);
    std::ranges::copy(raw_of(rows).strides, strides.entries);
  }

  TENSPACE_INLINE const T* operator()(Index point) const {
    const T* row = entries;
    for (int axis = rank - 1; axis >= 0; --axis)
      row += take_index(point, extents[axis]) * strides[axis];
    return row;
  }
};

/// Works in coordinates scaled by the square roots of the component weights, where the norm is
/// Euclidean.
template <class Real>
struct PieceTable {
  const Real* slopes;
  RowOfPoint<Real> offsets;
  RowOfPoint<Index> pieces;
  Index count;
  int last;
  Coordinates roots;

  TENSPACE_INLINE Coordinates scaled(const FieldEntries<const Real>& z, Index point) const {
    Coordinates p{};
    for (int j = 0; j <= last; ++j) p[j] = roots[j] * z(j, point);
    return p;
  }

  /// Finds the most violated constraint at `p`, and returns its distance. `floor` is an absolute
  /// tolerance in each coordinate.
  KOKKOS_FUNCTION double worst(Index point, const Coordinates& p, double slack, double floor,
                               HalfSpace& found) const {
    const Real* const bounds = offsets(point);
    const Index* const list = pieces(point);
    double most = 0;
    for (Index k = 0; k < count; ++k) {
      HalfSpace side{{}, bounds[list[k]]};
      for (int j = 0; j <= last; ++j)
        side.normal[j] = (j < last ? slopes[list[k] * last + j] : -1) / roots[j];
      const double distance =
          side.excess(p, slack) / std::sqrt(dot_product(side.normal, side.normal)) - floor;
      if (distance > most) {
        most = distance;
        found = side;
      }
    }
    return most;
  }

  TENSPACE_INLINE static double size(const Coordinates& p) {
    return std::fabs(p[0]) + std::fabs(p[1]) + std::fabs(p[2]) + std::fabs(p[3]);
  }
};

template <class Real>
struct PieceExcess {
  PieceTable<Real> table;
  FieldEntries<const Real> z;
  double* results = nullptr;

  TENSPACE_INLINE void operator()(Index point) const {
    const Coordinates p = table.scaled(z, point);
    HalfSpace side{};
    results[point] = table.worst(point, p, slack<Real>, 0, side) + 0 * table.size(p);  // keeps NaN
  }
};

/// Leaves 1 in `results` where the steps ran out.
template <class Real>
struct ProjectOnPieces {
  PieceTable<Real> table;
  FieldEntries<const Real> z;
  FieldEntries<Real> out;
  int max_steps;
  double* results = nullptr;

  TENSPACE_INLINE void operator()(Index point) const {
    ActiveSet search(table.scaled(z, point));
    const double start = table.size(search.point);
    const auto rounding = [&] { return slack<double> * (start + table.size(search.point)); };
    HalfSpace side{};
    int steps_left = max_steps;
    bool has_failed = false;
    while (!has_failed && table.worst(point, search.point, 0, rounding(), side) > 0) {
      has_failed = !search.add_constraint(side, steps_left);
    }
    // Raising t removes any violation that rounding left.
    Coordinates& p = search.point;
    for (Index k = 0; k < table.count && table.worst(point, p, slack<double> / 4, 0, side) > 0;
         ++k) {
      p[table.last] += side.excess(p, 0) * table.roots[table.last];
    }
    for (int j = 0; j <= table.last; ++j) out(j, point) = static_cast<Real>(p[j] / table.roots[j]);
    results[point] = has_failed ? 1 : 0;
  }
};

template <class T, class Exec>
Input<T, Exec> row_for_each_point(const char* call, const Input<T, Exec>& rows,
                                  const Shape& points) {
  if (rows.rank() == 0) require_rank(call, 1, rows.shape());
  const Shape shape = concatenate(points, rows.shape()[-1]);
  require_broadcastable(call, rows.shape(), shape);
  return broadcast_to(rows, shape);
}

}  // namespace

template <class Real, class Exec>
PiecewiseLinearEpigraph<Real, Exec>::PiecewiseLinearEpigraph(
    const TensorSpace<Real, Exec>& points, const Input<Real, Exec>& slopes,
    const Input<Real, Exec>& offsets, const PiecewiseLinearEpigraphOptions<Exec>& options)
    : space(points), slopes_(slopes.copy()), max_steps_(options.max_steps) {
  require_whole_spaces(piecewise_linear_call, points);
  const auto components = std::ssize(epigraph_weights(piecewise_linear_call, points));
  require_within(piecewise_linear_call, "the number of components", static_cast<double>(components),
                 2, polyhedron_dimensions);
  require_positive(piecewise_linear_call, "max_steps", max_steps_);
  const Shape grid = points.part(0).shape();
  offsets_ = row_for_each_point<Real, Exec>("piecewise_linear_epigraph (the offsets)",
                                            offsets.copy(), grid);
  const Index count = offsets.shape()[-1];
  require_same_shape("piecewise_linear_epigraph (pieces by components of x, for the slopes)",
                     {count, components - 1}, slopes.shape());
  if (!all(greater(offsets, -math::infinity<Real>)) || !all(isfinite(slopes))) {
    refuse(piecewise_linear_call, "slopes must be finite, and offsets finite or plus infinity");
  }
  if (options.pieces)
    require_indices_below(piecewise_linear_call, bounds_of(*options.pieces), count);
  pieces_ = row_for_each_point<Index, Exec>(
      "piecewise_linear_epigraph (the pieces)",
      options.pieces ? options.pieces->tensor() : Input<Index, Exec>(arange<Index, Exec>(count)),
      grid);
}

template <class Real, class Exec>
auto PiecewiseLinearEpigraph<Real, Exec>::table() const {
  PieceTable<Real> table{
      slopes_.data(),      RowOfPoint<Real>(offsets_),           RowOfPoint<Index>(pieces_),
      pieces_.shape()[-1], static_cast<int>(slopes_.shape()[1]), {}};
  for (int j = 0; j <= table.last; ++j)
    table.roots[j] = std::sqrt(structure_of(space)->component_weight(j));
  return table;
}

template <class Real, class Exec>
double PiecewiseLinearEpigraph<Real, Exec>::value(const Point& z) const {
  const auto dense = contiguous<const Real, Exec>(z.tensor());
  const PieceExcess<Real> kernel{table(), entries_of_field(dense)};
  return indicator(
      worst_point<Exec>(piecewise_linear_call, kernel.z.points, kernel.table.count, kernel));
}

template <class Real, class Exec>
void PiecewiseLinearEpigraph<Real, Exec>::prox(double /*step*/, const Point& z,
                                               const Point& out) const {
  const auto dense = contiguous<const Real, Exec>(z.tensor());
  const auto projected = empty<Real, Exec>(z.shape());
  const ProjectOnPieces<Real> kernel{table(), entries_of_field(dense), entries_of_field(projected),
                                     max_steps_};
  if (worst_point<Exec>(piecewise_linear_call, kernel.z.points, kernel.table.count, kernel) > 0) {
    throw ValueError(message(piecewise_linear_call, ": a projection did not finish in max_steps = ",
                             max_steps_, "; raise that option"));
  }
  out.tensor().assign(projected);
}

#define TENSPACE_INSTANTIATE(Real, Exec) template class PiecewiseLinearEpigraph<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
