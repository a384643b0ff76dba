// Dense solves and factorisations of matrices whose entries' squares are out of range.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(DenseUnits, AllTypes);

TYPED_TEST(DenseUnits, SolvesAndFactorisationsScaleWithTheMatrix) {
  USING_TYPES;
  using Tensor = ts::Tensor<T, Exec>;
  constexpr int far = std::numeric_limits<Real>::max_exponent / 8 * 6;
  // Vendors have other routines for a batch of small matrices than for a large one.
  for (const auto& sizes : {std::pair<Index, Index>{1, 70}, {1, 5}, {40, 5}}) {
    const Index count = sizes.first;
    const Index n = sizes.second;
    const Tensor lower = ts::eval(ts::tril(this->random({count, n, n}), -1) / static_cast<Real>(n) +
                                  ts::eye<T, Exec>(n));
    const Tensor a = ts::matmul(lower, ts::eval(ts::conj(ts::matrix_transpose(lower))));
    const Tensor x = this->random({count, n, 2});
    const auto spectrum = ts::eigvalsh(a);
    for (const int exponent : {-far, far}) {
      SCOPED_TRACE(::testing::Message() << a.shape() << " times 2^" << exponent);
      const Real unit = std::ldexp(Real(1), exponent);
      const auto times = [](const auto& values, Real factor) { return ts::eval(values * factor); };
      const auto matches = [&](const auto& actual, const auto& expected) {
        return this->near(actual, values_of(expected), 8.0 * static_cast<double>(n + 2));
      };
      const Tensor scaled = times(a, unit);
      const Tensor b = ts::matmul(scaled, x);
      EXPECT_TRUE(matches(ts::solve(scaled, b), x));
      EXPECT_TRUE(matches(ts::matmul(ts::inv(scaled), b), x));
      EXPECT_TRUE(matches(ts::cho_solve(ts::cho_factor(scaled), b), x));
      EXPECT_TRUE(matches(times(ts::cholesky(scaled), 1 / std::sqrt(unit)), lower));
      const Tensor triangle = times(lower, unit);
      EXPECT_TRUE(
          matches(ts::solve_triangular(triangle, ts::matmul(triangle, x), {.lower = true}), x));
      EXPECT_TRUE(
          this->near(ts::slogdet(scaled).logabsdet,
                     Exacts(count, static_cast<long double>(n * exponent) * std::log(2.0L))));
      const auto [q, r] = ts::qr(scaled);
      EXPECT_TRUE(matches(times(ts::matmul(q, r), 1 / unit), a));
      EXPECT_TRUE(matches(times(ts::eigvalsh(scaled), 1 / unit), spectrum));
      EXPECT_TRUE(matches(times(ts::flip(ts::svdvals(scaled), -1), 1 / unit), spectrum));
    }
  }
}

}  // namespace
}  // namespace tests
