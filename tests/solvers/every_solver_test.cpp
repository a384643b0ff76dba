// What all solvers promise. A new one joins by one line.

#include "calls.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(EverySolver, ExtremeTypes);
TYPED_SUITE(EveryRealSolver, Doubles);
TYPED_SUITE(FusedFista, DefaultBackend);

using Look = std::function<bool(const ts::Progress&)>;

struct SolverRun {
  Index iterations;
  double tolerance = 0;
  ts::SolverState* state = nullptr;
  Look look = [](const ts::Progress& /*progress*/) { return true; };
};

/// The same promises for every solver. `solve(x, options, callback)` calls one, on a problem whose
/// solution is `truth`, and `erased` calls it with the same pieces as AnyOperators and
/// AnyFunctionals.
template <class Options, class T, class Exec, class Solve, class Erased>
void check_solver(const char* name, const ts::Element<T, Exec>& truth, double tolerance,
                  const Solve& solve, const Erased& erased) {
  SCOPED_TRACE(name);
  constexpr double epsilon = std::numeric_limits<ts::real_t<T>>::epsilon();
  using Point = ts::Element<T, Exec>;
  const auto run = [&](const auto& solver, const Point& x, const SolverRun& how) {
    const std::function<bool(const Point&, const ts::Progress&)> callback =
        [&](const Point& /*x*/, const ts::Progress& progress) { return how.look(progress); };
    return solver(
        x,
        Options{.max_iterations = how.iterations, .tolerance = how.tolerance, .state = how.state},
        callback);
  };
  const auto& X = truth.space();

  const auto x = X.one();
  const auto report = run(solve, x, {20000, tolerance});
  EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
  EXPECT_LE(report.residual, tolerance);
  // A solver that has a gap stops on it, and each objective that has one grows at least as ‖x‖².
  EXPECT_LE(ts::dist(x, truth),
            std::max(20 * tolerance * ts::norm(truth), std::sqrt(report.gap.value_or(0))));
  EXPECT_LE(report.gap.value_or(0), tolerance * std::abs(report.objective.value_or(0)));

  const auto five = X.one();
  EXPECT_EQ(run(solve, five, {5}).stop_reason, ts::StopReason::iteration_limit);
  const auto other = X.one();
  run(erased, other, {5});
  EXPECT_LE(ts::dist(five, other), 64 * epsilon * ts::norm(five));

  ts::SolverState state;
  const auto resumed =
      X.element(ts::ones<T, Exec>(2 * X.size())(slice({}, {}, 2)).reshape(X.shape()));
  const auto first =
      run(solve, resumed, {9, 0, &state, [](const ts::Progress& at) { return at.iteration < 2; }});
  EXPECT_EQ(first.stop_reason, ts::StopReason::callback);
  EXPECT_EQ(first.iterations, 2);
  EXPECT_NEAR(run(solve, resumed, {0, 0, &state}).residual, first.residual, 64 * epsilon);
  EXPECT_EQ(run(solve, resumed, {3, 0, &state}).iterations, 3);
  EXPECT_TRUE(equals(resumed, values_of(five)));

  ts::release_cached_memory<Exec>();
  std::optional<Calls> calls;
  const Look count = [&](const ts::Progress& at) {
    if (at.iteration == 2) calls.emplace();
    if (at.iteration < 7) return true;
    EXPECT_EQ(calls->allocations(), 0);
    EXPECT_EQ(calls->regions("copy_to_host"), 0);
    return false;
  };
  EXPECT_EQ(run(solve, X.one(), {100, 0, nullptr, count}).iterations, 7);
  calls.reset();

  const auto broken = X.one();
  broken.tensor()(0).assign(infinity);
  EXPECT_EQ(run(solve, broken, {100}).stop_reason, ts::StopReason::not_finite);
}

// Each line names the options, and then the call, with `as(piece)` around what can be erased.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a call
#define SOLVER_WITH(wrap, ...)                                    \
  [&](const auto& x, const auto& options, const auto& callback) { \
    const wrap as;                                                \
    return __VA_ARGS__;                                           \
  }
#define CHECK_SOLVER(Options, ...)                                   \
  check_solver<ts::Options>(#__VA_ARGS__, truth, tolerance,          \
                            SOLVER_WITH(std::identity, __VA_ARGS__), \
                            SOLVER_WITH(Erase, __VA_ARGS__))
// NOLINTEND(bugprone-macro-parentheses)

struct Erase {
  template <ts::Mapping A>
  auto operator()(const A& op) const {
    return ts::AnyOperator(op);
  }

  template <ts::Objective F>
  auto operator()(const F& f) const {
    return ts::AnyFunctional(f);
  }
};

// Each problem is ‖x - data‖² + ‖G x‖², whose data is made from its solution.
TYPED_TEST(EverySolver, KeepsItsPromisesUnderAnyWeights) {
  USING_TYPES;
  const auto grid = ts::uniform_grid<T, Exec>({6, 8});
  const double tight = 10 * std::sqrt(this->epsilon);
  for (const Space& X : {grid, this->uneven(grid)}) {
    const auto G = ts::gradient(X);
    const auto normal = ts::identity(X) + G.adjoint() * G;
    const auto truth = this->random_in(X);
    const auto data = normal(truth);
    const auto f = ts::l2_squared(X).translated(data);
    const auto g = ts::l2_squared(G.range());
    const auto stacked = ts::block_column(ts::identity(X), G);
    const auto b = stacked.range().zero();
    b.part(0).assign(data);
    double tolerance = tight;
    CHECK_SOLVER(CgOptions, ts::cg(x, as(normal), data, options, callback));
    CHECK_SOLVER(CgOptions, ts::cg(x, as(normal), data, ts::jacobi(normal), options, callback));
    CHECK_SOLVER(MinresOptions, ts::minres(x, as(normal), data, options, callback));
    CHECK_SOLVER(GmresOptions, ts::gmres(x, as(normal), data, options, callback));
    CHECK_SOLVER(BicgstabOptions, ts::bicgstab(x, as(normal), data, options, callback));
    CHECK_SOLVER(LsqrOptions, ts::lsqr(x, as(stacked), b, options, callback));
    CHECK_SOLVER(CgOptions, ts::cgn(x, as(stacked), b, options, callback));
    CHECK_SOLVER(LandweberOptions, ts::landweber(x, as(stacked), b, options, callback));
    CHECK_SOLVER(FistaOptions, ts::fista(x, as(f), as(g * G), options, callback));
    CHECK_SOLVER(AdmmOptions, ts::linearized_admm(x, as(f), as(g), as(G), options, callback));
    CHECK_SOLVER(DouglasRachfordOptions,
                 ts::douglas_rachford(x, as(f), {{g, G}}, options, callback));
    CHECK_SOLVER(LbfgsOptions, ts::lbfgs(x, as(f + g * G), options, callback));
    for (const double convexity : {0, 2}) {
      const auto with_convexity = [=](ts::PdhgOptions options) {
        options.primal_convexity = convexity;
        return options;
      };
      if (convexity > 0) tolerance = std::max(tight, 1e-4);  // its error then falls only as 1 / n
      CHECK_SOLVER(PdhgOptions,
                   ts::pdhg(x, as(f), as(g), as(G), with_convexity(options), callback));
    }
  }
}

TYPED_TEST(EverySolver, CgTakesTheSameStepsWithAUsersOperator) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(40), ts::Shape(31, 33), ts::Shape(150, 128),
                                 ts::Shape(5, 6, 8), ts::Shape(33, 20, 36), ts::Shape(6, 5, 7)}) {
    const auto X = ts::uniform_grid<T, Exec>(shape).with_weight(3);
    const auto b = this->random_in(X);
    for (const Pad pad : {Pad::constant, Pad::symmetric, Pad::periodic}) {
      const auto A = ts::scaling(X, 0.5) - 2 * ts::laplacian(X, {pad});
      const auto fused = X.zero();
      const auto composed = X.zero();
      EXPECT_TRUE(ts::cg(fused, A, b, {8}).fused);
      EXPECT_FALSE(ts::cg(composed, as_call(A), b, {8}).fused);
      EXPECT_TRUE(this->near(fused, values_of(composed), 64)) << shape;
    }
  }
  const auto X = ts::uniform_grid<T, Exec>({6, 8});
  const auto A = ts::identity(X) - ts::laplacian(X);
  const auto truth = this->random_in(X);
  const auto b = A(truth);
  const double tolerance = 10 * std::sqrt(this->epsilon);
  CHECK_SOLVER(CgOptions, ts::cg(x, as(A), b, options, callback));
}

TYPED_TEST(FusedFista, AgreesWithAUsersOperator) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(40), ts::Shape(31, 33), ts::Shape(30, 28),
                                 ts::Shape(5, 6, 8), ts::Shape(6, 5, 7)}) {
    const auto X = ts::uniform_grid<T, Exec>(shape).with_weight(3);
    for (const Pad pad : {Pad::constant, Pad::symmetric, Pad::periodic}) {
      const auto G =
          ts::gradient(X, ts::power_space(X.with_weight(0.5), shape.rank()), {.pad = pad});
      const auto f = 0.1 * ts::l1(X);
      const auto edges = ts::group_huber(G.range(), 0.4).translated(this->random_in(G.range()));
      const auto rest = ts::l2_squared(X).tilted(this->random_in(X)) + 2;
      const auto smooth = [&](const auto& op) {
        return (edges.rescaled(-0.5) * op).plus_quadratic(0.3) + rest;
      };
      const ts::FistaOptions options{.max_iterations = 6, .step = 0.1};
      const auto fused = X.one();
      const auto composed = X.one();
      const auto report = ts::fista(fused, f, smooth(G), options);
      const auto expected = ts::fista(composed, f, smooth(as_call(G)), options);
      EXPECT_TRUE(report.fused);
      EXPECT_FALSE(expected.fused);
      EXPECT_NEAR(report.residual, expected.residual, 64 * this->epsilon);
      EXPECT_TRUE(this->near(fused, values_of(composed), 64)) << shape;
    }
  }
}

TYPED_TEST(EveryRealSolver, KeepsTheSamePromises) {
  USING_TYPES;
  const auto X = this->uneven(Space({3}));
  const auto A =
      ts::matrix_operator(this->tensor({3, 3}, {3, 1, 0, 1, 4, 1, 0, 1, 5}), X, this->uneven(X));
  const auto truth = X.element({1, 2, 3});
  const auto b = A(truth);
  const double tolerance = 10 * std::sqrt(this->epsilon);
  CHECK_SOLVER(MlemOptions, ts::mlem(x, as(A), b, options, callback));

  const Calls calls;
  EXPECT_EQ(truth.to_vector().size(), 3U);
  EXPECT_EQ(calls.regions("copy_to_host"), 1) << "so a count of 0 above means something";
}

}  // namespace
}  // namespace tests
