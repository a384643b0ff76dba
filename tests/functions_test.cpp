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
