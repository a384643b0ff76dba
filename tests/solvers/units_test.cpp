// A change of units changes nothing but the units of the result, and `converged` means close.

#include "solvers/imaging_problems.hpp"
#include "support.hpp"

namespace tests {
namespace {

using DefaultReals = ::testing::Types<Config<float, Kokkos::DefaultExecutionSpace>,
                                      Config<double, Kokkos::DefaultExecutionSpace>>;
TYPED_SUITE(InAnyUnits, DefaultReals);
TYPED_SUITE(ConvergedSolver, DefaultBackend);

constexpr std::array<Units, 6> other_units{{{.data = 1e6},
                                            {.data = 1e-6},
                                            {.objective = 1e6},
                                            {.objective = 1e-6},
                                            {.cell = 1e6},
                                            {.cell = 1e-6}}};

template <class T, class Exec>
ts::Tensor<T, Exec> small_picture() {
  const auto head = ts::shepp_logan(ts::uniform_grid<T, Exec>({12, 12}));
  return ts::eval(0.1 + 0.8 * head.tensor());
}

template <class T, class Exec>
ts::SolverReport solve_with(int solver, const ts::Element<T, Exec>& x,
                            const ImagingProblem<T, Exec>& problem, double tolerance) {
  constexpr Index limit = 50000;
  if (solver == 0) return ts::pdhg(x, problem.f, problem.terms, {limit, tolerance});
  if (solver == 1) return ts::linearized_admm(x, problem.f, problem.terms, {limit, tolerance});
  return ts::douglas_rachford(x, problem.f, problem.terms, {limit, tolerance});
}

/// `solve(units)` gives a report, and a result in plain units.
template <class Solve>
void expect_no_units(const Solve& solve, double agreement) {
  const auto [plain, expected] = solve(Units{});
  EXPECT_EQ(plain.stop_reason, ts::StopReason::converged);
  for (const Units& units : other_units) {
    SCOPED_TRACE(::testing::PrintToString(std::tuple(units.data, units.objective, units.cell)));
    const auto [report, result] = solve(units);
    EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
    EXPECT_LE(4 * std::abs(report.iterations - plain.iterations), plain.iterations);
    EXPECT_TRUE(all_close(result, expected, agreement));
  }
}

TYPED_TEST(InAnyUnits, PrimalDualSolversTakeTheSameSteps) {
  USING_TYPES;
  const auto picture = small_picture<T, Exec>();
  for (const std::string_view name : imaging_problems) {
    for (const int solver : {0, 1, 2}) {
      SCOPED_TRACE(std::string(name) + " by solver " + std::to_string(solver));
      const auto solve = [&](const Units& units) {
        const auto problem = imaging_problem(name, picture, units);
        const auto x = problem.f.space().zero();
        const auto report = solve_with(solver, x, problem, 1e-3);
        return std::pair(report, values_of(x / (units.data * (name == "poisson" ? 100 : 1))));
      };
      expect_no_units(solve, 1e-3);
    }
  }
}

TYPED_TEST(InAnyUnits, OtherSolversTakeTheSameSteps) {
  USING_TYPES;
  const auto picture = small_picture<T, Exec>();
  constexpr double tolerance = 1e-4;
  for (int solver = 0; solver < 7; ++solver) {
    SCOPED_TRACE("solver " + std::to_string(solver));
    const auto solve = [&](const Units& units) {
      const double u = units.data;
      const double c = units.objective;
      const double h = units.cell;
      const auto U = ts::uniform_grid<T, Exec>({0, 0}, {12 * h, 12 * h}, {12, 12});
      const auto b = U.element(u * picture);
      const auto G = ts::gradient(U, {.pad = Pad::symmetric});
      const auto normal = ts::identity(U) + h * h * (G.adjoint() * G);
      const auto stacked = std::sqrt(c) * ts::block_column(ts::identity(U), h * G);
      const auto data = stacked.range().zero();
      data.part(0).assign(std::sqrt(c) * b);
      const auto fit = c * ts::l2_squared(U).translated(b);
      const auto edges = c * u * h * ts::group_huber(G.range(), 0.5 * u / h) * G;
      const auto counts = c * u * ts::kullback_leibler(U, b) + edges;
      const auto blur = ts::convolution(U, ts::full<T, Exec>({3, 3}, 0.125), {Pad::symmetric});

      const auto x = U.element(u * U.one());
      const auto run = [&] {
        if (solver == 0) return ts::cg(x, c * normal, ts::eval(c * b), {5000, tolerance});
        if (solver == 1) return ts::cgn(x, stacked, data, {5000, tolerance});
        if (solver == 2) return ts::landweber(x, stacked, data, {5000, tolerance});
        if (solver == 3) return ts::fista(x, fit, edges, {5000, tolerance});
        if (solver == 4) return ts::fista(x, ts::nonnegativity(U), counts, {5000, tolerance});
        if (solver == 5) return ts::lbfgs(x, fit + edges, {5000, tolerance});
        return ts::mlem(x, c * blur, ts::eval(c * b), {5000, 10 * tolerance});
      };
      const ts::SolverReport report = run();
      return std::pair(report, values_of(x / u));
    };
    expect_no_units(solve, 1e-3);
  }
}

// The bound is a dual value, which a box around the solution makes finite for every problem.
TYPED_TEST(ConvergedSolver, IsWithinTenTolerancesOfTheLeastObjective) {
  USING_TYPES;
  for (const std::string_view name : imaging_problems) {
    SCOPED_TRACE(name);
    const auto problem = imaging_problem(name, small_picture<T, Exec>(), {});
    const Space& X = problem.f.space();
    const auto box = ts::box(X, name == "tgv" ? -2 : 0, name == "poisson" ? 200 : 2);
    ts::SolverState state;
    ts::pdhg(X.zero(), box, problem.terms,
             {.max_iterations = 200000, .tolerance = 1e-6, .state = &state});
    const auto force = X.zero();
    double bound = 0;
    for (Index i = 0; i < std::ssize(problem.terms); ++i) {
      const auto& term = problem.terms[i];
      const auto y = state.dual(term.op.range(), i);
      term.op.adjoint().apply(-1, y, 1, force);
      bound -= term.g.conjugate()(y);
    }
    bound -= box.conjugate()(force);

    for (const int solver : {0, 1, 2}) {
      for (const double tolerance : {1e-1, 1e-2, 1e-3, 1e-4}) {
        const auto x = X.zero();
        const auto report = solve_with(solver, x, problem, tolerance);
        EXPECT_EQ(report.stop_reason, ts::StopReason::converged) << solver << ' ' << tolerance;
        EXPECT_LE(problem.objective(x), (1 + 10 * tolerance) * bound) << solver << ' ' << tolerance;
        EXPECT_NEAR(report.objective.value_or(0), problem.objective(x), 1e-12 * bound);
      }
    }
  }
}

}  // namespace
}  // namespace tests
