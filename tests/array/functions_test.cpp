// The entrywise functions against the standard library in long double.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Functions, AllTypes);
TYPED_SUITE(RealFunctions, RealTypes);
TYPED_SUITE(ComplexFunctions, ComplexTypes);

/// Compares relative to each result's own size, however small.
template <class Fixture, class Function, class Oracle, class... Tensors>
void check(const char* name, const Function& function, const Oracle& oracle,
           const Tensors&... operands) {
  const std::array<Exacts, sizeof...(Tensors)> inputs{values_of(operands)...};
  Exacts expected;
  for (std::size_t k = 0; k < inputs[0].size(); ++k) {
    expected.emplace_back(
        std::apply([&](const auto&... input) { return oracle(input[k]...); }, inputs));
  }
  const double floor = std::numeric_limits<typename Fixture::Real>::min();
  EXPECT_TRUE(all_close(values_of(function(operands...)), expected, 8 * Fixture::epsilon, floor))
      << name;
}

#define CHECK_UNARY(function, x) \
  check<TestFixture>(#function, ts::function, [](Exact value) { return std::function(value); }, x)

TYPED_TEST(Functions, MatchTheStandardLibrary) {
  const auto x = this->random(201);
  const auto y = this->random(201);
  const auto positive = ts::eval(x + 1.25);
  check<TestFixture>("multiply", ts::multiply, std::multiplies(), x, y);
  check<TestFixture>("divide", ts::divide, std::divides(), x, y);
  check<TestFixture>(
      "power", ts::power, [](Exact a, Exact b) { return std::pow(a, b); }, positive, y);
  check<TestFixture>("square", ts::square, [](Exact z) { return z * z; }, x);
  CHECK_UNARY(abs, x);
  CHECK_UNARY(real, x);
  CHECK_UNARY(imag, x);
  CHECK_UNARY(conj, x);
  CHECK_UNARY(sqrt, positive);
  CHECK_UNARY(exp, x);
  CHECK_UNARY(log, positive);
  CHECK_UNARY(sin, x);
  CHECK_UNARY(cos, x);
  CHECK_UNARY(tan, x);
  CHECK_UNARY(sinh, x);
  CHECK_UNARY(cosh, x);
  CHECK_UNARY(tanh, x);
}

TYPED_TEST(Functions, MaximumAndMinimumKeepNaN) {
  const auto missing = this->number(not_a_number);
  const auto a = this->tensor({4}, {1, 5, missing, 0});
  const auto b = this->tensor({4}, {2, 3, 0, missing});
  EXPECT_TRUE(equals(ts::maximum(a, b), {2, 5, not_a_number, not_a_number}));
  EXPECT_TRUE(equals(ts::minimum(a, b), {1, 3, not_a_number, not_a_number}));
}

TYPED_TEST(RealFunctions, MatchKnownValues) {
  const auto a = this->tensor({2}, {-1.5, 3});
  const auto b = this->tensor({2}, {-2, 4});
  EXPECT_TRUE(equals(ts::floor(a), {-2, 3}));
  EXPECT_TRUE(equals(ts::ceil(a), {-1, 3}));
  EXPECT_TRUE(this->near(ts::hypot(a, b), {2.5, 5}, 2));
  EXPECT_TRUE(this->near(ts::arctan2(a, b), {std::atan2(-1.5L, -2.0L), std::atan2(3.0L, 4.0L)}, 4));
}

/// Within 4 ulp, and with the right zeros and infinities.
template <class Fixture, class Function, class Oracle>
void check_in_vectors(const char* name, const Function& function, const Oracle& oracle) {
  using Real = typename Fixture::Real;
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> points;
  for (const Real size : {Real(0), Real(1), Limits::denorm_min(), Limits::min(), Limits::max(),
                          Limits::infinity(), Limits::quiet_NaN()}) {
    points.insert(points.end(), {size, -size});
  }
  for (int k = -1500; points.size() < 3072; ++k) {
    points.push_back(static_cast<Real>((k % 2 == 0 ? 1 : -1) * std::pow(1.0101, k)));
  }
  const auto results =
      ts::eval(function(ts::tensor<Real, typename Fixture::Exec>(std::ssize(points), points)))
          .to_vector();
  for (std::size_t k = 0; k < points.size(); ++k) {
    const long double truth = oracle(static_cast<long double>(points[k]));
    const auto rounded = static_cast<Real>(truth);
    const Real ulp =
        std::ldexp(Limits::epsilon(), std::ilogb(std::max(std::abs(rounded), Limits::min())));
    const bool is_right =
        std::isnan(truth) ? std::isnan(results[k])
        : std::isinf(rounded) || truth == 0
            ? results[k] == rounded && std::signbit(results[k]) == std::signbit(rounded)
            : std::abs(results[k] - truth) <= 4 * ulp;
    ASSERT_TRUE(is_right) << name << '(' << points[k] << ") = " << results[k] << ", not " << truth;
  }
}

#define CHECK_IN_VECTORS(name) \
  check_in_vectors<TestFixture>(#name, ts::name, [](long double x) { return std::name(x); })

TYPED_TEST(RealFunctions, KeepTheirAccuracyInLongLoops) {
  CHECK_IN_VECTORS(exp);
  CHECK_IN_VECTORS(log);
  CHECK_IN_VECTORS(sin);
  CHECK_IN_VECTORS(cos);
  CHECK_IN_VECTORS(tan);
  CHECK_IN_VECTORS(sinh);
  CHECK_IN_VECTORS(cosh);
  CHECK_IN_VECTORS(tanh);
  check_in_vectors<TestFixture>(
      "power", [](const auto& x) { return ts::power(x, ts::full_like(x, 2.5)); },
      [](long double x) { return std::pow(x, 2.5L); });
}

TYPED_TEST(RealFunctions, SinesAndCosinesNeverExceedOne) {
  USING_TYPES;
  const double width = 3 * std::sqrt(TestFixture::epsilon);
  const auto x = ts::linspace<T, Exec>(-width, width, 1 << 16);
  for (const double peak : {0.0, std::numbers::pi}) {
    EXPECT_LE(ts::max(ts::abs(ts::eval(ts::cos(ts::eval(x + peak))))), 1);
    EXPECT_LE(ts::max(ts::abs(ts::eval(ts::sin(ts::eval(x + (peak + std::numbers::pi / 2)))))), 1);
  }
}

// A loop's vectors and its last entries may round differently.
TYPED_TEST(RealFunctions, GiveOneValueToCallsThatReadTheirInputTwice) {
  USING_TYPES;
  for (int k = 0; k < 50; ++k) {
    const auto x = ts::full<T, Exec>({3, 37}, 40 + T(k) / 7);
    EXPECT_EQ(ts::sum(ts::histogram(ts::exp(x - 40), 1).counts), x.size());
    EXPECT_NEAR(ts::sum(ts::softmax(ts::exp(x), 1)), 3, 3 * 37 * TestFixture::epsilon);
  }
}

TYPED_TEST(ComplexFunctions, KeepExtremeMagnitudes) {
  USING_TYPES;
  const Real huge = std::numeric_limits<Real>::max() * Real(0.6);
  const Real tiny = std::numeric_limits<Real>::min();
  const auto z = this->tensor(
      {5}, {T(huge, huge), T(-huge, huge / 4), T(tiny, -2 * tiny), T(-4, 0), T(1, 1e-4)});
  const auto w =
      this->tensor({5}, {T(huge, -huge), T(2, 3), T(tiny, tiny), T(0, 2), T(1e-10, 1e10)});
  check<TestFixture>("divide", ts::divide, std::divides(), z, w);
  CHECK_UNARY(abs, z);
  CHECK_UNARY(sqrt, z);
  CHECK_UNARY(log, z);

  const Real edge = std::log(std::numeric_limits<Real>::max()) + Real(0.2);
  const auto steep = this->tensor({3}, {T(edge, 0.8), T(-30, 1), T(30, -2)});
  CHECK_UNARY(exp, steep);
  CHECK_UNARY(sinh, steep);
  CHECK_UNARY(cosh, steep);
  CHECK_UNARY(tanh, steep);
}

TYPED_TEST(ComplexFunctions, FollowNumPyAtSpecialValues) {
  USING_TYPES;
  const auto base = this->tensor({4}, {T(1, 1), T(0, 0), T(0, 0), T(0, 2)});
  const auto exponent = this->tensor({4}, {2, 0, 0.5, -1});
  EXPECT_TRUE(equals(ts::power(base, exponent), {{0, 2}, 1, 0, {0, -0.5}}));
  EXPECT_TRUE(equals(ts::sqrt(this->tensor({2}, {T(-4, 0.0), T(-4, -0.0)})), {{0, 2}, {0, -2}}));
  EXPECT_TRUE(
      equals(ts::maximum(this->tensor({1}, {T(1, 2)}), this->tensor({1}, {T(1, 3)})), {{1, 3}}));
}

}  // namespace
}  // namespace tests
