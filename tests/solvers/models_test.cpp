// Everyday models, stated as a user would.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Model, DefaultBackend);

TYPED_TEST(Model, ASumWithASquareOrABoxHasAProximal) {
  USING_TYPES;
  const Space X = Space({3}).with_weights(this->reals({3}, {1, 2, 4}));
  const auto square = 0.5 * ts::l2_squared(X).translated(X.element({-1, 0, 3}));
  const auto box = ts::box(X, 0, 1);
  const auto x = X.element({0, 1, 2});
  EXPECT_TRUE(this->near((square + box).prox(1, x), {0, 0.5, 1}));
  EXPECT_TRUE(this->near((box + square).prox(1, x), {0, 0.5, 1}));
  EXPECT_TRUE(this->near((ts::l1(X) + square).prox(1, x), {0, 0, 2}));
  EXPECT_TRUE(this->near((ts::huber(X, 1) + 2 * box).prox(0.5, x), {0, 2.0 / 3, 1}));
  EXPECT_TRUE(this->near((square + ts::huber(X, 1) + box).prox(1, x), {0, 1.0 / 3, 1}));
  EXPECT_FALSE((ts::l2(X) + box).has_prox());
  EXPECT_FALSE((ts::l1(X) + ts::huber(X, 1)).has_prox());

  // The supremum is at (0, 1, 1).
  EXPECT_TRUE(this->near((square + box).conjugate()(x), 2 * 1 + 4 * 2 - (1 + 2 + 4 * 4) / 2.0));
}

TYPED_TEST(Model, AMaskedSquareHasAProximal) {
  USING_TYPES;
  const Space X({3});
  const auto b = X.element({4, 4, 4});
  const auto weights = X.element({0, 1, 2});
  const auto f = 0.5 * ts::l2_squared(X) * (weights * (ts::identity(X) - b));
  EXPECT_TRUE(this->near(f.prox(1, X.one()), {1, 2.5, 3.4}));
  weights.assign(0);
  EXPECT_TRUE(this->near(f.prox(1, X.one()), {1, 1, 1}));
}

TYPED_TEST(Model, ATightFrameKeepsTheProximal) {
  USING_TYPES;
  const Space X({2});
  const auto matrix = this->tensor({2, 2}, {1, 1, 1, -1});
  const auto f = ts::l1(X) * ts::matrix_operator(matrix, X, X);
  // (3, 2) goes to (5, 1), which is shrunk by twice the step.
  EXPECT_TRUE(this->near(f.prox(1, X.element({3, 2})), {1.5, 1.5}));
  matrix(0, 0).assign(2);
  EXPECT_ERROR(f.prox(1, X.one()), ValueError, "no known proximal");

  const auto U = ts::uniform_grid<ts::complex<T>, Exec>({8, 8});
  EXPECT_FALSE((ts::l1(U) * ts::laplacian(U)).has_prox());
  const auto W = ts::discrete_fourier_transform(U);
  const auto sparsity = 0.3 * ts::l1(W.range());
  const auto b = ts::Generator(1).normal(U);
  const auto fit = 0.5 * ts::l2_squared(U).translated(b);
  const auto direct = U.zero();
  const auto split = U.zero();
  ts::fista(direct, sparsity * W, fit, {1});
  ts::pdhg(split, fit, sparsity, W, {.tolerance = 1e-12});
  EXPECT_TRUE(all_close(values_of(direct), values_of(split), 1e-9));
}

TYPED_TEST(Model, PrimalDualSolversTakeSumsApart) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({6});
  const auto G = ts::gradient(U, {.pad = Pad::symmetric});
  const auto mask = ts::multiplication(U, this->tensor({6}, {1, 0, 1, 1, 0, 1}));
  const auto b = U.element({-1, 9, -1, 1, 9, 1});
  const auto f = 2 * (ts::l1(U) * (mask - mask(b)) + ts::box(U, 0, 5)) + 1;
  const auto g = 0.1 * ts::group_l1(G.range());
  const auto x = U.zero();
  const auto expect_solved = [&](const ts::SolverReport& report) {
    EXPECT_TRUE(all_close(values_of(x), {0, 0, 0, 1, 1, 1}, 1e-5));
    EXPECT_NEAR(report.objective.value_or(0), 5.1, 1e-5);
    EXPECT_TRUE(report.fused);
    x.assign(0);
  };
  expect_solved(ts::pdhg(x, f, g, G, {5000, 1e-7}));
  expect_solved(ts::linearized_admm(x, f, g, G, {5000, 1e-7}));
  const auto rest = 2 * ts::l1(U) * (mask - mask(b)) + 1 + g * G;
  expect_solved(ts::douglas_rachford(x, ts::box(U, 0, 5), {{rest, ts::identity(U)}}, {5000, 1e-7}));
  EXPECT_ERROR(ts::pdhg(x, f, g, G, {.tau = 0.1}), ValueError, "f has no known proximal");
}

TYPED_TEST(Model, AWeightMayBeZero) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({3});
  const auto G = ts::gradient(U);
  const auto x = U.zero();
  const auto f = ts::l2_squared(U).translated(U.element({1, 2, 4}));
  EXPECT_EQ(ts::pdhg(x, f, 0 * ts::group_l1(G.range()), G, {.tolerance = 1e-9}).stop_reason,
            ts::StopReason::converged);
  EXPECT_TRUE(all_close(values_of(x), {1, 2, 4}, 1e-8));
  EXPECT_EQ((0 * ts::nonnegativity(U))(-x), 0);
}

TYPED_TEST(Model, CountsMayHaveABackground) {
  USING_TYPES;
  const Space X({2});
  const auto A = ts::matrix_operator(this->tensor({2, 2}, {2, 1, 1, 3}), X, X);
  const auto background = X.element({3, 1});
  const auto x = X.one();
  ts::mlem(x, A + background, X.element({7, 8}), {5000, 1e-10});
  EXPECT_TRUE(all_close(values_of(x), {1, 2}, 1e-7));
  EXPECT_ERROR(ts::mlem(x, A - background, X.one()), ValueError, "background");
}

// From x = 0 and y = 0, the dual half steps give y = -σ b / (1 + σ), and then x = -τ Σ y.
TYPED_TEST(Model, EachTermMayHaveItsOwnStep) {
  USING_TYPES;
  const Space X({1});
  const auto I = ts::identity(X);
  const auto near_to = [&](double b) { return 0.5 * ts::l2_squared(X).translated(X.element({b})); };
  const std::vector<ts::Term<T, Exec>> terms{{near_to(2), I}, {near_to(8), I}};
  const auto none = ts::zero_functional(X);
  const auto x = X.zero();
  ts::pdhg(x, none, terms, {.max_iterations = 1, .tau = 0.1, .sigma = {1, 3}});
  EXPECT_TRUE(this->near(x, {0.1 * (1 + 6)}));

  // The first iteration leaves x at 0, with those y for steps of 1 / σ; the second takes 2 y.
  x.assign(0);
  ts::linearized_admm(x, none, terms, {.max_iterations = 2, .tau = 0.1, .sigma = {1, 1.0 / 3}});
  EXPECT_TRUE(this->near(x, {0.2 * (1 + 6)}));
  EXPECT_ERROR(ts::pdhg(x, none, terms, {.sigma = {1, 2, 3}}), ValueError, "3 sigmas for 2 terms");
  EXPECT_ERROR(ts::pdhg(x, none, terms, {.tau = 1, .sigma = {0.1, 2}}), ValueError,
               "must be below");
}

}  // namespace
}  // namespace tests
