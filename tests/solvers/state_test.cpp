// What a SolverState shows and takes, in memory and on disk.

#include "folder.hpp"
#include "solvers/stored_problem.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(KeptState, DefaultBackend);
TYPED_SUITE(Checkpoint, Doubles);

/// A jump of 1 between two plateaus of 8 entries, which shrinks on each side by `weight / 8`.
template <class Exec>
struct Plateaus {
  ts::TensorSpace<double, Exec> space = ts::uniform_grid<double, Exec>({16});
  ts::Element<double, Exec> data =
      space.element(ts::astype<double>(ts::arange<double, Exec>(16) >= 8));
  ts::Operator<double, Exec> gradient = ts::gradient(space, {.pad = Pad::symmetric});
  ts::Functional<double, Exec> fit = 0.5 * ts::l2_squared(space).translated(data);

  auto variation(double weight) const { return weight * ts::group_l1(gradient.range()); }
  Exacts solution(double weight) const { return values_of(weight / 8 + (1 - weight / 4) * data); }

  ts::SolverReport solve(const ts::Element<double, Exec>& x, const ts::PdhgOptions& options,
                         double weight = 1) const {
    return ts::pdhg(x, fit, variation(weight), gradient, options);
  }
};

// The dual is the running sum of x - data.
TYPED_TEST(KeptState, HasTheDualVariablesToReadAndToStartFrom) {
  USING_TYPES;
  const Plateaus<Exec> problem;
  const auto& U = problem.space;
  const auto& G = problem.gradient;
  const auto& f = problem.fit;
  const auto g = problem.variation(1);
  const auto dual = G.range().zero();
  dual.part(0).assign(1 - ts::abs(U.element(ts::arange<T, Exec>(16)) - 7) / 8);
  for (const int solver : {0, 1, 2}) {
    SCOPED_TRACE(solver);
    ts::SolverState state;
    const auto x = U.zero();
    const auto solve = [&](Index limit, double tolerance) {
      if (solver == 0)
        return ts::pdhg(
            x, f, g, G,
            {.max_iterations = limit, .tolerance = tolerance, .check_every = 1, .state = &state});
      if (solver == 1)
        return ts::linearized_admm(
            x, f, g, G,
            {.max_iterations = limit, .tolerance = tolerance, .check_every = 1, .state = &state});
      return ts::douglas_rachford(
          x, f, {{g, G}},
          {.max_iterations = limit, .tolerance = tolerance, .check_every = 1, .state = &state});
    };
    const auto report = solve(5000, 1e-12);
    EXPECT_TRUE(all_close(values_of(state.dual(G.range())), values_of(dual), 1e-9));
    EXPECT_EQ(std::ssize(report.history), report.iterations);
    EXPECT_EQ(state.iterations(), report.iterations);
    for (const ts::SolverCheck& check : report.history) {
      EXPECT_GE(check.objective, 0.875 - 1e-12);
      EXPECT_LE(check.objective.value_or(1) - check.gap.value_or(0), 0.875 + 1e-12);
    }
    EXPECT_ERROR(state.dual(G.range(), 1), ValueError, "no term 1");
    EXPECT_ERROR(state.dual(U), SpaceError, "dual");

    state.start_from(dual);
    EXPECT_EQ(solve(5000, 1e-3).iterations, 1);
    state.start_from(dual, dual);
    EXPECT_ERROR(solve(1, 0), ValueError, "2 dual variables");
  }
}

TYPED_TEST(KeptState, IsAWarmStartForAnotherWeight) {
  USING_TYPES;
  const Plateaus<Exec> problem;
  for (const std::optional<double> tau : {std::optional<double>(), std::optional(2.0)}) {
    ts::SolverState state;
    const auto x = problem.space.zero();
    for (const double weight : {1.0, 2.0, 0.1, 0.0}) {
      const auto report = problem.solve(
          x, {.max_iterations = 20000, .tolerance = 1e-6, .tau = tau, .state = &state}, weight);
      EXPECT_EQ(state.iterations(), report.iterations);
      EXPECT_TRUE(all_close(values_of(x), problem.solution(weight), 1e-3)) << weight;
    }
  }
}

// The objective at 0 is the same for every weight.
TYPED_TEST(KeptState, FollowsALassoPathFromZero) {
  USING_TYPES;
  const Space X({2});
  const auto fit = 0.5 * ts::l2_squared(X).translated(X.element({1, 3}));
  const auto x = X.zero();
  ts::SolverState state;
  for (const double weight : {5.0, 4.0, 2.0, 0.5}) {
    const auto report = ts::fista(x, weight * ts::l1(X), fit, {.tolerance = 1e-8, .state = &state});
    EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
    EXPECT_TRUE(this->near(x, {std::max(1 - weight, 0.0), std::max(3 - weight, 0.0)}));
  }
}

TYPED_TEST(Checkpoint, LetsEverySolverGoOnToTheBit) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({9, 11});
  const auto b = ts::eval(2 + this->random_in(U));
  const auto G = ts::gradient(U, {.pad = Pad::symmetric});
  const auto A = ts::convolution(U, ts::full<T, Exec>({3, 3}, 0.125), {Pad::symmetric});
  const auto f = ts::l2_squared(U).translated(b);
  const auto g = 2 * ts::group_l1(G.range());
  const auto smooth = ts::group_huber(G.range(), 0.01) * G;
  const auto solve = [&](int solver, const ts::Element<T, Exec>& x, Index n,
                         ts::SolverState* kept) {
    if (solver == 0) return ts::pdhg(x, f, g, G, {.max_iterations = n, .state = kept});
    if (solver == 1) return ts::pdhg(x, f, g, G, {.max_iterations = n, .tau = 1, .state = kept});
    if (solver == 2) return ts::linearized_admm(x, f, g, G, {.max_iterations = n, .state = kept});
    if (solver == 3)
      return ts::douglas_rachford(x, f, {{g, G}}, {.max_iterations = n, .state = kept});
    if (solver == 4) return ts::fista(x, f, smooth, {.max_iterations = n, .state = kept});
    if (solver == 5) {
      return ts::fista(x, f, smooth + ts::kullback_leibler(U, b),
                       {.max_iterations = n, .state = kept});
    }
    if (solver == 6) return ts::landweber(x, A, b, {.max_iterations = n, .state = kept});
    if (solver == 7) return ts::mlem(x, A, b, {.max_iterations = n, .state = kept});
    if (solver == 8) return ts::cg(x, A * A, b, {.max_iterations = n, .state = kept});
    if (solver == 9) return ts::cgn(x, A, b, {.max_iterations = n, .state = kept});
    return ts::lbfgs(x, f + smooth, {.max_iterations = n, .state = kept});
  };
  const Folder folder;
  for (int solver = 0; solver <= 10; ++solver) {
    SCOPED_TRACE(solver);
    const auto at_once = U.one();
    const auto expected = solve(solver, at_once, 70, nullptr);
    const auto x = U.one();
    ts::SolverReport report;
    bool is_first = true;
    for (const Index iterations : {0, 1, 15, 4, 23, 27}) {
      ts::SolverState state;
      if (!std::exchange(is_first, false)) {
        x.assign(0);
        state.load(folder / "state", x);
      }
      report = solve(solver, x, iterations, &state);
      state.save(folder / "state");
    }
    EXPECT_TRUE(equals(x, values_of(at_once)));
    EXPECT_EQ(report.residual, expected.residual);
    EXPECT_EQ(folder.file_count(), 1);
  }
}

TYPED_TEST(Checkpoint, OfTheFirstVersionOpensOnEveryBackend) {
  USING_TYPES;
  const Folder folder;
  for (const std::string_view solver : stored_solvers) {
    SCOPED_TRACE(solver);
    const fs::path path = TESTS_FOLDER "/solvers/version_1/" + std::string(solver) + ".checkpoint";
    const auto x = Space({8}).zero();
    ts::SolverState state;
    state.load(path, x);
    state.save(folder / "copy");
    EXPECT_EQ(contents(folder / "copy"), contents(path));

    const auto report = solve_stored_problem(solver, x, 2000, state);
    EXPECT_EQ(state.iterations(), 6 + report.iterations);
    EXPECT_TRUE(all_close(values_of(x), {1, 2, 3, 4, 5, 6, 7, 8}, 1e-8));
  }
}

TYPED_TEST(KeptState, IsSparedByABadCheckpoint) {
  USING_TYPES;
  const Plateaus<Exec> problem;
  const Folder folder;
  const auto x = problem.space.zero();
  ts::SolverState state;
  EXPECT_ERROR(state.save(folder / "good"), ValueError, "no solver has filled");
  problem.solve(x, {.max_iterations = 5, .state = &state});
  state.save(folder / "good");
  problem.solve(x, {.max_iterations = 5, .state = &state});
  const Exacts before = values_of(x);
  const std::string good = contents(folder / "good");

  for (std::size_t size = 1; size < good.size(); size += 7)
    EXPECT_ERROR(state.load(folder.with(good.substr(0, size)), x), IoError, "cut short");
  for (std::size_t at = 0; at < good.size(); at += 5) {
    std::string damaged = good;
    damaged[at] ^= 4;
    EXPECT_ERROR(state.load(folder.with(damaged), x), IoError, "input");
  }
  EXPECT_ERROR(state.load(folder.with(good + '\n'), x), IoError, "too long");
  EXPECT_ERROR(state.load(folder.with("a letter"), x), IoError, "not a tenspace checkpoint");
  EXPECT_ERROR(state.load(folder.with(std::string(good).replace(20, 1, "12")), x), IoError, "newer",
               "version 12");
  EXPECT_ERROR(state.load(folder / "absent", x), IoError, "No such file");
  EXPECT_ERROR(state.load(folder / "good", Space({4, 4}).zero()), ShapeError, "(16,)", "(4, 4)");
  EXPECT_ERROR(state.load(folder / "good", ts::TensorSpace<float, Exec>({16}).zero()), ValueError,
               "double", "float");
  EXPECT_ERROR(state.save(folder / "nowhere/state"), IoError, "cannot write");
  EXPECT_EQ(state.iterations(), 10);
  EXPECT_TRUE(equals(x, before));

  state.load(folder / "good", x);
  const Exacts loaded = values_of(x);
  const ts::Term<T, Exec> term(ts::l1(problem.space), ts::identity(problem.space));
  EXPECT_ERROR(ts::pdhg(x, problem.fit, {term}, {.state = &state}), ShapeError, "(1, 16)");
  EXPECT_ERROR(ts::pdhg(x, problem.fit, {term, term}, {.state = &state}), ValueError,
               "other terms");
  EXPECT_ERROR(ts::lbfgs(x, problem.fit, {.state = &state}), ValueError, "another solver");
  EXPECT_EQ(state.iterations(), 5);
  EXPECT_TRUE(equals(x, loaded));
}

}  // namespace
}  // namespace tests
