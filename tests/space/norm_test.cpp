#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Norms, AllTypes);
TYPED_SUITE(ComplexNorms, ComplexTypes);

TYPED_TEST(Norms, MatchKnownValues) {
  USING_TYPES;
  const auto norm_for = [&](const Space& space, double p) {
    return ts::norm(space.with_exponent(p).element({3, -1}));
  };
  EXPECT_TRUE(this->near(norm_for(this->w14(), 1), 7));
  EXPECT_TRUE(this->near(norm_for(this->w14(), 2), std::sqrt(13.0L)));
  EXPECT_EQ(norm_for(this->w14(), infinity), 3);
  EXPECT_EQ(norm_for(Space({2}).with_weight(4), infinity), 3);
  EXPECT_TRUE(this->near(norm_for(this->w14(), 5000), 3));
  EXPECT_EQ(ts::norm(Space({}).element({-2})), 2);
  const auto x = this->w14().with_exponent(1).one();
  EXPECT_ERROR(ts::inner(x, x), SpaceError, "exponent 1");
}

TYPED_TEST(Norms, OfNothingAreZero) {
  USING_TYPES;
  for (const double p : {1.0, 2.0, infinity}) {
    EXPECT_EQ(ts::norm(Space({0, 3}).with_exponent(p).zero()), 0);
    EXPECT_EQ(ts::norm(Space({2, 3}).with_exponent(p).zero()), 0);
  }
  const auto none = Space({0}).with_weights(ts::empty<Real, Exec>(0)).zero();
  EXPECT_EQ(exact(ts::inner(none, none)), Exact(0));
  EXPECT_EQ(ts::dist(none, none), 0);
}

TYPED_TEST(ComplexNorms, ConjugateTheSecondArgument) {
  USING_TYPES;
  const Space space({2});
  EXPECT_EQ(exact(ts::inner(space.element({T(0, 1), 2}), space.element({1, T(0, 1)}))),
            Exact(0, -1));
}

TYPED_TEST(Norms, MatchDirectSumsUnderEveryWeighting) {
  USING_TYPES;
  const ts::Shape shape{3, 70, 101};
  const auto a = this->random_weights(3);
  const auto b = this->random_weights(70);
  const auto c = this->random_weights(101);
  const auto array = this->random_weight_tensor(shape);
  const Exacts of_array = values_of(array);
  const auto of_parts = ts::tensor<Real, Exec>(3, std::vector<Real>(a.begin(), a.end()));
  struct Case {
    std::function<Space(double)> space;
    std::function<long double(Index)> weight;
  };
  const auto flat = [](const Space& space) {
    return [=](double p) { return space.with_exponent(p); };
  };
  const std::vector<Case> cases{
      {flat(Space(shape).with_weight(0.3)), [](Index) { return 0.3L; }},
      {flat(Space(shape).with_weights(array)), [&](Index k) { return of_array[k].real(); }},
      {flat(Space(shape).with_axis_weights({2.0, b, 3.0})),
       [&](Index k) { return 6 * b[k / 101 % 70]; }},
      {flat(Space(shape).with_axis_weights({a, b, c})),
       [&](Index k) { return a[k / 7070] * b[k / 101 % 70] * c[k % 101]; }},
      {[&](double p) {
         const auto part = Space({70, 101}).with_weights(array(0)).with_exponent(p);
         return ts::power_space(part, 3).with_weights(of_parts).with_exponent(p);
       },
       [&](Index k) { return a[k / 7070] * of_array[k % 7070].real(); }}};

  const auto x = this->random(shape);
  const auto y = this->random({101, 70, 3}).transpose();
  const Exacts of_x = values_of(x);
  const Exacts of_y = values_of(y);
  for (const Case& weighting : cases) {
    Exact inner = 0;
    for (Index k = 0; k < shape.size(); ++k)
      inner += weighting.weight(k) * of_x[k] * std::conj(of_y[k]);
    const Space hilbert = weighting.space(2);
    const double typical = std::sqrt(shape.size());
    EXPECT_TRUE(all_close({exact(ts::inner(hilbert.element(x), hilbert.element(y)))}, {inner},
                          32 * this->epsilon, typical));
    for (const long double p : {0.5L, 1.0L, 1.5L, 2.0L}) {
      long double norm = 0;
      long double dist = 0;
      for (Index k = 0; k < shape.size(); ++k) {
        norm += weighting.weight(k) * std::pow(std::abs(of_x[k]), p);
        dist += weighting.weight(k) * std::pow(std::abs(of_x[k] - of_y[k]), p);
      }
      const Space space = weighting.space(static_cast<double>(p));
      EXPECT_TRUE(this->near(ts::norm(space.element(x)), std::pow(norm, 1 / p))) << space;
      EXPECT_TRUE(this->near(ts::dist(space.element(x), space.element(y)), std::pow(dist, 1 / p)))
          << space;
    }
  }
}

TYPED_TEST(Norms, OfPowerSpacesUseEachLevelsExponent) {
  USING_TYPES;
  EXPECT_TRUE(
      this->near(ts::norm(ts::power_space(Space({2}).with_exponent(1), 2).one()), std::sqrt(8.0L)));
  const auto pair = ts::power_space(Space({2}), 2).with_weights(this->reals({2}, {1, 4}));
  const auto values = this->tensor({2, 2}, {3, 4, 0, -2});
  EXPECT_TRUE(this->near(ts::norm(pair.with_exponent(1).element(values)), 13));
  EXPECT_TRUE(this->near(ts::norm(pair.with_exponent(infinity).element(values)), 5));
  const auto nested = ts::power_space(pair.with_exponent(1), 2);
  const auto x = nested.element({3, 4, 0, -2, 0, 0, 0, 21});
  EXPECT_TRUE(this->near(ts::dist(x, nested.zero()), 85));
  EXPECT_ERROR(ts::inner(x, x), SpaceError, "exponent 1");
}

TYPED_TEST(Norms, NeitherOverflowNorUnderflow) {
  USING_TYPES;
  const Real largest = std::numeric_limits<Real>::max();
  for (const Real scale : {largest / 8, std::sqrt(largest), 1 / std::sqrt(largest),
                           std::numeric_limits<Real>::min()}) {
    const auto values = this->tensor({2}, {3 * scale, 2 * scale});
    EXPECT_TRUE(this->near(ts::norm(this->w14().element(values)), 5.0L * scale));
    EXPECT_TRUE(this->near(ts::norm(this->w14().with_exponent(3).element(values)),
                           std::cbrt(59.0L) * scale));
  }
  const Space light = Space({1}).with_weight(1 / 16.0);
  EXPECT_TRUE(
      this->near(ts::dist(light.element({largest}), light.element({-largest})), largest / 2));

  const Real big = std::ldexp(Real(1), std::numeric_limits<Real>::max_exponent * 3 / 4);
  const auto pair = Space({2}).element({big, big});
  EXPECT_EQ(exact(ts::inner(pair, pair.space().element({big, -big}))), Exact(0));
  for (const Real size : {big, 1 / big}) {
    const auto x =
        Space({2}).with_weights(this->reals({2}, {1 / size, 2 / size})).element({size, size});
    EXPECT_TRUE(this->near(ts::inner(x, x), 3.0L * size));
    const auto y = Space({2}).with_weight(1 / size).element({size, size});
    EXPECT_TRUE(this->near(ts::inner(y, y), 2.0L * size));
  }
}

TYPED_TEST(Norms, PassOnNaNAndInfinity) {
  USING_TYPES;
  for (const double p : {1.0, 2.0, 3.0, infinity}) {
    for (const Space& space : {Space({2, 1}), ts::power_space(Space({1}), 2)}) {
      const Space with_p = space.with_exponent(p);
      EXPECT_TRUE(std::isnan(ts::norm(with_p.element({1, this->number(not_a_number)})))) << with_p;
      EXPECT_TRUE(std::isnan(ts::norm(with_p.element({this->number(not_a_number), 1})))) << with_p;
      EXPECT_EQ(ts::norm(with_p.element({this->number(infinity), 1})), infinity) << with_p;
    }
  }
}

TYPED_TEST(Norms, NeedNoTemporary) {
  USING_TYPES;
  const auto space = Space({1 << 18}).with_weights(this->random_weight_tensor(1 << 18));
  const auto x = space.one();
  const auto y = space.zero();
  ts::reset_peak_memory<Exec>();
  EXPECT_TRUE(this->near(ts::dist(x, y), ts::norm(x)));
  EXPECT_EQ(exact(ts::inner(x, y)), Exact(0));
  EXPECT_LT(ts::memory_usage<Exec>().peak_bytes - ts::memory_usage<Exec>().current_bytes, 4096U);
}

}  // namespace
}  // namespace tests
