#include "folder.hpp"
#include "promise.hpp"

namespace promise {
namespace {

using Erased = ts::AnyFunctional<double>;
static_assert(ts::Objective<Erased> && std::same_as<Erased::space_type, Space> &&
              std::same_as<Erased::real_type, double>);

/// f(x) and its proximal at step 1, for the x with these entries.
template <class F>
double value_at(const F& f, const Values& x) {
  return f(f.space().element(x));
}

template <class F>
auto prox_at(const F& f, const Values& x) {
  return f.prox(1, f.space().element(x));
}

TEST(ApiFunctionals, Interface) {
  const Space X({1});
  const ts::Functional<double> f = ts::l2_squared(X);
  const auto x = X.element({3});
  EXPECT_TRUE(f.has_prox());
  EXPECT_TRUE(has(f.gradient(x), {6}));
  EXPECT_TRUE(has(f.prox(1, x), {1}));
  EXPECT_EQ(f.conjugate()(x), 2.25);
  EXPECT_EQ(f.strong_convexity(), 2);
  EXPECT_EQ(f.lipschitz(), 2);
  EXPECT_EQ(f.translated(X.one())(x), 4);
  EXPECT_EQ(f.tilted(X.one())(x), 12);
  EXPECT_EQ(f.rescaled(2)(x), 36);
  EXPECT_EQ(f.plus_quadratic(1)(x), 18);
  EXPECT_EQ((2 * f * 3 + 2 - 1)(x), 55);
  EXPECT_EQ((f + f * ts::scaling(X, 2))(x), 45);
  EXPECT_EQ(value_at(ts::separable_sum(f, Erased(f)), {1, 2}), 5);
}

TEST(ApiFunctionals, CoupledChannels) {
  const auto V = ts::power_space(Space({1}), {2, 2});
  EXPECT_DOUBLE_EQ(value_at(ts::group_l1(V, {.component_axes = 2}), {1, 2, 2, 4}), 5);
}

TEST(ApiFunctionals, Values) {
  const Space X({2});
  const Space V = ts::power_space(Space({1}), 2);
  EXPECT_EQ(value_at(ts::zero_functional(X), {3, 4}), 0);
  EXPECT_EQ(value_at(ts::l1(X), {3, -4}), 7);
  EXPECT_EQ(value_at(ts::l2(X), {3, -4}), 5);
  EXPECT_EQ(value_at(ts::linf(X), {3, -4}), 4);
  EXPECT_EQ(value_at(ts::group_l1(V, ts::GroupL1Options{.exponent = 2}), {3, 4}), 5);
  EXPECT_EQ(value_at(ts::huber(X, 2), {1, 4}), 3.25);
  EXPECT_EQ(value_at(ts::group_huber(V, 2), {3, 4}), 4);
  EXPECT_DOUBLE_EQ(value_at(ts::kullback_leibler(X), {1, 2}), 1 - std::log(2));
  EXPECT_EQ(value_at(ts::kl_cross_entropy(X, 1), {1, 0}), 1);
  EXPECT_EQ(value_at(ts::quadratic_form(ts::scaling(X, 2)), {3, 4}), 50);
}

TEST(ApiFunctionals, Projections) {
  const Space X({2});
  EXPECT_TRUE(has(prox_at(ts::l1_ball(X), {3, 1}), {1, 0}));
  EXPECT_TRUE(has(prox_at(ts::l2_ball(X, 5), {6, 8}), {3, 4}));
  EXPECT_TRUE(has(prox_at(ts::linf_ball(X, 2), {3, 1}), {2, 1}));
  EXPECT_TRUE(has(prox_at(ts::box(X, 0, 1), {-1, 2}), {0, 1}));
  EXPECT_TRUE(has(prox_at(ts::nonnegativity(X), {-1, 2}), {0, 2}));
  EXPECT_TRUE(has(prox_at(ts::simplex(X), {3, 1}), {1, 0}));
  EXPECT_TRUE(has(prox_at(ts::sum_constraint(X, 0), {3, 1}), {1, -1}));

  const Space M = ts::power_space(Space({1}), {2, 2});
  EXPECT_DOUBLE_EQ(
      value_at(ts::nuclear_norm(M, ts::NuclearNormOptions{.exponent = 1}), {3, 0, 0, -4}), 7);
  EXPECT_TRUE(has(prox_at(ts::frobenius_ball(M), {3, 0, 0, 4}), {0.6, 0, 0, 0.8}));
  EXPECT_TRUE(has(prox_at(ts::spectral_ball(M), {3, 0, 0, 4}), {1, 0, 0, 1}));
  EXPECT_TRUE(has(prox_at(ts::nuclear_ball(M), {3, 0, 0, 5}), {0, 0, 0, 1}));

  const Space V = ts::power_space(Space({1}), 2);
  EXPECT_TRUE(
      has(prox_at(ts::quadratic_epigraph(V, 1, ts::QuadraticEpigraphOptions{.radius = 1}), {2, 9}),
          {1, 9}));
  const ts::PiecewiseLinearEpigraphOptions<> options{.pieces = std::nullopt, .max_steps = 10};
  EXPECT_TRUE(
      has(prox_at(ts::piecewise_linear_epigraph(V, ts::ones<double>({1, 1}), list({0}), options),
                  {2, 0}),
          {1, 1}));
}

/// x² / 2, and its proximal.
struct Parabola {
  KOKKOS_FUNCTION double operator()(double x) const { return x * x / 2; }
  KOKKOS_FUNCTION double operator()(double step, double x) const { return x / (1 + step); }
};

TEST(ApiFunctionals, OwnOnes) {
  const Space X({1});
  EXPECT_TRUE(has(prox_at(ts::pointwise_functional(X, Parabola{}, Parabola{}), {4}), {2}));

  using Point = ts::FunctionalParts<double>::Point;
  const auto half_square = [](const Point& x) { return ts::inner(x, x) / 2; };
  const auto f = ts::custom_functional(
      X, {.value = half_square,
          .partial_derivatives = [](const Point& x, const Point& out) { out.assign(x); },
          .prox = [](double step, const Point& x,
                     const Point& out) { ts::lincomb(1 / (1 + step), x, 0, x, out); },
          .conjugate_value = half_square,
          .lipschitz = 1,
          .strong_convexity = 1});
  EXPECT_TRUE(ts::check_derivative(f, X.one()));
  EXPECT_TRUE(has(prox_at(f.conjugate(), {4}), {2}));
}

/// Whether `solve(x)` takes x from 1 to `answer`.
template <class Solve>
::testing::AssertionResult finds(double answer, const Solve& solve) {
  const auto x = Space({1}).one();
  const ts::SolverReport report = solve(x);
  if (report.stop_reason != ts::StopReason::converged)
    return ::testing::AssertionFailure() << report.stop_reason;
  return has(x, {answer}, 1e-6);
}

TEST(ApiSolvers, OfEquations) {
  const Space X({1});
  const ts::AnyOperator<double> A = ts::scaling(X, 2);
  const auto b = X.element({6});
  const ts::CgOptions cg{.max_iterations = 9, .tolerance = 1e-9, .state = nullptr};
  EXPECT_TRUE(finds(3, [&](auto x) { return ts::cg(x, A, b, cg); }));
  EXPECT_TRUE(finds(3, [&](auto x) { return ts::cgn(x, A, b, cg); }));
  const ts::LandweberOptions landweber{
      .max_iterations = 99, .tolerance = 1e-9, .check_every = 1, .step = 0.2, .state = nullptr};
  EXPECT_TRUE(finds(3, [&](auto x) { return ts::landweber(x, A, b, landweber); }));
  const ts::MlemOptions mlem{
      .max_iterations = 9, .tolerance = 1e-9, .check_every = 1, .epsilon = 1e-8, .state = nullptr};
  EXPECT_TRUE(finds(
      3, [&](auto x) { return ts::mlem(x, {ts::Subset<double>{.op = A, .data = b}}, mlem); }));
}

TEST(ApiSolvers, OfMinima) {
  const Space X({1});
  const Erased f = ts::l2_squared(X).translated(X.element({3}));
  const Erased g = ts::l1(X);
  const ts::AnyOperator<double> L = ts::identity(X);
  const ts::LbfgsOptions lbfgs{
      .max_iterations = 99, .tolerance = 1e-9, .memory = 2, .step = std::nullopt, .state = nullptr};
  EXPECT_TRUE(finds(3, [&](auto x) { return ts::lbfgs(x, f, lbfgs); }));
  const ts::FistaOptions fista{.max_iterations = 999,
                               .tolerance = 1e-9,
                               .check_every = 1,
                               .step = 0.25,
                               .momentum = false,
                               .relaxation = 1,
                               .state = nullptr};
  EXPECT_TRUE(finds(2.5, [&](auto x) { return ts::fista(x, g, f, fista); }));
  const ts::PdhgOptions pdhg{.max_iterations = 999,
                             .tolerance = 1e-9,
                             .check_every = 1,
                             .tau = 0.5,
                             .sigma = 0.5,
                             .theta = 1,
                             .primal_convexity = 0,
                             .dual_convexity = std::nullopt,
                             .state = nullptr};
  EXPECT_TRUE(finds(2.5, [&](auto x) { return ts::pdhg(x, f, g, L, pdhg); }));
  const ts::AdmmOptions admm{.max_iterations = 999,
                             .tolerance = 1e-9,
                             .check_every = 1,
                             .tau = 0.5,
                             .sigma = 1,
                             .state = nullptr};
  EXPECT_TRUE(finds(2.5, [&](auto x) { return ts::linearized_admm(x, f, g, L, admm); }));

  const ts::Term<double> term(ts::Term<double>::Outer{g}, L);
  EXPECT_TRUE(term.g.space() == term.op.range() && !term.convolved_with);
  const ts::DouglasRachfordOptions options{.max_iterations = 999,
                                           .tolerance = 1e-9,
                                           .check_every = 1,
                                           .tau = 1,
                                           .sigma = {1},
                                           .relaxation = 1,
                                           .state = nullptr};
  EXPECT_TRUE(finds(2.5, [&](auto x) { return ts::douglas_rachford(x, f, {term}, options); }));
}

TEST(ApiSolvers, DualsAndCheckpoints) {
  const Space X({1});
  const auto x = X.element({2.5});
  const ts::TermSteps sigma{0.5};
  EXPECT_EQ(sigma.values().size(), 1U);
  ts::SolverState state;
  state.start_from(X.one());
  ts::pdhg(x, ts::l2_squared(X).translated(X.element({3})), ts::l1(X), ts::identity(X),
           {.sigma = sigma, .state = &state});
  const tests::Folder folder;
  state.save(folder / "state");
  state.load(folder / "state", x);
  EXPECT_EQ(state.iterations(), 1);
  EXPECT_EQ(ts::dist(state.dual(X), X.one()), 0);
}

TEST(ApiSolvers, WatchingAndResuming) {
  const Space X({1});
  const auto x = X.zero();
  ts::SolverState state;
  ts::ProgressBar bar("label");
  const auto twice = [&](const auto& iterate, const ts::Progress& progress) {
    bar(iterate, progress);
    return progress.iteration < 2 && progress.residual > 0 && progress.max_iterations == 9;
  };
  const auto report =
      ts::landweber(x, ts::identity(X), X.one(),
                    {.max_iterations = 9, .check_every = 1, .step = 0.5, .state = &state}, twice);
  EXPECT_EQ(report.iterations, 2);
  const ts::SolverCheck& last = report.history.back();
  EXPECT_EQ(last.iteration, 2);
  EXPECT_EQ(last.residual, report.residual);
  EXPECT_TRUE(last.objective == 1.0 / 32 && report.objective == last.objective);
  EXPECT_FALSE(last.gap || report.gap);
  EXPECT_EQ(report.stop_reason, ts::StopReason::callback);
  EXPECT_TRUE(report.fused);
  EXPECT_FALSE(state.is_empty());
  state.reset();
  EXPECT_TRUE(state.is_empty());

  int calls = 0;
  const auto count = [&](const auto& /*iterate*/, const ts::Progress& /*progress*/) { ++calls; };
  ts::Every seldom = ts::every(4, count);
  ts::landweber(X.zero(), ts::identity(X), X.one(), {.max_iterations = 9, .step = 0.5}, seldom);
  EXPECT_EQ(calls, 3);
  EXPECT_EQ(seldom.interval(), 4);
  EXPECT_EQ(ts::ProgressBar::interval(), ts::when_convenient);

  using enum ts::StopReason;
  for (const auto reason : {iteration_limit, stalled, breakdown, diverged, not_finite}) {
    EXPECT_NE(ts::to_string(reason), printed(converged));
  }
}

}  // namespace
}  // namespace promise
