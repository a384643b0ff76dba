#include "l1.hpp"

namespace tests {
namespace {

TYPED_SUITE(Functionals, AllTypes);
TYPED_SUITE(DerivedFunctionals, ExtremeTypes);

/// The proximal beats nearby points, may run in place, and satisfies Moreau's identity.
template <class Fixture, class F>
void check_prox(Fixture& test, const F& f) {
  const auto& space = f.space();
  const auto random = [&] { return space.element(test.random(space.shape())); };
  constexpr double step = 0.4;
  const auto x = random();
  const auto p = f.prox(step, x);
  const auto objective = [&](const auto& z) {
    return f(z) + std::pow(ts::dist(z, x), 2) / (2 * step);
  };
  for (int trial = 0; trial < 20; ++trial) {
    const auto z = random();
    ts::lincomb(0.05, z, 1, p, z);
    EXPECT_LT(objective(p), objective(z));
  }
  const auto in_place = x.copy();
  f.prox(step, in_place, in_place);
  EXPECT_TRUE(equals(in_place, values_of(p)));

  const auto dual = space.empty();
  ts::lincomb(1 / step, x, 0, x, dual);
  f.conjugate().prox(1 / step, dual, dual);
  ts::lincomb(1, p, step, dual, dual);
  EXPECT_TRUE(test.near(dual, values_of(x)));
}

/// f(x) + f*(∇f(x)) = Re⟨x, ∇f(x)⟩, which holds only for the true gradient and conjugate.
template <class Fixture, class F>
void check_fenchel(Fixture& test, const F& f) {
  const auto x = f.space().element(test.random(f.space().shape()));
  const auto slope = f.gradient(x);
  const double sum = f(x) + f.conjugate()(slope);
  EXPECT_TRUE(all_close({sum}, {exact(ts::inner(x, slope)).real()}, 32 * test.epsilon, f(x)));
  EXPECT_TRUE(test.near(f.conjugate().conjugate()(x), f(x)));
}

TYPED_TEST(Functionals, L2SquaredMatchesKnownValues) {
  const auto f = ts::l2_squared(this->w14());
  const auto x = this->w14().element({3, -1});
  EXPECT_TRUE(this->near(f(x), 13));
  EXPECT_TRUE(this->near(f.conjugate()(x), 3.25));
  EXPECT_TRUE(equals(f.gradient(x), {6, -2}));
  EXPECT_TRUE(equals(f.prox(0.5, x), {1.5, -0.5}));
  EXPECT_EQ(f.strong_convexity(), 2);
  EXPECT_EQ((0.5 * f.translated(x)).strong_convexity(), 1);
  EXPECT_EQ(f.translated(x)(x), 0);
}

TYPED_TEST(Functionals, GroupL1MatchesKnownValues) {
  USING_TYPES;
  const auto space = ts::power_space(this->w14(), 2);
  const auto g = ts::group_l1(space);
  const auto v = space.element({3, 0, 4, 0.5});
  EXPECT_TRUE(this->near(g(v), 7));
  EXPECT_TRUE(this->near(g.prox(1, v), {2.4L, 0, 3.2L, 0}));
  EXPECT_TRUE(this->near(g.conjugate().prox(1, v), {0.6L, 0, 0.8L, 0.5}));
  EXPECT_EQ(g.conjugate()(v), infinity);
  EXPECT_EQ(g.conjugate()(g.conjugate().prox(1, v)), 0);
  EXPECT_TRUE(equals(g.gradient(space.zero()), {0, 0, 0, 0}));

  const auto weighted = space.with_weights(this->reals({2}, {1, 4}));
  EXPECT_TRUE(this->near(ts::group_l1(weighted)(weighted.element({3, 0, 2, 0.5})), 9));

  const Real huge = std::numeric_limits<Real>::max() / 8;
  const Real tiny = std::numeric_limits<Real>::min();
  EXPECT_TRUE(this->near(g.gradient(space.element({3 * huge, 3 * tiny, 4 * huge, 4 * tiny})),
                         {0.6L, 0.6L, 0.8L, 0.8L}));
}

TYPED_TEST(DerivedFunctionals, AreConsistentUnderUnevenWeights) {
  USING_TYPES;
  const auto part = Space({5}).with_weights(this->random_weight_tensor(5));
  const auto space = ts::power_space(part, 4).with_weights(this->random_weight_tensor(4));
  const auto shift = space.element(this->random(space.shape()));
  const auto check = [&](const auto& f) {
    check_prox(*this, f);
    check_fenchel(*this, f);
  };
  check(ts::l2_squared(space));
  check(0.7 * ts::l2_squared(space).translated(shift));
  check(ts::group_l1(space));
  check((ts::group_l1(space) * 0.3).translated(shift));
  check_prox(*this, l1(space));
}

TYPED_TEST(DerivedFunctionals, UsersOwnAreWeighted) {
  const auto x = this->w14().element({3, -0.5});
  EXPECT_TRUE(this->near(l1(x.space())(x), 5));
  EXPECT_TRUE(this->near(l1(x.space()).prox(1, x), {2, 0}));
}

TYPED_TEST(DerivedFunctionals, RefuseBadArguments) {
  USING_TYPES;
  const auto f = ts::l2_squared(this->w14());
  const auto x = this->w14().one();
  EXPECT_ERROR(f(Space({2}).one()), SpaceError, "array weights");
  EXPECT_ERROR(f.translated(Space({2}).one()), SpaceError, "translated");
  EXPECT_ERROR(f.prox(0, x), ValueError, "step");
  EXPECT_ERROR(-1 * f, ValueError, "factor", "-1");
  EXPECT_ERROR(f.translated(x).prox(1, x.copy(), x), ValueError, "shares memory");
  EXPECT_ERROR(ts::group_l1(this->w14()), SpaceError, "needs a power space");
  EXPECT_ERROR(ts::l2_squared(this->w14().with_exponent(1)), SpaceError, "exponent 1");
}

}  // namespace
}  // namespace tests
