// Problems on which a solver with absolute steps or a naive stopping rule goes wrong.

#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(HardCase, RealTypes);
TYPED_SUITE(HardCaseInDouble, DefaultBackend);
using DefaultFloat = ::testing::Types<Config<float, Kokkos::DefaultExecutionSpace>>;
TYPED_SUITE(HardCaseInFloat, DefaultFloat);

using enum ts::StopReason;

TYPED_TEST(HardCase, CgKeepsTheSolutionOfASingularSystem) {
  USING_TYPES;
  const auto line = ts::uniform_grid<T, Exec>({3});
  const auto load = line.element({7, 8, 10});
  const auto x = line.zero();
  ts::cg(x, -ts::laplacian(line, {Pad::symmetric}), ts::eval(load - ts::mean(load.tensor())));
  EXPECT_TRUE(this->near(x, {-13.0 / 9, -1.0 / 9, 14.0 / 9}, 64));

  for (const ts::Shape& shape : {ts::Shape(2), ts::Shape(5), ts::Shape(40), ts::Shape(9, 14)}) {
    const auto U = ts::uniform_grid<T, Exec>(shape);
    for (const Pad pad : {Pad::symmetric, Pad::periodic}) {
      for (const double offset : {0, 1, 10}) {
        const auto A = -ts::laplacian(U, {pad});
        const auto truth = this->random_in(U);
        truth -= ts::mean(truth.tensor());
        const auto b = ts::eval(A(truth) + offset);
        b -= ts::mean(b.tensor());
        const auto u = U.zero();
        const auto report = ts::cg(u, A, b);
        EXPECT_TRUE(report.stop_reason == stalled || report.stop_reason == converged);
        EXPECT_TRUE(this->near(u, values_of(truth), 1e4)) << shape << ' ' << offset;
      }
    }
  }
}

TYPED_TEST(HardCase, CgnKeepsTheLeastSolutionOfARankDeficientSystem) {
  USING_TYPES;
  const Space X({2});
  const Space Y({3});
  const auto x = X.zero();
  ts::cgn(x, ts::matrix_operator(this->tensor({3, 2}, {1, 3, 1, 3, 6, 18}), X, Y),
          Y.element({7, 2, -1}));
  EXPECT_TRUE(this->near(x, {3.0 / 380, 9.0 / 380}));

  // A solution in the range of A*, and data that are off by a vector which A* takes to 0.
  for (const Index count : {3, 8, 30}) {
    const auto U = ts::uniform_grid<T, Exec>({count, count});
    const auto G = ts::gradient(U, {.pad = Pad::periodic});
    const auto truth = this->random_in(U);
    truth -= ts::mean(truth.tensor());
    const auto u = U.zero();
    ts::cgn(u, G, ts::eval(G(truth) + 3));
    EXPECT_TRUE(this->near(u, values_of(truth), 1e3)) << count;
  }
}

TYPED_TEST(HardCase, LbfgsFindsItsOwnScale) {
  USING_TYPES;
  const Space X({3});
  for (const double factor : {1e6, 1e-9}) {
    const auto x = X.zero();
    const auto f = factor * ts::l2_squared(X).translated(X.element({1, 2, 3}));
    EXPECT_EQ(ts::lbfgs(x, f, {.tolerance = 1e-5}).stop_reason, converged);
    EXPECT_TRUE(this->near(x, {1, 2, 3}));
  }

  const Space plane({2});
  const auto far = plane.zero();
  const auto report = ts::lbfgs(far, ts::huber(plane, 1).translated(plane.element({1e4, -1e4})),
                                {.tolerance = 1e-5});
  EXPECT_TRUE(this->near(far, {1e4, -1e4}));
  EXPECT_LE(report.iterations, 6);
}

// cos(πx) at the middles of the cells is an eigenvector of the Neumann Laplacian.
TYPED_TEST(HardCaseInFloat, LbfgsSolvesAStiffProblemOnTheUnitSquare) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({0, 0}, {1, 1}, {256, 256});
  const double angle = std::numbers::pi / 256;
  const auto wave = ts::eval(ts::cos(angle * (ts::arange<T, Exec>(256) + 0.5)));
  const auto b = U.element(ts::zeros<T, Exec>(U.shape()) + wave);
  const auto G = ts::gradient(U, {.pad = Pad::symmetric});
  const auto x = U.zero();
  ts::lbfgs(x, ts::l2_squared(U).translated(b) + ts::l2_squared(G.range()) * G, {100});
  EXPECT_LT(ts::dist(x, b / (1 + std::pow(512 * std::sin(angle / 2), 2))), 1e-4);
}

// A jump of 1 between two plateaus shrinks on each side by the weight over that plateau's length.
TYPED_TEST(HardCase, TheVariationOfAStepIsFoundOnFineGrids) {
  USING_TYPES;
  for (const double cell : {1.0 / 128, 1.0 / 512}) {
    const auto U = ts::uniform_grid<T, Exec>({0}, {32 * cell}, {32});
    const auto b = U.element(ts::astype<T>(ts::arange<T, Exec>(32) >= 16));
    const auto G = ts::gradient(U, {.pad = Pad::symmetric});
    const auto f = 0.5 * ts::l2_squared(U).translated(b);
    const auto g = 2 * cell * ts::group_l1(G.range());
    const auto x = U.zero();
    const auto expect_solved = [&](const ts::SolverReport& report) {
      EXPECT_EQ(report.stop_reason, converged);
      EXPECT_TRUE(all_close(values_of(x), values_of(0.125 + 0.75 * b), 2e-3));
      const double least = 16 * cell / 64 + 1.5 * cell;
      EXPECT_LE(report.objective.value_or(1) - report.gap.value_or(0), least * (1 + 1e-6));
      EXPECT_LE(report.gap.value_or(1), 1.01e-4 * least);
      x.assign(0);
    };
    expect_solved(ts::pdhg(x, f, g, G, {.tolerance = 1e-4}));
    expect_solved(ts::linearized_admm(x, f, g, G, {.tolerance = 1e-4}));
    expect_solved(ts::douglas_rachford(x, f, {{g, G}}, {.tolerance = 1e-4}));
  }
}

// Under TV-L1 a plateau stays whole if it is longer than twice the weight, and goes otherwise.
TYPED_TEST(HardCase, RobustDenoisingIsRightInCountsAndBesideALargeOffset) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({12});
  const auto G = ts::gradient(U, {.pad = Pad::symmetric});
  const auto g = 0.7 * ts::group_l1(G.range());
  const auto spiked = U.element({0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1, 1});
  const Exacts clean{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1};
  const auto counts = ts::eval(65535 * spiked);
  const auto x = counts.copy();
  ts::pdhg(x, ts::l1(U).translated(counts), g, G);
  EXPECT_TRUE(all_close(values_of(x / 65535), clean, 1e-4));

  const auto high = ts::eval(1e8 + 512 * spiked);
  const auto f = ts::l1(U).translated(high);
  for (const ts::PdhgOptions& options :
       {ts::PdhgOptions{5000, 1e-4}, {.max_iterations = 5000, .tolerance = 1e-4, .tau = 0.4}}) {
    x.assign(high);
    const auto report = ts::pdhg(x, f, g, G, options);
    if (report.stop_reason == converged) {
      EXPECT_TRUE(all_close(values_of((x - 1e8) / 512), clean, 1e-2));
    } else {
      EXPECT_EQ(report.stop_reason, stalled);
      EXPECT_EQ(sizeof(T), sizeof(float));
    }
  }
}

TYPED_TEST(HardCaseInDouble, ALargeOffsetIsNoConvergence) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({8});
  const auto G = ts::gradient(U, {.pad = Pad::symmetric});
  for (const double offset : {3e5, 1e8}) {
    const auto b = ts::eval(offset + U.element({0, 0, 0, 0, 1, 1, 1, 1}));
    for (const auto& x : {b.copy(), U.zero()}) {
      const auto report =
          ts::pdhg(x, 0.5 * ts::l2_squared(U).translated(b), ts::group_l1(G.range()), G,
                   {.max_iterations = 5000, .tolerance = 1e-5, .check_every = 1});
      EXPECT_EQ(report.stop_reason, converged);
      EXPECT_NEAR(report.objective.value_or(0), 0.75, 1e-4) << offset;
    }
  }
}

TYPED_TEST(HardCase, AGentleSlopeIsNoConvergence) {
  USING_TYPES;
  const Space X({1});
  const auto smooth = ts::huber(X, 1e-3).translated(X.element({50000}));
  for (const double start : {0, 40000}) {
    const auto x = X.element({static_cast<T>(start)});
    const auto reason = ts::fista(x, ts::zero_functional(X), smooth, {100, 1e-3}).stop_reason;
    EXPECT_EQ(reason, start > 0 && sizeof(T) == sizeof(float) ? stalled : iteration_limit);
  }
}

TYPED_TEST(HardCaseInFloat, MoreIterationsAreNeverWorse) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({24, 24});
  const auto b = ts::eval(300 + ts::shepp_logan(U) + 0.1 * ts::Generator(1).normal(U));
  const auto G = ts::gradient(U, {.pad = Pad::symmetric});
  const auto f = 0.5 * ts::l2_squared(U).translated(b);
  const auto g = 0.1 * ts::group_l1(G.range());
  for (const std::optional<double> tau : {std::optional<double>(), std::optional(0.3)}) {
    double least = infinity;
    for (const Index iterations : {200, 800, 25600}) {
      const auto x = b.copy();
      const auto report = ts::pdhg(x, f, g, G, {.max_iterations = iterations, .tau = tau});
      const double objective = f(x) + g(G(x));
      EXPECT_LE(objective, least * (1 + 16 * this->epsilon));
      EXPECT_NEAR(report.objective.value_or(0), objective, 1e-6 * objective);
      least = objective;
    }
  }
}

TYPED_TEST(HardCase, ASolverDoesNotSpoilAGoodStart) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({4});
  const auto G = ts::gradient(U, {.pad = Pad::symmetric});
  const auto best = U.element({0.125, 0.125, 0.875, 0.875});
  const auto x = best.copy();
  ts::pdhg(x, 0.5 * ts::l2_squared(U).translated(U.element({0, 0, 1, 1})),
           0.25 * ts::group_l1(G.range()), G, {3});
  EXPECT_TRUE(equals(x, values_of(best)));
}

TYPED_TEST(HardCase, MlemHasNoSmallestNumber) {
  USING_TYPES;
  const Space X({2});
  const auto solve = [&](std::initializer_list<T> matrix, const auto& b) {
    const auto x = X.one();
    const auto A = ts::matrix_operator(this->tensor({2, 2}, matrix), X, X);
    EXPECT_EQ(ts::mlem(x, A, b, {.tolerance = 1e-6}).stop_reason, converged);
    return values_of(x);
  };
  EXPECT_TRUE(all_close(solve({2, 1, 1, 3}, X.element({4e-9, 7e-9})), {1e-9, 2e-9}, 1e-4, 0));
  EXPECT_TRUE(all_close(solve({2, 1, 1, 3}, X.element({4e-20, 7e-20})), {1e-20, 2e-20}, 1e-3, 0));
  EXPECT_TRUE(all_close(solve({1, 0, 0, 1e-9}, X.element({5, 5})), {5, 5e9}, 1e-6, 0));
  EXPECT_ERROR(ts::mlem(X.zero(), ts::identity(X), X.one()), ValueError, "the start is 0");
}

TYPED_TEST(HardCase, RichardsonLucySurvivesTheRoundingOfAnFft) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({64, 64});
  const auto t = ts::linspace<T, Exec>(-3, 3, 11);
  const auto kernel =
      ts::eval(ts::exp(-0.5 * (t * t + t(whole, ts::newaxis) * t(whole, ts::newaxis))));
  kernel /= ts::sum(kernel);
  const auto bead = U.zero();
  bead.tensor()(20, 20).assign(1e6);
  const auto A = ts::convolution(U, kernel, {Pad::periodic, ts::ConvolutionMethod::fft});
  for (const double dark : {0.0, 0.02}) {
    const auto means = ts::eval(ts::convolution(U, kernel)(bead).tensor() + dark);
    const auto b = U.element(ts::astype<T>(ts::Generator(1).poisson(means)));
    const auto x = U.one();
    EXPECT_EQ(ts::mlem(x, A, b, {100}).stop_reason, iteration_limit);
    EXPECT_GE(ts::min(x), 0);
    EXPECT_NEAR(ts::sum(x) / ts::sum(b), 1, 1e-3);
    EXPECT_LT(ts::kullback_leibler(U, b)(A(x)), 1e4);
  }
  EXPECT_EQ(ts::kullback_leibler(Space({2}))(Space({2}).element({1, -1e-3})), infinity);
}

// Without restarts the slowest entry is off by 2 J₁(0.01 n) / (0.01 n), which is 0.004 here.
TYPED_TEST(HardCaseInDouble, FistaRestartsItsMomentum) {
  USING_TYPES;
  const Space X({50});
  const auto A = ts::multiplication(X, ts::linspace<T, Exec>(0.01, 1, 50));
  const auto x = X.zero();
  ts::fista(x, ts::zero_functional(X), ts::l2_squared(X) * (A - A(X.one())), {5000});
  EXPECT_LT(ts::dist(x, X.one()), 1e-6);
}

// The derivative 1 - b / x + 1 vanishes at b / 2. It has no Lipschitz constant.
TYPED_TEST(HardCase, FistaBacktracksWithoutAConstant) {
  USING_TYPES;
  const Space X({3});
  const auto smooth = ts::kullback_leibler(X, X.element({1, 4, 30}));
  for (const bool momentum : {true, false}) {
    const auto x = X.element({100, 100, 100});
    const auto report = ts::fista(
        x, ts::l1(X), smooth, {.max_iterations = 5000, .tolerance = 1e-6, .momentum = momentum});
    EXPECT_EQ(report.stop_reason, converged);
    EXPECT_TRUE(all_close(values_of(x), {0.5, 2, 15}, 1e-3));
  }
}

TYPED_TEST(HardCase, ALeastObjectiveOfZeroIsReached) {
  USING_TYPES;
  const Space X({2});
  const auto A = ts::matrix_operator(this->tensor({2, 2}, {2, 1, 1, 3}), X, X);
  const auto none = ts::zero_functional(X);
  for (const auto& truth : {X.element({0.3, 0.7}), X.zero()}) {
    const auto b = A(truth);
    const auto g = ts::l2_squared(X).translated(b);
    const auto x = X.one();
    const auto expect_solved = [&](const ts::SolverReport& report) {
      EXPECT_EQ(report.stop_reason, converged);
      EXPECT_TRUE(all_close(values_of(x), values_of(truth), 1e-4));
      x.assign(1);
    };
    expect_solved(ts::landweber(x, A, b, {.tolerance = 1e-4}));
    expect_solved(ts::fista(x, none, g * A, {.tolerance = 1e-4}));
    expect_solved(ts::lbfgs(x, g * A, {.tolerance = 1e-4}));
    expect_solved(ts::pdhg(x, none, g, A, {.tolerance = 1e-4}));
    expect_solved(ts::pdhg(x, none, ts::box(X, b, b), A, {.tolerance = 1e-5}));
  }
}

}  // namespace
}  // namespace tests
