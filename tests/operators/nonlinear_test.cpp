#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Nonlinear, WideTypes);
TYPED_SUITE(AnalyticOperators, DefaultBackend);

struct Cube {
  template <class T>
  KOKKOS_FUNCTION T operator()(const T& x) const {
    return x * x * x;
  }
};

struct CubeSlope {
  double factor = 3;

  template <class T>
  KOKKOS_FUNCTION T operator()(const T& x) const {
    return factor * x * x;
  }
};

/// Its derivative agrees with differences, and has an exact adjoint.
template <class T, class Exec, class To>
void check_nonlinear(const ts::AnyOperator<T, Exec, To>& op, const ts::Element<T, Exec>& x) {
  EXPECT_FALSE(op.is_linear());
  EXPECT_TRUE(ts::check_derivative(op, x));
  EXPECT_TRUE(ts::check_adjoint(op.derivative(x)));
}

TYPED_TEST(Nonlinear, DerivativesFollowTheRulesOfCalculus) {
  USING_TYPES;
  const auto X = this->uneven(Space({3}));
  const auto V = this->uneven(ts::power_space(X, 2));
  const auto check = [&](const auto& op) {
    check_nonlinear(ts::AnyOperator(op), this->random_in(op.domain()));
  };
  const ts::AnyOperator<T, Exec> A = ts::matrix_operator(this->random({3, 3}), X, X);
  const ts::AnyOperator<T, Exec> N = ts::entrywise_operator(X, Cube{}, CubeSlope{});
  check(N);
  check(N + A);
  check(N * A * N);
  check(this->number(2, 1) * N);
  check(N * ts::scaling(X, this->number(2, 1)));
  check(this->random_in(X) * N);
  check(N * ts::multiplication(this->random_in(X)));
  check(A + this->random_in(X));
  check(ts::entrywise_product(N, A));
  check(ts::block_operator(V, V, {{N, A}, {{}, N}}));
  check(ts::modulus(X));
  for (const double q : {1.0, 1.5, 2.0, infinity}) check(ts::pointwise_norm(V, {.exponent = q}));

  const auto x = X.element({1, 2, -1});
  EXPECT_TRUE(equals(ts::entrywise_product(N, ts::identity(X))(x), {1, 16, 1}));
  EXPECT_TRUE(equals(A.derivative(x)(x), values_of(A(x))));
  EXPECT_FALSE(ts::check_derivative(ts::entrywise_operator(X, Cube{}, CubeSlope{3.001}), x));
  EXPECT_TRUE(ts::check_derivative(N, X.zero()));
  EXPECT_FALSE(ts::check_derivative(ts::entrywise_operator(X, Cube{}, CubeSlope{0}), x));
  N.apply(x, x);
  EXPECT_TRUE(equals(x, {1, 8, -1}));
}

TYPED_TEST(Nonlinear, PointwiseNormsMatchKnownValues) {
  USING_TYPES;
  const auto V = ts::power_space(Space({1}), 2).with_weights(this->reals({2}, {1, 4}));
  const auto v = V.element({3, -2});
  EXPECT_TRUE(this->near(ts::pointwise_norm(V)(v), {5}));
  EXPECT_TRUE(this->near(ts::pointwise_norm(V, {.exponent = 1})(v), {11}));
  EXPECT_TRUE(
      this->near(ts::pointwise_norm(V, {.exponent = 3, .weights = {1, 1}})(v), {std::cbrt(35.0L)}));
  EXPECT_TRUE(this->near(
      ts::pointwise_norm(V.with_exponent(infinity))(V.with_exponent(infinity).element({3, -2})),
      {3}));

  const auto plain = ts::power_space(Space({1}), 2);
  EXPECT_TRUE(equals(
      ts::pointwise_norm(plain, {.exponent = 1}).derivative(plain.element({0, 1}))(plain.one()),
      {1}));
  EXPECT_TRUE(equals(ts::pointwise_norm(plain).derivative(plain.zero())(plain.one()), {0}));
  EXPECT_TRUE(
      equals(ts::pointwise_norm(plain, {infinity}).derivative(plain.one())(plain.one()), {1}));
  EXPECT_TRUE(equals(ts::modulus(V)(v), {3, 2}));
  EXPECT_ERROR(ts::pointwise_norm(V, {.exponent = 0.5}), ValueError, "at least 1");
  EXPECT_ERROR(ts::pointwise_norm(V, {.weights = {1}}), ShapeError, "(2,)");
}

TYPED_TEST(Nonlinear, UsersOwnOperatorsAreChecked) {
  USING_TYPES;
  const Space X({2});
  const auto copy = [](auto x, auto out) { out.assign(x); };
  EXPECT_ERROR(ts::nonlinear_operator(X, X, copy).derivative(X.one()), ValueError, "given none");
  const auto elsewhere = [&](const auto& /*x*/) { return ts::identity(this->w14()); };
  EXPECT_ERROR(ts::nonlinear_operator(X, X, copy, elsewhere).derivative(X.one()), SpaceError,
               "array weights");
  EXPECT_ERROR(ts::operator_norm(ts::nonlinear_operator(X, X, copy)), ValueError, "not linear");
}

TYPED_TEST(AnalyticOperators, KnowTheirDerivatives) {
  USING_TYPES;
  const Space X({3});
  const auto x = X.element({0.3, 0.5, 0.7});
  const auto check = [&](const auto&... functions) {
    (check_nonlinear(ts::AnyOperator(ts::entrywise_operator(X, functions)), x), ...);
  };
  check(ts::positive, ts::negative, ts::deg2rad, ts::rad2deg, ts::square, ts::reciprocal, ts::sqrt,
        ts::exp, ts::exp2, ts::expm1, ts::log, ts::log2, ts::log10, ts::log1p, ts::sin, ts::cos,
        ts::tan, ts::sinh, ts::cosh, ts::tanh, ts::arcsin, ts::arccos, ts::arctan, ts::arcsinh,
        ts::arctanh);
  EXPECT_TRUE(ts::check_derivative(ts::entrywise_operator(X, ts::arccosh), X.element({2, 3, 4})));
  EXPECT_TRUE(ts::check_derivative(ts::entrywise_operator(X, ts::sin, ts::cos), x));
  EXPECT_TRUE(ts::check_derivative(ts::power_operator(X, 2.5), x));
  EXPECT_TRUE(this->near(ts::power_operator(X, 2)(x), {0.09L, 0.25L, 0.49L}));
}

}  // namespace
}  // namespace tests
