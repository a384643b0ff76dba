// Which space the results of operations on Elements lie in.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(ResultSpaces, DefaultBackend);

using Complex = ts::complex<double>;

TYPED_TEST(ResultSpaces, ConversionsKeepWeightsBetweenFloatingTypes) {
  USING_TYPES;
  const auto x = this->w14().with_exponent(1).element({3, -1});
  const auto single = x.template astype<float>();
  EXPECT_EQ(ts::norm(single), 7);
  EXPECT_EQ(single.space().template astype<double>(), x.space());
  EXPECT_EQ(ts::eval(ts::astype<float>(x)).space(), single.space());
  EXPECT_EQ(x.template astype<int>().space(), (ts::TensorSpace<int, Exec>({2})));
  EXPECT_EQ(ts::eval(x > 0).space(), (ts::TensorSpace<bool, Exec>({2})));
  EXPECT_EQ(ts::eval(ts::modf(x))[1].space(), x.space());
  EXPECT_TRUE(x.space().contains(ts::eval(ts::where(ts::eval(x > 0), x, 0))));
}

TYPED_TEST(ResultSpaces, PartsAreViewsInTheRealCounterpart) {
  const auto V = ts::power_space(this->w14(), 2).with_weights(this->reals(2, {2, 3}));
  const auto z = V.complex_space().zero();
  EXPECT_EQ(z.space().real_space(), V);
  z.imag().assign(V.one());
  z.real() += 2;
  EXPECT_EQ(z(1, 1).item(), Complex(2, 1));
  EXPECT_TRUE(this->near(ts::norm(z.real()), 10));
  EXPECT_EQ(ts::norm(V.one().imag()), 0);
}

TYPED_TEST(ResultSpaces, IntegersAreMeasuredInFloatingPoint) {
  USING_TYPES;
  const auto x = ts::TensorSpace<std::int8_t, Exec>({2}).element({100, 100});
  EXPECT_EQ(ts::inner(x, x), 20000);
  const auto N = ts::TensorSpace<unsigned, Exec>({2}).with_weight(8);
  const auto out = N.zero();
  ts::lincomb(2, N.one(), 3, N.one(), out);
  EXPECT_TRUE(equals(out, {5, 5}));
  EXPECT_TRUE(this->near(ts::dist(N.one(), out), 16));
  EXPECT_EQ(ts::eval(out + out).space(), N);
  EXPECT_EQ(ts::eval(out / 2).space(), Space({2}).with_weight(8));
}

TYPED_TEST(ResultSpaces, GathersTakeTheirWeightsAlong) {
  USING_TYPES;
  const auto x = this->w14().with_exponent(1).element({3, -1});
  auto picked = x;
  picked = x(std::vector{1, 1, 0});
  EXPECT_TRUE(equals(picked.space().weights(), {4, 4, 1}));
  EXPECT_EQ(ts::norm(picked), 11);
  EXPECT_EQ(ts::norm(x(x < 0)), 4);
  x.at(x < 0).assign(0);
  EXPECT_TRUE(equals(x, {3, 0}));
  const auto u = ts::uniform_grid<T, Exec>({0, 0}, {1, 1}, {2, 4}).one();
  EXPECT_EQ(u(u > 0).space(), Space({8}).with_weight(0.125));
  EXPECT_TRUE(u(ts::ellipsis, 0).space().is_grid());
}

TYPED_TEST(ResultSpaces, AxisReductionsKeepTheOtherAxesWeights) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({0, 0}, {1, 1}, {2, 4});
  const auto columns = ts::sum(U.one(), 0);
  EXPECT_TRUE(equals(columns, {2, 2, 2, 2}));
  EXPECT_EQ(columns.space(), (ts::uniform_grid<T, Exec>({0}, {1}, {4})));
  const auto kept = ts::sum(U.one(), 0, ts::keepdims);
  EXPECT_TRUE(equals(kept.space().nodes(0), {0.5}));
  EXPECT_EQ(ts::norm(kept), ts::norm(columns));
  EXPECT_EQ(ts::sum(ts::power_space(U, 3).one(), 0).space(), U);
  EXPECT_EQ(ts::sum(ts::power_space(U, 3).one(), 1).space(), ts::power_space(columns.space(), 3));
  EXPECT_EQ(ts::sum(Space({2, 3}).with_weight(5).one(), 1).space(), Space({2}));
  EXPECT_EQ(ts::cumsum(U.one(), 1).space(), U);
}

TYPED_TEST(ResultSpaces, MethodsHaveTheirOwnSpaces) {
  USING_TYPES;
  const auto line = [](Index nodes) { return ts::uniform_grid<T, Exec>({0}, {1}, {nodes}).one(); };
  const auto outer_space = [](const auto& x, const auto& y) {
    return ts::eval(ts::multiply.outer(x, y)).space();
  };
  EXPECT_EQ(outer_space(line(2), line(4)), (ts::uniform_grid<T, Exec>({0, 0}, {1, 1}, {2, 4})));
  EXPECT_TRUE(equals(outer_space(this->w14().one(), line(2)).weights(), {0.5, 0.5, 2, 2}));
  const auto weighted = Space({2}).with_weight(3).one();
  EXPECT_EQ(outer_space(weighted, weighted), Space({2, 2}).with_weight(9));
  EXPECT_EQ(ts::add.reduceat(weighted, std::vector{0}).space(), Space({1}));
  EXPECT_ERROR(ts::add.reduceat(line(2), std::vector{0}), SpaceError, "grid");
}

TYPED_TEST(ResultSpaces, AreEqualOnlyInEqualSpaces) {
  USING_TYPES;
  EXPECT_TRUE(ts::array_equal(this->w14().one(), this->w14().one()));
  EXPECT_FALSE(ts::array_equal(this->w14().one(), this->w14().zero()));
  EXPECT_FALSE(ts::array_equal(this->w14().one(), Space({2}).one()));
}

using Values = ts::Tensor<const double>;

double doubled_inner(const Values& x, const Values& y) { return 2 * ts::sum(x * y); }
double count_differences(const Values& x, const Values& y) {
  return static_cast<double>(ts::count_nonzero(x != y));
}

TYPED_TEST(ResultSpaces, NormAndDistFollowFromACustomInner) {
  USING_TYPES;
  const auto X = Space({2}).with_inner(doubled_inner);
  const auto x = X.element({1, 7});
  EXPECT_EQ(ts::inner(x, X.one()), 16);
  EXPECT_EQ(ts::norm(x), 10);
  EXPECT_EQ(ts::dist(x, -x), 20);
  const auto v = ts::power_space(X, 2).with_weight(2).one();
  EXPECT_EQ(ts::inner(v, v), 16);
  EXPECT_TRUE(this->near(ts::norm(2 * v), 8));

  EXPECT_EQ(X, Space({2}).with_inner(doubled_inner));
  EXPECT_NE(X, Space({2}).with_inner(count_differences));
  EXPECT_EQ(X.with_weight(1), Space({2}));
  EXPECT_ERROR(x(0), SpaceError, "custom inner");
  EXPECT_ERROR(X.with_exponent(1), SpaceError, "custom inner");
  EXPECT_ERROR(X.complex_space(), SpaceError, "custom inner");
  EXPECT_ERROR(ts::l2_squared(X), SpaceError, "custom inner");
  EXPECT_ERROR(Space({2}).with_exponent(1).with_inner(doubled_inner), SpaceError, "exponent 1");
}

TYPED_TEST(ResultSpaces, ACustomNormOrDistGivesNothingStronger) {
  USING_TYPES;
  const auto N = Space({2}).with_norm([](const Values& x) { return ts::sum(x * x); });
  EXPECT_EQ(ts::dist(N.element({1, 4}), N.one()), 9);
  EXPECT_ERROR(ts::inner(N.one(), N.one()), SpaceError, "inner", "custom norm");
  const auto D = Space({2}).with_dist(count_differences);
  EXPECT_EQ(ts::dist(D.element({1, 4}), D.one()), 1);
  EXPECT_ERROR(ts::norm(D.one()), SpaceError, "norm", "custom dist");
}

}  // namespace
}  // namespace tests
