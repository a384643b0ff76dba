#include "krylov.hpp"

namespace tests {
namespace {

using enum ts::StopReason;

TYPED_SUITE(KrylovFailure, RealTypes);

TYPED_TEST(KrylovFailure, NamesAnOperatorThatIsNotSelfAdjoint) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({20, 20});
  const auto drift =
      -ts::laplacian(U) + 1.5 * ts::partial_derivative(U, 1, {ts::Differencing::central});
  const auto rotation =
      ts::matrix_operator(this->tensor({2, 2}, {0, 1, -1, 0}), Space({2}), Space({2}));
  const auto on_nodes =
      ts::uniform_grid<T, Exec>({0}, {1}, {200}, {.nodes_on_boundary = {{true, true}}});
  with_either_kernel<T, Exec>([&] {
    for (const std::string_view solver : {"cg", "minres"}) {
      for (const auto& A : {drift, rotation, -ts::laplacian(on_nodes)}) {
        for (const KrylovRun& run : {KrylovRun{}, KrylovRun{100000, 1e-5}}) {
          const auto x = A.domain().zero();
          const auto report = krylov(solver, x, A, this->random_in(A.domain()), run);
          EXPECT_EQ(report.stop_reason, not_self_adjoint) << solver << A.domain().shape();
          EXPECT_LE(report.residual, 1);
          EXPECT_LT(report.iterations, 1000);
        }
      }
      EXPECT_EQ(krylov(solver, U.zero(), -ts::laplacian(U), U.one(), {10, 1e-5}, ts::ilu0(drift))
                    .stop_reason,
                not_self_adjoint);
    }
  });
}

TYPED_TEST(KrylovFailure, NamesASingularSystemWithoutASolution) {
  USING_TYPES;
  const auto check = [&](const ts::Operator<T, Exec>& A, const ts::Element<T, Exec>& b,
                         bool is_symmetric, const auto&... preconditioner) {
    for (const std::string_view solver : square_solvers) {
      if (needs_symmetry(solver) && !is_symmetric) continue;
      for (const double tolerance : {0.0, 1e-5}) {
        const auto x = A.domain().zero();
        const auto report = krylov(solver, x, A, b, {1000, tolerance}, preconditioner...);
        SCOPED_TRACE(testing::Message()
                     << solver << ' ' << A.domain().shape() << ' ' << sizeof...(preconditioner)
                     << ' ' << report.iterations << ' ' << report.residual);
        EXPECT_EQ(report.stop_reason, singular);
        EXPECT_TRUE(std::isfinite(ts::norm(x)));
        EXPECT_LE(report.residual, 1);
        EXPECT_NEAR(ts::dist(A(x), b) / ts::norm(b), report.residual, 1e-3);
      }
    }
  };
  for (const ts::Shape& shape :
       {ts::Shape(3), ts::Shape(50), ts::Shape(24, 30), ts::Shape(8, 9, 10)}) {
    const auto U = ts::uniform_grid<T, Exec>(shape);
    for (const double offset : {0.01, 1.0}) {
      const auto b = this->random_in(U);
      b -= ts::mean(b.tensor()) + offset;
      const auto A = -ts::diffusion(U, this->random_weight_tensor(shape), ts::neumann());
      const auto drift = -ts::laplacian(U, ts::periodic()) +
                         0.5 * ts::partial_derivative(U, 0, {.pad = Pad::periodic});
      check(A, b, true);
      check(A, b, true, ts::jacobi(A));
      check(A, b, true, ts::symmetric_gauss_seidel(A));
      check(ts::matrix_operator(ts::csr_from_operator(A), U, U), b, true);
      check(drift, b, false);
      if (shape.rank() > 1) check(drift, b, false, ts::ilu0(drift));
    }
    check(-ts::laplacian(U, ts::neumann()), U.one(), true);
  }
  const Space X({3});
  check(ts::multiplication(X, this->tensor({3}, {1, 2, 0})), X.one(), true);
  check(ts::matrix_operator(this->tensor({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9}), X, X),
        X.element({1, 0, 0}), false);
}

// Rounding leads a few of these to a huge x, whose recursive residual goes on falling.
TYPED_TEST(KrylovFailure, NeverReturnsWorseThanTheStartOfASingularSystem) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(3), ts::Shape(7)}) {
    const auto U = ts::uniform_grid<T, Exec>(shape);
    for (int draw = 0; draw < 250; ++draw) {
      const auto A = -ts::diffusion(U, this->random_weight_tensor(shape), ts::neumann());
      const auto b = this->random_in(U);
      b -= ts::mean(b.tensor()) + 0.1;
      const auto x = U.zero();
      EXPECT_EQ(ts::minres(x, A, b).stop_reason, singular) << shape << draw;
      EXPECT_LE(ts::dist(A(x), b), ts::norm(b)) << shape << draw;
    }
  }
}

TYPED_TEST(KrylovFailure, IsNotReportedForAHardOrConsistentSystem) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({24, 30});
  const auto neumann = -ts::laplacian(U, ts::neumann());
  const auto b = neumann(this->random_in(U));
  const auto k = ts::ones<T, Exec>(U.shape());
  k(slice(0, 12)).assign(1e-9);
  const auto layered = -ts::diffusion(U, k, ts::dirichlet());
  const Space line({400});
  with_either_kernel<T, Exec>([&] {
    for (const std::string_view solver : square_solvers) {
      SCOPED_TRACE(solver);
      const auto x = U.zero();
      const auto consistent = krylov(solver, x, neumann, b, {5000});
      EXPECT_EQ(consistent.stop_reason, stalled);
      EXPECT_LE(consistent.residual, 100 * this->epsilon);
      EXPECT_LE(ts::norm(x), ts::norm(U.one()));
      EXPECT_EQ(
          krylov(solver, U.zero(), layered, U.one(), {5000, 1e-3}, ts::jacobi(layered)).stop_reason,
          converged);
      EXPECT_EQ(
          krylov(solver, line.zero(), -ts::laplacian(line), line.one(), {100, 1e-6}).stop_reason,
          iteration_limit);
    }
  });

  // In float the residual of any x is above that of 0 here, and yet CG finds the solution.
  const auto fine = ts::uniform_grid<T, Exec>({0}, {1}, {12000});
  const auto u = fine.zero();
  EXPECT_NE(ts::cg(u, -ts::laplacian(fine, ts::dirichlet()), fine.one(), {6100}).stop_reason,
            singular);
  EXPECT_LT(ts::max(ts::abs(u - fine.coordinate(0) * (1 - fine.coordinate(0)) / 2)), 1e-4);

  // A cyclic shift is regular, but no short cycle of GMRES gains anything on it.
  const auto shift = ts::stencil_operator(line, {{{1}, 1.0}}, {Pad::periodic});
  const auto spike = line.zero();
  spike.tensor()(0).assign(1);
  EXPECT_EQ(ts::gmres(line.zero(), shift, spike).stop_reason, stalled);
  EXPECT_EQ(ts::bicgstab(line.zero(), shift, spike).stop_reason, breakdown);
}

TYPED_SUITE(KrylovSurge, WideTypes);

// The rows of the assembled matrix sum to 0 only within rounding, so CG does not diverge: its
// residual soars and sinks, and the limit may fall anywhere on that wave.
TYPED_TEST(KrylovSurge, EndsNoWorseThanTheStartWhereverTheLimitFalls) {
  USING_TYPES;
  const auto check = [&](const ts::Shape& shape, double offset, Index limit, double tolerance) {
    const auto U = ts::uniform_grid<T, Exec>(shape);
    const auto A = -ts::diffusion(U, this->random_weight_tensor(shape), ts::neumann());
    const auto matrix = ts::matrix_operator(ts::csr_from_operator(A), U, U);
    const auto b = this->random_in(U);
    b -= ts::mean(b.tensor()) + offset;
    const auto report = ts::cg(U.zero(), matrix, b, {limit, tolerance});
    EXPECT_LE(report.residual, 1) << shape << ' ' << limit << ' ' << report.stop_reason;
  };
  for (Index limit = 160; limit < 500; limit += 20) {
    for (const double tolerance : {0.0, 1e-5}) check({8, 9, 10}, 0.01, limit, tolerance);
  }
  // In a few of these, fictitious falls follow a real one.
  for (int draw = 0; draw < 150; ++draw) check({4, 5}, 0.1, 300, 1e-5);
}

}  // namespace
}  // namespace tests
