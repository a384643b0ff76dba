// The snippets of the page on linear systems and PDEs, and of sparse algebra. See snippets.py.

#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

using ManualEquations = Typed<Config<double, ts::Device>>;

TEST_F(ManualEquations, OnAGrid) {
  auto U = ts::uniform_grid<double>({0, 0}, {1, 1}, {128, 128});
  auto k = 2 + ts::sin(9 * U.coordinate(0) * U.coordinate(1));
  ts::Boundaries faces{ts::dirichlet(0), ts::neumann(0)};
  auto A = -ts::diffusion(U, k, faces);
  auto u = U.zero();
  auto report = ts::cg(u, A, U.one(), ts::fast_poisson(U, faces), {.tolerance = 1e-10});

  EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
  EXPECT_LE(ts::dist(A(u), U.one()), 1e-10);

  constexpr double pi = std::numbers::pi;
  auto y = U.coordinate(0);
  auto L = ts::laplacian(U, {ts::periodic(), {ts::dirichlet(ts::sin(2 * pi * y)), ts::robin(5)}});

  ts::cg(u, -L, U.zero(), {.tolerance = 1e-8});
  EXPECT_LT(ts::max(ts::abs(u - ts::sin(2 * pi * y) * ts::exp(-2 * pi * U.coordinate(1)))), 1e-3);
}

TEST_F(ManualEquations, WithAMatrix) {
  const Index n = 2;
  const std::vector rows{0, 0, 1};
  const std::vector columns{0, 1, 1};
  const std::vector entries{1.0, 2.0, 3.0};
  const auto b = tensor({2}, {5, 6});

  auto A = ts::csr_from_triplets({n, n}, rows, columns, entries);
  auto x = ts::zeros<double>(n);
  ts::gmres(x, A, b, ts::ilu0(A), {.tolerance = 1e-10});

  EXPECT_TRUE(near(x, {1, 2}));

  auto B = ts::matmul(A, A) + 2.0 * A - ts::csr_from_diagonal(A.diagonal());
  auto z = ts::solve_triangular(B, b);

  EXPECT_TRUE(equals(B.to_dense(), {2, 12, 0, 12}));
  EXPECT_TRUE(near(z, {-0.5, 0.5}));
}

}  // namespace
}  // namespace tests
