#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(FastPoisson, AllTypes);
TYPED_SUITE(FastPoissonOfDoubles, Doubles);

TYPED_TEST(FastPoisson, InvertsTheLaplacianOfEveryPairOfEnds) {
  USING_TYPES;
  const T shift = this->number(0.5, -2);
  const std::array rules{ts::dirichlet(), ts::neumann()};
  for (const Index size : {1, 2, 3, 8}) {
    for (int ends = 0; ends < 16; ++ends) {
      SCOPED_TRACE(testing::Message() << size << ' ' << ends);
      const ts::BoundaryNodes nodes{(ends & 4) != 0, (ends & 8) != 0};
      const auto U = ts::uniform_grid<T, Exec>({0, 0, 0}, {5, 4, 3}, {size, 5, size + 1},
                                               {.nodes_on_boundary = {nodes, {}, nodes}});
      const ts::AxisBoundaries pair{rules[ends & 1], rules[ends >> 1 & 1]};
      const ts::Boundaries faces{pair, ts::periodic(), {pair.upper, pair.lower}};
      const auto inverse = ts::fast_poisson(U, faces, shift);
      const auto x = this->random_in(U);
      EXPECT_TRUE(this->near(inverse(shift * x - ts::laplacian(U, faces)(x)), values_of(x), 64));
      EXPECT_TRUE(ts::check_adjoint(inverse));
    }
  }
}

TYPED_TEST(FastPoisson, InvertsThePadModesAndIgnoresANullSpace) {
  USING_TYPES;
  const auto grid = ts::uniform_grid<T, Exec>({6, 7});
  const auto U = ts::power_space(grid, 2);
  const auto x = this->random_in(U);
  for (const Pad pad : {Pad::constant, Pad::periodic, Pad::symmetric, Pad::reflect}) {
    const auto inverse = ts::fast_poisson(U, pad, 1);
    EXPECT_TRUE(this->near(inverse(x - ts::laplacian(U, {pad})(x)), values_of(x), 64));
    EXPECT_TRUE(ts::check_adjoint(inverse));
  }
  const auto u = this->random_in(grid);
  u -= ts::mean(u.tensor());
  const ts::Boundaries closed{ts::neumann(), ts::periodic()};
  EXPECT_TRUE(this->near(ts::fast_poisson(grid, closed)(3 - ts::laplacian(grid, closed)(u)),
                         values_of(u), 128));
  EXPECT_ERROR(ts::fast_poisson(grid, ts::robin(1)), ValueError, "Robin");
  EXPECT_ERROR(ts::fast_poisson(grid, Pad::order1), ValueError, "pad modes");
}

// With k from 1 to 9 the condition number is at most 9, so each iteration halves the bound on the
// error's energy. The residual's bound is larger by √κ(A), which is below 3 n.
TYPED_TEST(FastPoissonOfDoubles, MakesIterationsIndependentOfTheGrid) {
  USING_TYPES;
  for (const Index size : {16, 64, 200}) {
    const auto U = ts::uniform_grid<T, Exec>({0, 0}, {1, 1}, {size, size});
    const ts::Boundaries faces{ts::dirichlet(), ts::neumann()};
    const auto A = -ts::diffusion(U, 5 + 4 * ts::sin(9 * U.coordinate(0) * U.coordinate(1)), faces);
    const auto report =
        ts::cg(U.zero(), A, U.one(), ts::fast_poisson(U, faces), {.tolerance = 0x1p-26});
    EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
    EXPECT_LE(report.iterations, 27 + std::log2(3 * size));
  }
}

}  // namespace
}  // namespace tests
