#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Solvers, Doubles);

using enum ts::StopReason;

// The minimiser of f + g∘A is (0.19, 0.6).
#define USING_SMALL_PROBLEM                                          \
  USING_TYPES;                                                       \
  const Space X({2});                                                \
  const auto b = X.element({1, 2});                                  \
  const ts::AnyOperator<T, Exec> A =                                 \
      ts::matrix_operator(this->tensor({2, 2}, {2, 1, 1, 3}), X, X); \
  const ts::AnyFunctional<T, Exec> f = 0.1 * ts::l1(X);              \
  const ts::AnyFunctional<T, Exec> g = ts::l2_squared(X).translated(b)

TYPED_TEST(Solvers, MatchKnownIterates) {
  USING_SMALL_PROBLEM;
  const auto x = X.zero();
  const auto gave = [&](const ts::SolverReport& /*report*/, const Exacts& expected) {
    const auto result = all_close(values_of(x), expected, 1e-6);
    x.assign(0);
    return result;
  };
  EXPECT_TRUE(gave(ts::cg(x, A, b, {1}), {0.277778, 0.555556}));
  EXPECT_TRUE(gave(ts::cg(x, A, b, {2}), {0.2, 0.6}));
  EXPECT_TRUE(gave(ts::cgn(x, A, b, {1}), {0.305882, 0.535294}));
  EXPECT_TRUE(gave(ts::landweber(x, A, b, {.max_iterations = 2, .step = 0.05}), {0.2625, 0.475}));
  EXPECT_TRUE(
      gave(ts::fista(x, f, g * A, {.max_iterations = 3, .step = 0.03}), {0.277608, 0.546077}));
  EXPECT_TRUE(gave(ts::linearized_admm(x, f, g, A, {.max_iterations = 3, .tau = 0.05, .sigma = 1}),
                   {0.326667, 0.606111}));
  EXPECT_TRUE(gave(
      ts::douglas_rachford(x, f, {{g, A}}, {.max_iterations = 3, .tau = 0.25, .sigma = {0.25}}),
      {0.303817, 0.618743}));
  x.assign(1);
  EXPECT_TRUE(gave(ts::mlem(x, A, b, {2}), {0.356719, 0.482460}));

  // One step from 0 is the soft threshold of 0.06 A b by 0.003, of which half is taken.
  EXPECT_TRUE(
      gave(ts::fista(x, f, g * A,
                     {.max_iterations = 1, .step = 0.03, .momentum = false, .relaxation = 0.5}),
           {0.1185, 0.2085}));
  // With the true inverse Hessian the first step is Newton's.
  EXPECT_TRUE(gave(ts::lbfgs(x, g * A, (2 * A * A).inverse(), {.max_iterations = 1, .step = 1}),
                   {0.2, 0.6}));
  // Each row in turn scales (1, 1): by 1/3, and then by 3/2.
  const Space one({1});
  const auto row = [&](double first, double second) {
    return ts::matrix_operator(this->tensor({1, 2}, {first, second}), X, one);
  };
  x.assign(1);
  EXPECT_TRUE(gave(ts::mlem(x, {{row(2, 1), one.element({1})}, {row(1, 3), one.element({2})}}, {1}),
                   {0.5, 0.5}));
}

TYPED_TEST(Solvers, TakeSeveralTermsConstraintsAndNonlinearOperators) {
  USING_SMALL_PROBLEM;
  const auto x = X.zero();
  const auto found = [&](const ts::SolverReport& report, const Exacts& expected) {
    EXPECT_EQ(report.stop_reason, converged);
    const auto result = all_close(values_of(x), expected, 1e-6);
    x.assign(0.5);
    return result;
  };
  const auto I = ts::identity(X);
  const auto none = ts::zero_functional(X);
  EXPECT_TRUE(found(ts::pdhg(x, none, {{g, A}, {f, I}}, {5000, 1e-9}), {0.19, 0.6}));
  EXPECT_TRUE(found(ts::douglas_rachford(x, none, {{g, A}, {f, I}}, {5000, 1e-9}), {0.19, 0.6}));
  // The infimal convolution of ‖·‖² with itself is half of it.
  const auto square = ts::l2_squared(X);
  EXPECT_TRUE(
      found(ts::douglas_rachford(x, g, {{square, I, square}}, {5000, 1e-9}), {2.0 / 3, 4.0 / 3}));
  EXPECT_TRUE(found(ts::landweber(x, A, b, ts::box(X, 0, 0.5), {5000, 1e-9}), {0.3, 0.5}));

  EXPECT_TRUE(found(ts::fista(x, f, square * (A - b), {5000, 1e-9}), {0.19, 0.6}));
  const Space one({1});
  EXPECT_TRUE(found(ts::mlem(x, {{ts::sampling(X, {0}), one.element({1})},
                                 {ts::sampling(X, {1}), one.element({2})}}),
                    {1, 2}));

  // Real unknowns and complex data: the spectrum of b.
  const auto F = ts::discrete_fourier_transform(X);
  const std::vector<ts::Term<T, Exec, ts::complex<T>>> spectral{
      {ts::l2_squared(F.range()).translated(F(b)), F}};
  EXPECT_TRUE(found(ts::pdhg(x, none, spectral, {5000, 1e-9}), {1, 2}));
  EXPECT_TRUE(found(ts::cgn(x, F, F(b), {5, 1e-9}), {1, 2}));

  const auto exp = ts::entrywise_operator(X, ts::exp);
  EXPECT_TRUE(found(ts::landweber(x, exp, b, {5000, 1e-9}), {0, std::log(2.0)}));
  EXPECT_TRUE(found(ts::pdhg(x, none, g, exp,
                             {.max_iterations = 5000, .tolerance = 1e-9, .tau = 0.2, .sigma = 0.2}),
                    {0, std::log(2.0)}));

  const auto valley = ts::custom_functional(
      X, {.value =
              [](const auto& at) {
                const auto v = at.to_vector();
                return 100 * std::pow(v[1] - v[0] * v[0], 2) + std::pow(1 - v[0], 2);
              },
          .partial_derivatives =
              [&](const auto& at, const auto& out) {
                const auto v = at.to_vector();
                const double rise = 200 * (v[1] - v[0] * v[0]);
                out.assign(this->tensor({2}, {-2 * v[0] * rise - 2 * (1 - v[0]), rise}));
              }});
  x.assign(X.element({-1.2, 1}));
  EXPECT_TRUE(found(ts::lbfgs(x, valley, {1000, 1e-11}), {1, 1}));
}

TYPED_TEST(Solvers, RefuseStepsBeyondTheirBounds) {
  USING_SMALL_PROBLEM;
  const auto x = X.one();
  const auto L = ts::scaling(X, 2);
  EXPECT_ERROR(ts::landweber(x, L, b, {.step = 0.5}), ValueError, "below 2 / |A|^2 = 0.5");
  EXPECT_ERROR(ts::landweber(x, L - b, b, {.step = 0.5}), ValueError, "below 2 / |A|^2 = 0.5");
  EXPECT_ERROR(ts::fista(x, f, g * L, {.step = 0.2}), ValueError, "at most 1 / L = 0.125");
  EXPECT_ERROR(ts::fista(x, f, g * L, {.step = 0.3, .momentum = false}), ValueError,
               "2 / L = 0.25");
  EXPECT_ERROR(ts::linearized_admm(x, f, g, L, {.tau = 1, .sigma = 2}), ValueError,
               "sigma / |L|^2 = 0.5");
  EXPECT_ERROR(ts::douglas_rachford(x, f, {{g, L}}, {.tau = 1, .sigma = {1}}), ValueError,
               "below 4");
  EXPECT_ERROR(ts::douglas_rachford(x, f, {{g, L}}, {.relaxation = 2}), ValueError, "relaxation");
  EXPECT_ERROR(ts::douglas_rachford(x, f + f, {{g, L}}, {.tau = 0.1}), ValueError,
               "f has no known proximal");
  EXPECT_ERROR(ts::mlem(X.element({1, -1}), A, b), ValueError, "start");
  EXPECT_ERROR(ts::mlem(x, A, X.element({1, -1})), ValueError, "data");
  EXPECT_ERROR(ts::cg(x, A, x), ValueError, "shares memory");
  EXPECT_ERROR(ts::cg(x, ts::power_operator(X, 2), b), ValueError, "linear");
  EXPECT_ERROR(ts::cgn(x, A, this->w14().one()), SpaceError, "cgn", "array weights");
  EXPECT_ERROR(ts::lbfgs(x, g, {.tolerance = -1}), ValueError, "tolerance");
  EXPECT_TRUE(equals(x, {1, 1}));

  ts::SolverState state;
  ts::cg(x, A, b, {.max_iterations = 1, .state = &state});
  EXPECT_ERROR(ts::cgn(x, A, b, {.state = &state}), ValueError, "another solver");
  EXPECT_ERROR(ts::cg(X.zero(), A, b, {.state = &state}), ValueError, "reset()");
  EXPECT_FALSE(state.is_empty());
}

TYPED_TEST(Solvers, SayTruthfullyWhyTheyStopped) {
  USING_SMALL_PROBLEM;
  EXPECT_EQ(ts::landweber(X.zero(), A, b, {.step = 0.5}).stop_reason, diverged);
  EXPECT_EQ(ts::fista(X.zero(), f, g * A, {.step = 0.5}).stop_reason, diverged);
  EXPECT_EQ(ts::cg(X.zero(), ts::zero_operator(X, X), b).stop_reason, breakdown);
  EXPECT_EQ(ts::landweber(X.one(), A, b, {.step = 1e-30}).stop_reason, stalled);
  EXPECT_EQ(ts::lbfgs(X.element({-1, -1}), ts::kullback_leibler(X) + ts::l2_squared(X)).stop_reason,
            not_finite);
  const auto faint = X.one();
  EXPECT_EQ(ts::mlem(faint, A, X.element({1e-6, 2e-6}), {1000, 1e-7}).stop_reason, converged);
  EXPECT_TRUE(all_close(values_of(faint), {0.2e-6, 0.6e-6}, 1e-4, 0));
  EXPECT_EQ(ts::cg(X.zero(), A, X.element({1, not_a_number})).stop_reason, not_finite);
  const auto at_once = ts::cg(X.element({0.2, 0.6}), A, b, {.tolerance = 1e-12});
  EXPECT_EQ(at_once.stop_reason, converged);
  EXPECT_EQ(at_once.iterations, 0);

  // The updated residual would fall without end, and the true one cannot.
  const Space line({200});
  const auto L = -ts::laplacian(line);
  const auto load = this->random_in(line);
  const auto x = line.zero();
  const auto report = ts::cg(x, L, load, {5000, 1e-17});
  EXPECT_EQ(report.stop_reason, stalled);
  EXPECT_NEAR(report.residual, ts::dist(L(x), load) / ts::norm(load), 0.5 * report.residual);
  EXPECT_LT(report.residual, 1e-11);
}

}  // namespace
}  // namespace tests
