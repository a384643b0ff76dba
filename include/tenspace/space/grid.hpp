#pragma once

#include <tenspace/space/element.hpp>

namespace tenspace {

/// Whether the first and the last node of an axis lie on the boundary instead of at a cell centre.
struct BoundaryNodes {
  bool lower = false;
  bool upper = false;
};

/// Options of `uniform_grid`.
struct GridOptions {
  /// Nothing, one entry for all axes, or one for each axis.
  std::vector<BoundaryNodes> nodes_on_boundary = {};
};

namespace detail {

Grid make_grid(const std::vector<double>& lower, const std::vector<double>& upper,
               const Shape& shape, const GridOptions& options);

}  // namespace detail

/// The discretized functions on the box between two corners, sampled at `shape` evenly spaced
/// nodes. Each weight is a quadrature weight, the volume of its node's cell inside the box, so sums
/// approximate integrals. Throws ShapeError unless the corners have the shape's rank, and
/// ValueError unless each upper end lies above its lower one.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
TensorSpace<T, Exec> uniform_grid(const std::vector<double>& lower,
                                  const std::vector<double>& upper, const Shape& shape,
                                  const GridOptions& options = {}) {
  const auto grid = detail::make_grid(lower, upper, shape, options);
  return {std::in_place, detail::allocating("uniform_grid", [&] {
            return detail::Structure<detail::weight_t<T>, Exec>::on_grid(shape, grid);
          })};
}

/// The grid of unit cells from the origin: the pixels of an image.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
TensorSpace<T, Exec> uniform_grid(const Shape& shape) {
  return {std::in_place, detail::Structure<detail::weight_t<T>, Exec>::on_grid(
                             shape, detail::Grid(shape.rank(), {.first_node = 0.5}))};
}

/// The values of `function(x0, x1, ...)` at the nodes of a grid of rank `Rank`. `function` is a
/// functor of the kind that `map` takes.
template <int Rank, class T, class Exec, class F>
Element<T, Exec> sample(const TensorSpace<T, Exec>& grid, const F& function) {
  structure_of(grid)->require_grid("sample");
  detail::require_rank("sample", Rank, grid.shape());
  return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
    return grid.element(detail::pointwise("sample", function, grid.coordinate(Axis)...));
  }(std::make_integer_sequence<int, Rank>{});
}

}  // namespace tenspace
