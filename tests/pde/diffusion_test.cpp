#include <numbers>

#include "gpu_passes.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Manufactured, Doubles);
TYPED_SUITE(Diffusion, AllTypes);

enum Rule { dirichlet, neumann, robin, periodic };

using Point = std::array<double, 3>;

/// u and k are products of one factor for each axis of the unit box.
struct Solution {
  std::vector<std::array<Rule, 2>> rules;
  bool has_constant_k;

  double frequency(std::size_t axis) const {
    return rules[axis][0] == periodic ? 2 * std::numbers::pi
                                      : 1.3 + 0.4 * static_cast<double>(axis);
  }

  /// The factor, or one of its derivatives.
  double of_u(std::size_t axis, double x, int order = 0) const {
    return (order == 0 ? 1.5 : 0) +
           std::pow(frequency(axis), order) *
               std::sin(frequency(axis) * x + 0.7 + order * std::numbers::pi / 2);
  }

  double of_k(std::size_t axis, double x, int order = 0) const {
    const double swing = has_constant_k ? 0 : 0.5;
    return (order == 0 ? 1.2 : 0) +
           swing * std::pow(frequency(axis), order) *
               std::cos(frequency(axis) * x + order * std::numbers::pi / 2);
  }

  double u(const Point& x) const {
    double product = 1;
    for (std::size_t axis = 0; axis < rules.size(); ++axis) product *= of_u(axis, x[axis]);
    return product;
  }

  double k(const Point& x) const {
    double product = 1;
    for (std::size_t axis = 0; axis < rules.size(); ++axis) product *= of_k(axis, x[axis]);
    return product;
  }

  double flux(std::size_t axis, const Point& x) const {
    return k(x) * u(x) * of_u(axis, x[axis], 1) / of_u(axis, x[axis]);
  }

  /// u - div(k grad u).
  double load(const Point& x) const {
    double sum = u(x);
    for (std::size_t axis = 0; axis < rules.size(); ++axis) {
      sum -= flux(axis, x) * of_k(axis, x[axis], 1) / of_k(axis, x[axis]) +
             k(x) * u(x) * of_u(axis, x[axis], 2) / of_u(axis, x[axis]);
    }
    return sum;
  }

  double alpha(const Point& x) const { return has_constant_k ? 2 : 2 + x[0] + x[1] * x[2]; }
};

template <class Exec>
double largest_error(const Solution& solution, const ts::BoundaryNodes& nodes, Index size) {
  const auto rank = static_cast<int>(solution.rules.size());
  std::vector<Index> extents;
  ts::GridOptions options;
  for (const auto& rules : solution.rules) {
    extents.push_back(size + size / 4 * std::ssize(extents));
    options.nodes_on_boundary.push_back(rules[0] == periodic ? ts::BoundaryNodes{} : nodes);
  }
  const auto U = ts::uniform_grid<double, Exec>(
      std::vector<double>(rank, 0), std::vector<double>(rank, 1), ts::Shape(extents), options);

  // At the nodes, or on a face, in an array without that axis.
  const auto sampled = [&](const std::function<double(const Point&)>& f, int face_axis = -1,
                           int side = 0) {
    std::vector<Point> points(1);
    std::vector<Index> shape;
    for (int axis = 0; axis < rank; ++axis) {
      const std::vector<double> places =
          axis == face_axis ? std::vector<double>(1, side) : U.nodes(axis).to_vector();
      if (axis != face_axis) shape.push_back(std::ssize(places));
      for (const Point& point : std::exchange(points, {})) {
        for (const double place : places) points.emplace_back(point)[axis] = place;
      }
    }
    std::vector<double> values;
    for (const Point& point : points) values.push_back(f(point));
    return ts::tensor<double, Exec>(ts::Shape(shape), values);
  };
  const auto u = std::bind_front(&Solution::u, solution);
  const auto condition = [&](int axis, int side) {
    const auto flux = [&](const Point& x) { return (2 * side - 1) * solution.flux(axis, x); };
    const Rule rule = solution.rules[axis][side];
    if (rule == periodic) return ts::periodic();
    if (rule == dirichlet) return ts::dirichlet(sampled(u, axis, side));
    if (rule == neumann) return ts::neumann(sampled(flux, axis, side));
    const auto value =
        sampled([&](const Point& x) { return flux(x) + solution.alpha(x) * u(x); }, axis, side);
    return solution.has_constant_k
               ? ts::robin(2, value)
               : ts::robin(sampled(std::bind_front(&Solution::alpha, solution), axis, side), value);
  };
  std::vector<ts::AxisBoundaries> faces;
  for (int axis = 0; axis < rank; ++axis)
    faces.emplace_back(condition(axis, 0), condition(axis, 1));

  const auto L = solution.has_constant_k
                     ? ts::diffusion(U, solution.k({}), faces)
                     : ts::diffusion(U, sampled(std::bind_front(&Solution::k, solution)), faces);
  const auto A = ts::identity(U) - L;
  const auto x = U.zero();
  const auto report = ts::cg(x, A, sampled(std::bind_front(&Solution::load, solution)),
                             ts::jacobi(A), {.tolerance = 1e-11});
  EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
  return ts::max(ts::abs(x.tensor() - sampled(u)));
}

TYPED_TEST(Manufactured, SolutionsConvergeAtSecondOrder) {
  USING_TYPES;
  const std::vector<std::array<Rule, 2>> pairs{
      {dirichlet, dirichlet}, {neumann, neumann}, {robin, robin},  {periodic, periodic},
      {dirichlet, neumann},   {robin, dirichlet}, {neumann, robin}};
  for (const int rank : {1, 2, 3}) {
    for (std::size_t first = 0; first < pairs.size(); ++first) {
      for (const bool has_constant_k : {false, true}) {
        Solution solution{{}, has_constant_k};
        for (int axis = 0; axis < rank; ++axis)
          solution.rules.push_back(pairs[(first + (has_constant_k ? 3 * axis : 0)) % pairs.size()]);
        for (const ts::BoundaryNodes nodes : {ts::BoundaryNodes{}, {true, true}, {false, true}}) {
          const Index size = rank == 3 ? 12 : 32;
          const double order = std::log2(largest_error<Exec>(solution, nodes, size) /
                                         largest_error<Exec>(solution, nodes, 2 * size));
          EXPECT_NEAR(order, 2, rank == 3 ? 0.3 : 0.15)
              << rank << " axes, rules " << first << ", constant " << has_constant_k << ", nodes "
              << nodes.lower << nodes.upper;
        }
      }
    }
  }
}

// Layers in series conduct as their harmonic mean, and the solution is linear in each.
TYPED_TEST(Manufactured, LayersAreExact) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({0}, {4}, {4});
  const auto u = U.zero();
  ts::cg(
      u,
      -ts::diffusion(U, this->tensor({4}, {1, 1, 3, 3}), {{ts::dirichlet(0), ts::dirichlet(16)}}),
      U.zero());
  EXPECT_TRUE(this->near(u, {3, 9, 13, 15}));

  const auto nodes =
      ts::uniform_grid<T, Exec>({0}, {2}, {3}, {.nodes_on_boundary = {{true, true}}});
  const auto v = nodes.zero();
  ts::cg(v, -ts::laplacian(nodes, {{ts::dirichlet(1), ts::robin(2, 21)}}), nodes.zero());
  EXPECT_TRUE(this->near(v, {1, 4.8L, 8.6L}));
}

TYPED_TEST(Diffusion, IsSelfAdjointAndKeepsConstants) {
  USING_TYPES;
  const ts::AxisBoundaries mixed{ts::dirichlet(), ts::robin(0.7)};
  for (const ts::Shape& shape : {ts::Shape(1, 2, 3), ts::Shape(2, 1, 1), ts::Shape(7, 6, 9)}) {
    const auto grid = ts::uniform_grid<T, Exec>(
        {0, 0, 0}, {1, 2, 3}, shape, {.nodes_on_boundary = {{true, true}, {}, {true, false}}});
    for (const Space& U : {grid, ts::power_space(grid, 2)}) {
      for (const ts::GridValues& k :
           {ts::GridValues(2), ts::GridValues(this->random_weight_tensor(U.shape()))}) {
        const auto x = this->random_in(U);
        const auto L =
            ts::diffusion(U, k, {mixed, ts::periodic(), {ts::neumann(), ts::dirichlet()}});
        EXPECT_TRUE(L.is_linear());
        EXPECT_LE(ts::dist(L(x), L.adjoint()(x)), 16 * this->epsilon * ts::norm(L(x)));
        const auto absorbing = ts::diffusion(U, k, ts::robin(this->number(1, -2)));
        EXPECT_TRUE(ts::check_adjoint(L) && ts::check_adjoint(absorbing));
        EXPECT_EQ(ts::norm(ts::diffusion(U, k, ts::neumann())(0.3 * U.one())), 0);

        // Inside a GPU's pass the operator is another kernel.
        for (const auto& A : {L, absorbing}) {
          const auto expected = U.zero();
          ts::gmres(expected, as_call(A), x, {3});
          const GpuPassesOnHost<T, Exec> as_on_a_gpu;
          const auto fused = U.zero();
          ts::gmres(fused, A, x, {3});
          EXPECT_LE(ts::dist(fused, expected), 256 * this->epsilon * ts::norm(expected));
        }
      }
    }
  }
}

TYPED_TEST(Diffusion, RefusesWhatIsAmbiguousOrWrong) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({4, 5});
  const auto y = U.coordinate(1);
  const ts::AxisBoundaries walls = ts::neumann();
  const auto along_face = ts::laplacian(U, {ts::dirichlet(y * y), walls});
  EXPECT_FALSE(along_face.is_linear());
  EXPECT_TRUE(equals(ts::laplacian(U, {ts::dirichlet(U.element(y * y)), walls})(U.one()),
                     values_of(along_face(U.one()))));
  EXPECT_ERROR(ts::laplacian(U, ts::dirichlet(y)), ValueError, "axis 1", "half a cell");
  EXPECT_ERROR(ts::laplacian(U, {ts::dirichlet(this->counting(4)), walls}), ShapeError,
               "face of axis 0");
  EXPECT_ERROR(ts::laplacian(U, {{ts::periodic(), ts::neumann()}}), ValueError, "one end");
  EXPECT_ERROR(ts::laplacian(U, {walls, walls, walls}), ShapeError, "3 axes");
  EXPECT_ERROR(ts::laplacian(U, ts::dirichlet(not_a_number)), ValueError, "NaN");
  EXPECT_ERROR(ts::laplacian(U, {ts::dirichlet(y / 0), walls}), ValueError, "infinite");
  EXPECT_ERROR(ts::diffusion(U, y - 1, walls), ValueError, "negative");
  EXPECT_ERROR(ts::diffusion(U, y / 0, walls), ValueError, "finite");
  EXPECT_ERROR(ts::diffusion(U, ts::complex<double>(1, 1), walls), ValueError, "complex");
  const auto on_nodes =
      ts::uniform_grid<T, Exec>({0}, {1}, {5}, {.nodes_on_boundary = {{true, true}}});
  EXPECT_ERROR(ts::laplacian(on_nodes, ts::periodic()), ValueError, "periodic", "cells");
  EXPECT_TRUE(equals(ts::laplacian(U, {})(U.zero()), Exacts(20)));
}

}  // namespace
}  // namespace tests
