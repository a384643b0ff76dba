// Known values of functionals, and what they refuse.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Functionals, Doubles);

TYPED_TEST(Functionals, NormsMatchKnownValues) {
  USING_TYPES;
  const auto X = this->w14();
  const auto x = X.element({3, -1});
  const auto f = ts::l2_squared(X);
  EXPECT_TRUE(this->near(f(x), 13));
  EXPECT_TRUE(this->near(f.conjugate()(x), 3.25));
  EXPECT_TRUE(equals(f.gradient(x), {6, -2}));
  EXPECT_TRUE(equals(f.prox(0.5, x), {1.5, -0.5}));
  EXPECT_EQ((0.5 * f.translated(x)).strong_convexity(), 1);
  EXPECT_EQ(ts::l1(X)(x), 7);
  EXPECT_TRUE(this->near(ts::l2(X)(x), std::sqrt(13.0L)));
  EXPECT_EQ(ts::linf(X)(x), 3);
  EXPECT_TRUE(equals(ts::l2(X).prox(1, X.zero()), {0, 0}));
  EXPECT_TRUE(equals(ts::l2(X).gradient(X.zero()), {0, 0}));

  const auto y = X.element({3, -0.5});
  ts::l1(X).prox(1, y, y);
  EXPECT_TRUE(equals(y, {2, 0}));
  const auto C = Space({1}).complex_space();
  EXPECT_EQ(ts::l1(C)(C.element({{3, 4}})), 5);
  EXPECT_TRUE(this->near(ts::l1(C).prox(1, C.element({{3, 4}})), {{2.4L, 3.2L}}));

  const auto heavy = Space({2}).with_weight(2);
  EXPECT_TRUE(this->near(ts::l1_ball(heavy).prox(1, heavy.one()), {0.25, 0.25}));
  EXPECT_TRUE(this->near(ts::linf(heavy).prox(1, heavy.element({3, 1})), {2.5, 1}));
  EXPECT_EQ(ts::l1_ball(heavy)(heavy.element({0.3, 0.3})), infinity);
  EXPECT_EQ(ts::l2_ball(X, 3.5)(x), infinity);
  EXPECT_EQ(ts::linf_ball(X, 2.9)(x), infinity);
}

TYPED_TEST(Functionals, LengthsMatchKnownValues) {
  USING_TYPES;
  const auto space = ts::power_space(this->w14(), 2);
  const auto g = ts::group_l1(space);
  const auto v = space.element({3, 0, 4, 0.5});
  EXPECT_TRUE(this->near(g(v), 7));
  EXPECT_TRUE(this->near(g.conjugate().prox(1, v), {0.6L, 0, 0.8L, 0.5}));
  EXPECT_EQ(g.conjugate()(v), infinity);
  EXPECT_TRUE(equals(g.gradient(space.zero()), {0, 0, 0, 0}));
  EXPECT_TRUE(this->near(ts::group_huber(space, 1).prox(1, v), {2.4L, 0, 3.2L, 0.25}));
  EXPECT_TRUE(this->near(ts::huber(this->w14(), 1)(this->w14().element({0.5, 3})), 10.125));
  EXPECT_EQ(ts::huber(this->w14(), 0)(this->w14().element({0.5, -3})), 12.5);
  g.prox(1, v, v);
  EXPECT_TRUE(this->near(v, {2.4L, 0, 3.2L, 0}));

  const auto weighted = space.with_weights(this->reals({2}, {1, 4}));
  EXPECT_TRUE(this->near(ts::group_l1(weighted)(weighted.element({3, 0, 2, 0.5})), 9));
  EXPECT_EQ(ts::group_l1(weighted, {.exponent = 1}).conjugate()(weighted.element({0, 0, 0.5, 0.9})),
            0);

  const Real huge = std::numeric_limits<Real>::max() / 8;
  const Real tiny = std::numeric_limits<Real>::min();
  EXPECT_TRUE(this->near(g.gradient(space.element({3 * huge, 3 * tiny, 4 * huge, 4 * tiny})),
                         {0.6L, 0.6L, 0.8L, 0.8L}));
}

TYPED_TEST(Functionals, NuclearNormsMatchKnownValues) {
  USING_TYPES;
  const auto M = ts::power_space(Space({}), {2, 2});
  const auto diagonal = M.element({3, 0, 0, 1});
  EXPECT_TRUE(this->near(ts::nuclear_norm(M, {infinity}).prox(1, diagonal), {2, 0, 0, 1}));
  EXPECT_TRUE(this->near(ts::nuclear_norm(M).prox(2, diagonal), {1, 0, 0, 0}));
  EXPECT_EQ(ts::nuclear_norm(M).conjugate()(diagonal), infinity);
  for (const double scale : {1.0, 1e300, 1e-300}) {  // the singular values are 3√5 and √5
    const auto a = M.element({3 * scale, 0, 4 * scale, 5 * scale});
    EXPECT_TRUE(this->near(ts::nuclear_norm(M)(a), scale * std::sqrt(80.0L)));
    EXPECT_TRUE(this->near(ts::nuclear_norm(M, {2})(a), scale * std::sqrt(50.0L)));
    EXPECT_TRUE(this->near(ts::nuclear_norm(M, {infinity})(a), scale * std::sqrt(45.0L)));
  }
  EXPECT_TRUE(this->near(ts::nuclear_norm(M)(M.element({1, 2, 3, 6})), std::sqrt(50.0L)));
  EXPECT_TRUE(std::isnan(ts::nuclear_norm(M)(M.element({1, not_a_number, 3, 6}))));
}

TYPED_TEST(Functionals, ConstraintsMatchKnownValues) {
  USING_TYPES;
  const auto X = this->w14();
  const Space plain({2});
  EXPECT_TRUE(this->near(ts::simplex(X).prox(1, X.one()), {0.2L, 0.8L}));
  EXPECT_TRUE(this->near(ts::sum_constraint(plain).prox(1, plain.one()), {0.5, 0.5}));
  EXPECT_EQ(ts::simplex(X)(X.element({1.5, -0.5})), infinity);
  EXPECT_EQ(ts::simplex(X)(X.element({0.5, 0.6})), infinity);
  EXPECT_EQ(ts::simplex(X, 2).conjugate()(X.element({3, 1})), 8);
  EXPECT_EQ(ts::sum_constraint(X)(X.one()), infinity);
  EXPECT_EQ(ts::sum_constraint(X, 2).conjugate()(X.element({4, 1})), 8);
  EXPECT_EQ(ts::sum_constraint(X).conjugate()(X.one()), infinity);
  EXPECT_TRUE(equals(ts::box(X, -1, 2).prox(1, X.element({3, -3})), {2, -1}));
  EXPECT_EQ(ts::box(X, -1, 2).conjugate()(X.element({3, -3})), 18);
  EXPECT_EQ(ts::nonnegativity(X)(X.element({1, -1e-300})), infinity);
  EXPECT_EQ(ts::nonnegativity(X).conjugate()(X.element({0, -1})), 0);
}

TYPED_TEST(Functionals, IndicatorsAcceptTheirProjectionsOfFarPoints) {
  USING_TYPES;
  const auto X = this->uneven(Space({1000}));
  const auto far = X.element(1e13 * this->random(X.shape()));
  const std::vector<ts::AnyFunctional<T, Exec>> sets{ts::simplex(X), ts::sum_constraint(X),
                                                     ts::l1_ball(X, 0.3), ts::l2_ball(X, 0.3),
                                                     ts::linf_ball(X, 0.3)};
  for (const auto& set : sets) {
    EXPECT_EQ(set(set.prox(1, far)), 0);
    EXPECT_EQ(set.translated(far)(set.translated(far).prox(1, X.one())), 0);
    EXPECT_EQ(set.translated(far)(X.one()), infinity);
  }
  const auto sloped = ts::box(X, 0.1, 1).tilted(-0.5 * X.one()).translated(100 * X.one());
  EXPECT_TRUE(std::isfinite(sloped(sloped.prox(1, X.zero()))));
}

TYPED_TEST(Functionals, EntropiesMatchKnownValues) {
  USING_TYPES;
  const Space X({2});
  const auto kl = ts::kullback_leibler(X, X.element({2, 0}));
  EXPECT_EQ(kl(X.element({2, 0})), 0);
  EXPECT_EQ(kl(X.element({2, -1})), infinity);
  EXPECT_EQ(kl(X.element({0, 1})), infinity);
  EXPECT_TRUE(this->near(kl(X.element({1, 3})), 2 + 2 * std::log(2.0L)));
  EXPECT_EQ(kl.conjugate()(X.element({0, 2})), infinity);
  EXPECT_EQ(kl.conjugate()(X.element({1, 0})), infinity);
  EXPECT_EQ(kl.conjugate()(X.element({0, 1})), 0);
  EXPECT_TRUE(this->near(ts::kullback_leibler(X).prox(1, X.element({1, -1e20}))(1).item(), 1e-20L));

  const auto cross = ts::kl_cross_entropy(X);
  EXPECT_TRUE(this->near(cross(X.element({0, 2})), 2 * std::log(2.0L)));
  const auto x = X.element({0, 1e6 + std::log(1e6)});  // the omega constant, and far beyond exp
  EXPECT_TRUE(this->near(cross.prox(1, x), {0.567143290409783873L, 1e6}));
  EXPECT_ERROR(ts::kullback_leibler(X, X.element({1, -1})), ValueError, "negative");
}

TYPED_TEST(Functionals, DerivedOnesKnowTheirConstants) {
  USING_TYPES;
  const Space X({1});
  const auto square = ts::l2_squared(X);
  const auto two = X.element({2});
  EXPECT_EQ(square.rescaled(3).lipschitz(), 18);
  EXPECT_EQ(square.plus_quadratic(3).tilted(X.element({5})).lipschitz(), 8);
  EXPECT_EQ((square + 2 * square).lipschitz(), 6);
  EXPECT_EQ((square * ts::scaling(X, 3)).lipschitz(), 18);
  EXPECT_EQ((square * (2 * (ts::scaling(X, 3) - two))).lipschitz(), 72);
  EXPECT_FALSE((square * ts::entrywise_product(ts::identity(X), ts::identity(X))).lipschitz());
  EXPECT_FALSE(ts::l1(X).lipschitz());
  EXPECT_EQ((square.plus_quadratic(3).tilted(X.element({5})) + 1)(two), 27);

  const auto form = ts::quadratic_form(ts::identity(X));
  EXPECT_EQ(form.conjugate()(two), 1);
  EXPECT_EQ((form.tilted(X.element({6})) + 1).conjugate()(two), 3);
  EXPECT_ERROR(ts::quadratic_form(-ts::identity(X)).prox(1, two), LinAlgError, "not positive");

  const auto parts = ts::separable_sum(square, ts::l1(Space({2})));
  const auto x = parts.space().element({3, 2, -4});
  EXPECT_EQ(parts(x), 15);
  parts.prox({1, 3}, x, x);
  EXPECT_TRUE(equals(x, {1, 0, -1}));
}

TYPED_TEST(Functionals, SumsCompositionsAndUsersOwnHaveWeightedGradients) {
  USING_TYPES;
  const auto X = this->uneven(Space({3}).with_weight(2));
  const auto Y = this->uneven(Space({4}));
  const auto A = ts::matrix_operator(this->random({4, 3}), X, Y);
  EXPECT_TRUE(ts::check_derivative(ts::huber(Y, 0.3) * A + ts::l2(X), this->random_in(X)));
  EXPECT_TRUE(ts::check_derivative(ts::l2_squared(Y) * (A + Y.one()), this->random_in(X)));

  for (const Space& space : {this->w14(), Space({2}).with_weight(4)}) {
    const auto last = [&](double slope) {
      return ts::custom_functional(space, {.value = [](const auto& x) { return 8 * x(1).item(); },
                                           .partial_derivatives =
                                               [&, slope](const auto& /*x*/, const auto& out) {
                                                 out.assign(this->tensor({2}, {0, slope}));
                                               }});
    };
    EXPECT_TRUE(equals(last(8).gradient(space.one()), {0, 2}));
    EXPECT_TRUE(ts::check_derivative(last(8), space.one()));
    EXPECT_FALSE(ts::check_derivative(last(8.01), space.one()));
    EXPECT_FALSE(last(8).has_prox());
  }
}

TYPED_TEST(Functionals, RefuseBadArguments) {
  USING_TYPES;
  const auto X = this->w14();
  const auto f = ts::l2_squared(X);
  const auto x = X.one();
  EXPECT_ERROR(f(Space({2}).one()), SpaceError, "array weights");
  EXPECT_ERROR(f.translated(Space({2}).one()), SpaceError, "translated");
  EXPECT_ERROR(f + ts::l2_squared(Space({2})), SpaceError, "f + g", "array weights");
  EXPECT_ERROR(f * ts::identity(Space({2})), SpaceError, "f * A", "array weights");
  EXPECT_ERROR(f.prox(0, x), ValueError, "step");
  EXPECT_ERROR(-1 * f, ValueError, "factor", "-1");
  EXPECT_ERROR(f.rescaled(0), ValueError, "scale");
  EXPECT_ERROR((ts::l1(f.space()) + ts::l2(f.space())).translated(x).prox(1, x.copy()), ValueError,
               "no known proximal");
  EXPECT_ERROR((ts::l1(f.space()) + ts::l2(f.space())).conjugate()(x), ValueError, "not known");
  EXPECT_ERROR(ts::linf(X).translated(X.one()).rescaled(2).gradient(x, x), ValueError,
               "no known gradient");
  EXPECT_TRUE(equals(x, {1, 1}));
  EXPECT_ERROR(f.translated(x).prox(1, x.copy(), x), ValueError, "shares memory");
  EXPECT_ERROR(ts::box(X, 2, 1), ValueError, "lower bound");
  EXPECT_ERROR(ts::group_l1(X), SpaceError, "needs a power space");
  EXPECT_ERROR(ts::nuclear_norm(ts::power_space(X, 2)), SpaceError, "each row");
  EXPECT_ERROR(ts::l2_squared(X.with_exponent(1)), SpaceError, "exponent 1");
}

}  // namespace
}  // namespace tests
