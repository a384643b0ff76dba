#include "slabs.hpp"

namespace tests {
namespace {

TEST(PartitionedEquations, GiveTheSameIteratesWithJacobi) {
  for (const Volume& space : {ts::uniform_grid<double>({9, 6}), box_grid({7, 4, 5})}) {
    expect_same_when_split(
        space,
        [](const Volume& U, Results& results) {
          const Field k = ts::Generator(3).uniform(0.5, 2, U);
          const auto along_rows = ts::cos(U.coordinate(0));
          std::vector<ts::AxisBoundaries> faces(
              U.rank(), {ts::dirichlet(along_rows), ts::robin(2, along_rows)});
          faces[0] = U.rank() == 2
                         ? ts::AxisBoundaries(ts::periodic())
                         : ts::AxisBoundaries(ts::dirichlet(k), ts::neumann(U.coordinate(1)));
          const auto A = -ts::diffusion(U, k, faces);
          const auto M = ts::jacobi(A);
          const Field b = noise_in(U);
          add_linear(A.derivative(b), results);
          const auto record = [&](const auto& solve) {
            const Field x = U.one();
            const double residual = solve(x).residual;
            results.add(x, residual);
          };
          record([&](const Field& x) { return ts::cg(x, A, b, M, {6}); });
          record([&](const Field& x) { return ts::minres(x, A, b, M, {6}); });
          record([&](const Field& x) { return ts::bicgstab(x, A, b, M, {4}); });
          record([&](const Field& x) {
            return ts::gmres(x, A, b, M, {.max_iterations = 14, .restart = 12});
          });
          record([&](const Field& x) {
            return ts::lsqr(x, A, b, {.max_iterations = 6, .damping = 1});
          });
        },
        1e-9);
  }
}

TEST(PartitionedEquations, CountAWholePartOnce) {
  expect_same_when_split(
      Volume({6, 3}),
      [](const Volume& U, Results& results) {
        const auto A = ts::block_diagonal(-ts::laplacian(U), -ts::laplacian(Volume({4})));
        const Field x = A.domain().zero();
        ts::gmres(x, A, A.range().one(), ts::jacobi(A), {3});
        results.add(x);
      },
      1e-9);
}

TEST(PartitionedEquations, NameWhatCannotBeDone) {
  for_each_split(6, [](const Spread& spread) {
    const Volume U = spread(ts::uniform_grid<double>({6, 5}));
    const auto A = -ts::laplacian(U, ts::neumann());
    EXPECT_EQ(ts::cg(U.zero(), A, noise_in(U) + 1).stop_reason, ts::StopReason::singular);
    EXPECT_ERROR(ts::ilu0(A), SpaceError, "ilu0");
    EXPECT_ERROR(ts::symmetric_gauss_seidel(A), SpaceError, "symmetric_gauss_seidel");
    EXPECT_ERROR(ts::csr_from_operator(A), SpaceError, "csr_from_operator");
    EXPECT_ERROR(ts::fast_poisson(U, ts::neumann()), SpaceError, "fast_poisson");
    const Field one_zero = U.one();
    one_zero(slice(4, 5)).assign(0);
    EXPECT_ERROR(ts::jacobi(ts::multiplication(one_zero)), LinAlgError, "zero pivot");
  });
}

}  // namespace
}  // namespace tests
