#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// The grid of a cell list: a periodic box whose cells are at least as wide as the cutoff.
template <class T>
struct CellGrid {
  using Point = ts::Vector<T, 3>;

  Point sides;
  ts::Vector<ts::Index, 3> cells;

  /// More cells than about one for each particle would only be empty.
  CellGrid(const Point& box, T cutoff, ts::Index particles) : sides(box), cells() {
    for (int axis = 0; axis < 3; ++axis) {
      if (!(cutoff > 0 && 2 * cutoff <= box[axis]))
        throw ts::ValueError("the cutoff must be positive, and at most half the box");
      cells[axis] = static_cast<ts::Index>(std::fmin(box[axis] / cutoff, 3 + std::cbrt(particles)));
    }
  }

  /// How many cells lie around one, itself included. Along a short axis, some of the 27 coincide.
  KOKKOS_FUNCTION ts::Index around(int axis) const { return cells[axis] < 3 ? cells[axis] : 3; }

  /// The index of the kth cell around x. The first is the cell that contains x.
  KOKKOS_FUNCTION ts::Index operator()(const Point& x, ts::Index k = 0) const {
    ts::Index number = 0;
    for (int axis = 0; axis < 3; k /= around(axis++)) {
      const auto count = static_cast<T>(cells[axis]);
      const auto own = static_cast<ts::Index>(
          std::fmin(std::fmax(x[axis] * count / sides[axis], T(0)), count - 1));
      const ts::Index shift = k % around(axis) == 2 ? cells[axis] - 1 : k % around(axis);
      number = number * cells[axis] + (own + shift) % cells[axis];
    }
    return number;
  }

  KOKKOS_FUNCTION Point nearest_image(Point r) const {
    for (int axis = 0; axis < 3; ++axis) r[axis] -= sides[axis] * std::rint(r[axis] / sides[axis]);
    return r;
  }
};

template <class T>
struct Fluid {
  ts::Vector<T, 3> box;
  T cutoff = 2.5;
  T epsilon = 1;
  T sigma = 1;
  T mass = 1;
};

/// For positions (n, 3) in the box, the force on each particle and its share of the energy, (n, 4).
template <class T, class Exec>
ts::Tensor<T, Exec> interactions(const Fluid<T>& fluid, const ts::Tensor<T, Exec>& positions) {
  const CellGrid<T> grid(fluid.box, fluid.cutoff, positions.shape()[0]);
  const auto buckets = ts::counting_sort(ts::map(grid, ts::blocks<3>(positions)),
                                         grid.cells[0] * grid.cells[1] * grid.cells[2]);
  const auto starts = buckets.starts.template view<1>();
  const auto counts = buckets.counts.template view<1>();
  const auto order = buckets.order.template view<1>();
  const auto places = positions.template view<2>();

  const auto from_neighbours = KOKKOS_LAMBDA(ts::Index i, const ts::Vector<T, 3>& x) {
    ts::Vector<T, 4> total{};
    for (ts::Index k = 0; k < grid.around(0) * grid.around(1) * grid.around(2); ++k) {
      const ts::Index cell = grid(x, k);
      for (ts::Index slot = starts(cell); slot < starts(cell) + counts(cell); ++slot) {
        const ts::Index j = order(slot);
        const auto r =
            grid.nearest_image({{x[0] - places(j, 0), x[1] - places(j, 1), x[2] - places(j, 2)}});
        const T squared = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
        if (j == i || squared >= fluid.cutoff * fluid.cutoff) continue;
        const T ratio = fluid.sigma * fluid.sigma / squared;
        const T q = ratio * ratio * ratio;
        for (int axis = 0; axis < 3; ++axis)
          total[axis] += 24 * fluid.epsilon * (2 * q * q - q) / squared * r[axis];
        total[3] += 2 * fluid.epsilon * (q * q - q);
      }
    }
    return total;
  };
  const ts::Index count = positions.shape()[0];
  const auto result = ts::empty<T, Exec>({count, 4});
  ts::blocks<4>(result).assign(
      ts::map(from_neighbours, ts::arange<ts::Index, Exec>(count), ts::blocks<3>(positions)));
  return result;
}

/// Takes steps of velocity Verlet in place, and returns the total energy after them.
template <class T, class Exec>
double advance(const Fluid<T>& fluid, const ts::Tensor<T, Exec>& positions,
               const ts::Tensor<T, Exec>& velocities, T dt, ts::Index steps) {
  const auto box = ts::tensor<T, Exec>({3}, {fluid.box[0], fluid.box[1], fluid.box[2]});
  positions %= box;
  auto now = interactions(fluid, positions);
  const auto kick = [&] { velocities += dt / (2 * fluid.mass) * now(ts::whole, ts::slice(0, 3)); };
  for (ts::Index step = 0; step < steps; ++step) {
    kick();
    positions.assign((positions + dt * velocities) % box);
    now = interactions(fluid, positions);
    kick();
  }
  return ts::sum(now(ts::whole, 3)) + fluid.mass / 2 * ts::sum(velocities * velocities);
}

}  // namespace examples
