#include "promise.hpp"

namespace promise {
namespace {

TEST(ApiEquations, SparseAlgebra) {
  const auto A =
      ts::csr_from_triplets({2, 2}, std::vector{0, 1, 1}, std::vector{0, 0, 1}, Values{1, 2, 4});
  const auto I = ts::csr_from_diagonal(list({1, 1}));
  EXPECT_TRUE(has((ts::matmul(A, A) + 2.0 * A - I * 3 + -I / 2).to_dense(), {-0.5, 0, 14, 20.5}));
  EXPECT_TRUE(has(A.rows(ts::slice(1, 2)).diagonal(1), {4}));
  EXPECT_TRUE(has(ts::solve_triangular(A, list({1, 6}), {.lower = true}), {1, 1}));
  EXPECT_EQ(ts::csr_from_arrays({1, 2}, std::vector{0, 1}, std::vector{1}, Values{3}).nnz(), 1);
}

TEST(ApiEquations, CosineAndSineTransforms) {
  const ts::DctOptions one{.type = 2, .n = 2, .axis = 0, .norm = ts::FftNorm::backward};
  const ts::DctnOptions all{
      .type = 1, .s = {2, 2}, .axes = ts::Axes{0, 1}, .norm = ts::FftNorm::ortho};
  EXPECT_TRUE(has(ts::dct(list({1, 1}), one), {4, 0}));
  EXPECT_TRUE(has(ts::idct(list({4, 0})), {1, 1}));
  EXPECT_TRUE(has(ts::idst(ts::dst(list({1, 2}))), {1, 2}));
  EXPECT_TRUE(has(ts::idctn(ts::dctn(square(), all), all), {1, 2, 3, 4}));
  EXPECT_TRUE(has(ts::idstn(ts::dstn(square())), {1, 2, 3, 4}));
}

TEST(ApiEquations, KrylovSolvers) {
  const auto A = ts::csr_from_dense(list({2, 1, 1, 3}).reshape({2, 2}));
  const auto b = list({4, 7});
  const auto solves = [](const auto& solve) {
    const auto x = ts::zeros<double>(2);
    return solve(x).stop_reason == ts::StopReason::converged && has(x, {1, 2}, 1e-8);
  };
  const ts::GmresOptions gmres{
      .max_iterations = 9, .tolerance = 1e-10, .restart = 5, .state = nullptr};
  const ts::BicgstabOptions bicgstab{.max_iterations = 9, .tolerance = 1e-10, .state = nullptr};
  const ts::MinresOptions minres{.max_iterations = 9, .tolerance = 1e-10, .state = nullptr};
  const ts::LsqrOptions lsqr{
      .max_iterations = 9, .tolerance = 1e-10, .damping = 0, .state = nullptr};
  EXPECT_TRUE(solves([&](auto x) { return ts::gmres(x, A, b, ts::ilu0(A), gmres); }));
  EXPECT_TRUE(solves([&](auto x) { return ts::bicgstab(x, A, b, ts::jacobi(A), bicgstab); }));
  EXPECT_TRUE(solves([&](auto x) { return ts::minres(x, A, b, minres); }));
  EXPECT_TRUE(solves([&](auto x) { return ts::lsqr(x, A, b, lsqr); }));
  EXPECT_TRUE(solves([&](auto x) {
    return ts::cg(x, A, b, ts::symmetric_gauss_seidel(A), {.tolerance = 1e-10});
  }));
  const Space X({2});
  const auto forward = ts::linear_operator(X, X, [&](auto x, auto out) { ts::matmul(A, x, out); });
  EXPECT_TRUE(solves([&](auto x) { return ts::gmres(x, forward, b, {.tolerance = 1e-10}); }));

  const auto x = ts::zeros<double>(2);
  EXPECT_EQ(ts::cg(x, ts::ones<double>({2, 2}), b).stop_reason, ts::StopReason::singular);
  EXPECT_EQ(ts::minres(x, square(), b, {3, 1e-10}).stop_reason, ts::StopReason::not_self_adjoint);
  EXPECT_EQ(ts::minres(x, A, b, -A).stop_reason, ts::StopReason::indefinite_preconditioner);
}

TEST(ApiEquations, Boundaries) {
  const auto U = ts::uniform_grid<double>({2});
  const ts::BoundaryCondition wall = ts::dirichlet(1);
  const ts::AxisBoundaries ends(wall, ts::neumann(3));
  const ts::Boundaries faces{{ends.lower, ends.upper}};
  const ts::GridValues k = list({2, 2});
  EXPECT_TRUE(has(ts::laplacian(U, faces)(U.zero()), {2, 3}));
  EXPECT_TRUE(has(ts::diffusion(U, k, ts::robin(4, 6))(U.zero()), {3, 3}));
  EXPECT_TRUE(
      has(ts::csr_from_operator(ts::laplacian(U, ts::periodic())).to_dense(), {-2, 2, 2, -2}));
  EXPECT_TRUE(has(ts::fast_poisson(U, ts::dirichlet(), 2)(U.one()), {0.25, 0.25}));
  EXPECT_TRUE(has(ts::fast_poisson(U, ts::Pad::constant)(U.one()), {1, 1}));
}

}  // namespace
}  // namespace promise
