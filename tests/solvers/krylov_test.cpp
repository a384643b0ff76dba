#include "krylov.hpp"

#include "folder.hpp"

namespace tests {
namespace {

using enum ts::StopReason;

TYPED_SUITE(Krylov, AllTypes);
TYPED_SUITE(KrylovRuns, ExtremeTypes);

TYPED_TEST(Krylov, SolvesInAnyInnerProduct) {
  USING_TYPES;
  const double tolerance = 200 * this->epsilon;
  const auto grid = ts::uniform_grid<T, Exec>({0, 0}, {18, 20}, {17, 19});
  for (const Space& X : {grid, this->uneven(grid), ts::power_space(grid, 2)}) {
    const auto G = ts::gradient(X, {.pad = Pad::periodic});
    const auto symmetric = 0.5 * ts::identity(X) + G.adjoint() * G;
    const auto general = symmetric + this->number(0.7, 0.4) * ts::partial_derivative(X, 0);
    const auto truth = this->random_in(X);
    with_either_kernel<T, Exec>([&] {
      for (const std::string_view solver : {"cg", "minres", "gmres", "bicgstab", "lsqr"}) {
        SCOPED_TRACE(solver);
        const auto A = needs_symmetry(solver) ? symmetric : general;
        const auto check = [&](const auto&... preconditioner) {
          const auto x = X.one();
          const auto report = krylov(solver, x, A, A(truth), {5000, tolerance}, preconditioner...);
          EXPECT_EQ(report.stop_reason, converged);
          EXPECT_EQ(std::ssize(report.history), report.iterations + 1);
          EXPECT_LE(ts::dist(x, truth),
                    (solver == "lsqr" ? 2000 : 100) * tolerance * ts::norm(truth));
          return report.iterations;
        };
        const Index plain = check();
        if (solver == "lsqr") continue;
        check(ts::jacobi(A));
        EXPECT_LT(check(ts::ilu0(A)), plain);
        EXPECT_LT(check(ts::symmetric_gauss_seidel(A)), plain);
      }
    });
  }
}

TYPED_TEST(Krylov, TakesTensorsMatricesAndOperatorsWithoutAnAdjoint) {
  USING_TYPES;
  const auto dense = this->tensor({3, 3}, {4, 1, 0, 1, 3, 1, 0, 1, 2});
  const auto A = ts::csr_from_dense(dense);
  const auto b = this->tensor({3}, {6, 10, 8});
  const Space X({3});
  const auto forward = ts::linear_operator(X, X, [&](auto x, auto out) { ts::matmul(A, x, out); });
  for (const std::string_view solver : square_solvers) {
    SCOPED_TRACE(solver);
    const auto solves = [&](const auto& op, const auto&... preconditioner) {
      const auto x = ts::zeros<T, Exec>({3, 2})(whole, 1);
      krylov(solver, x, op, b, {}, preconditioner...);
      return this->near(x, {1, 2, 3});
    };
    EXPECT_TRUE(solves(A));
    EXPECT_TRUE(solves(dense, ts::jacobi(dense)));
    EXPECT_TRUE(solves(A, ts::inv(dense)));
    EXPECT_TRUE(solves(forward, ts::ilu0(A)));
    const auto grid = ts::uniform_grid<T, Exec>({0}, {1}, {3});
    const auto u = grid.zero();
    krylov(solver, u, ts::matrix_operator(A, grid, grid) - grid.element(b), grid.zero(), {},
           ts::jacobi(A));
    EXPECT_TRUE(this->near(u, {1, 2, 3}));
  }
  const auto x = ts::zeros<T, Exec>(3);
  ts::lsqr(x, A, 2 * b);
  EXPECT_TRUE(this->near(x, {2, 4, 6}, 64));
  EXPECT_ERROR(ts::lsqr(x, forward, b), ValueError, "adjoint", "given none");
  EXPECT_ERROR(ts::gmres(x, A, b, {.restart = 0}), ValueError, "restart");
  EXPECT_ERROR(ts::lsqr(x, A, b, {.damping = -1}), ValueError, "damping");
  EXPECT_ERROR(ts::gmres(x, A, x), ValueError, "shares memory");
  EXPECT_ERROR(ts::gmres(x, A.rows(slice(0, 2)), b(slice(0, 2))), SpaceError, "domain and range");
  EXPECT_ERROR(ts::cg(x, A, b, ts::identity(Space({4}))), SpaceError, "preconditioner");
  EXPECT_TRUE(this->near(x, {2, 4, 6}, 64));
}

TYPED_TEST(Krylov, MinresSolvesAnIndefiniteSystem) {
  USING_TYPES;
  const auto X = ts::uniform_grid<T, Exec>({9, 11});
  const auto A = -ts::laplacian(X) - 1.1 * ts::identity(X);
  const auto truth = this->random_in(X);
  const auto x = X.zero();
  EXPECT_EQ(ts::minres(x, A, A(truth), ts::fast_poisson(X, Pad::constant, 1),
                       {.tolerance = 100 * this->epsilon})
                .stop_reason,
            converged);
  EXPECT_LE(ts::dist(A(x), A(truth)), 110 * this->epsilon * ts::norm(A(truth)));
  const auto mixed = ts::multiplication(X, ts::linspace<T, Exec>(-1, 2, 11));
  x.assign(0);
  EXPECT_EQ(ts::minres(x, A, A(truth), mixed).stop_reason, indefinite_preconditioner);
}

TYPED_TEST(Krylov, LsqrDampsInTheSpacesOwnNorms) {
  USING_TYPES;
  const Space X = this->uneven(Space({5}));
  const Space Y = Space({8}).with_weight(0.01);
  const auto A = ts::matrix_operator(this->random({8, 5}), X, Y);
  const auto b = this->random_in(Y);
  for (const double damping : {0.0, 0.05, 30.0}) {
    const auto x = X.one();
    EXPECT_EQ(ts::lsqr(x, A, b, {.tolerance = 100 * this->epsilon, .damping = damping}).stop_reason,
              converged);
    EXPECT_LE(ts::dist(A.adjoint()(b - A(x)), damping * damping * x),
              200 * this->epsilon * ts::norm(A.adjoint()(b)));
  }
}

TYPED_TEST(KrylovRuns, TakeOperatorsThatAreLinearOnlyOverTheReals) {
  USING_TYPES;
  const auto X = ts::uniform_grid<T, Exec>({6, 7});
  const auto R = ts::real_part(X);
  const auto A = 3 * (R.adjoint() * R) - ts::laplacian(X);
  const auto truth = this->random_in(X);
  for (const std::string_view solver : square_solvers) {
    const auto x = X.zero();
    EXPECT_EQ(krylov(solver, x, A, A(truth), {200, 100 * this->epsilon}).stop_reason, converged)
        << solver;
  }
}

// Powers of two change no rounding, so the iterates must be the very same.
TYPED_TEST(KrylovRuns, DoNotDependOnUnits) {
  USING_TYPES;
  const int far = std::same_as<Real, float> ? 60 : 500;
  const Space X({30});
  const auto L = ts::multiplication(X, ts::linspace<T, Exec>(1, 9, 30)) - ts::laplacian(X);
  const auto load = this->random_in(X);
  with_either_kernel<T, Exec>([&] {
    for (const std::string_view solver : {"cg", "minres", "gmres", "bicgstab", "lsqr"}) {
      for (const bool is_preconditioned : {false, solver != "lsqr"}) {
        const auto solve = [&](int of_A, int of_b) {
          const auto A = std::ldexp(1, of_A) * L;
          const auto b = ts::eval(std::ldexp(1, of_b) * load);
          const auto x = X.zero();
          is_preconditioned ? krylov(solver, x, A, b, {5}, ts::jacobi(A))
                            : krylov(solver, x, A, b, {5});
          return ts::eval(std::ldexp(1, of_A - of_b) * x);
        };
        const Exacts expected = values_of(solve(0, 0));
        for (const auto& [of_A, of_b] :
             {std::pair(far, far), {-far, -far}, {far, 0}, {0, -far}, {-far / 2, far}})
          EXPECT_TRUE(this->near(solve(of_A, of_b), expected, 64))
              << solver << ' ' << of_A << ' ' << of_b;
      }
    }
  });
}

TYPED_TEST(KrylovRuns, AreTheSameInPiecesAndUnderACallback) {
  USING_TYPES;
  const auto X = ts::uniform_grid<T, Exec>({24, 23});
  const auto A = -ts::diffusion(X, this->random_weight_tensor(X.shape()), ts::dirichlet());
  const auto b = this->random_in(X);
  const Folder folder;
  const auto check = [&](std::string_view solver, const auto&... preconditioner) {
    SCOPED_TRACE(solver);
    const auto at_once = X.one();
    const auto expected = krylov(solver, at_once, A, b, {45}, preconditioner...);
    const auto x = X.one();
    ts::SolverState state;
    for (const Index iterations : {0, 1, 14, 5, 12, 13}) {
      krylov(solver, x, A, b, {iterations, 0, &state}, preconditioner...);
      state.save(folder / "state");
      state = ts::SolverState();
      state.load(folder / "state", x);
    }
    EXPECT_EQ(state.iterations(), expected.iterations);
    EXPECT_TRUE(equals(x, values_of(at_once)));
  };
  with_either_kernel<T, Exec>([&] {
    check("lsqr");
    for (const std::string_view solver : square_solvers)
      check(solver), check(solver, ts::jacobi(A));

    const auto unwatched = X.zero();
    const auto report = ts::gmres(unwatched, A, b, {.max_iterations = 30, .restart = 7});
    const auto x = X.zero();
    Index calls = 0;
    ts::gmres(x, A, b, {.max_iterations = 30, .restart = 7},
              [&](const auto& iterate, const ts::Progress& at) {
                EXPECT_EQ(at.iteration, ++calls);
                EXPECT_EQ(at.residual, report.history[calls].residual);
                EXPECT_NEAR(ts::dist(A(iterate), b) / ts::norm(b), at.residual,
                            1000 * this->epsilon);
              });
    EXPECT_EQ(calls, 30);
    EXPECT_TRUE(equals(x, values_of(unwatched)));
  });
}

// Classical Gram-Schmidt would stagnate at the root of epsilon.
TYPED_TEST(KrylovRuns, GmresStaysAccurateInALongCycle) {
  USING_TYPES;
  const Index size = 90;
  const Space X({size});
  const auto A = ts::multiplication(X, ts::square(ts::linspace<T, Exec>(1, 12, size))) +
                 0.3 * ts::partial_derivative(X, 0);
  const auto b = this->random_in(X);
  with_either_kernel<T, Exec>([&] {
    const auto report =
        ts::gmres(X.zero(), A, b, {.tolerance = 100 * this->epsilon, .restart = 200});
    EXPECT_EQ(report.stop_reason, converged);
    EXPECT_LE(report.iterations, size);
  });
}

}  // namespace
}  // namespace tests
