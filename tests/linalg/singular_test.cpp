#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Singular, ExtremeTypes);

/// Small whole numbers, whose products are exact.
template <class T, class Exec>
ts::Tensor<T, Exec> whole_numbers(std::mt19937& engine, const ts::Shape& shape) {
  std::uniform_int_distribution any(-9, 9);
  std::vector<T> values(shape.size());
  for (T& value : values) {
    value = static_cast<ts::real_t<T>>(any(engine));
    if constexpr (ts::is_complex<T>) value.imag() = any(engine);
  }
  return ts::tensor<T, Exec>(shape, values);
}

/// A diagonal matrix that spans twelve powers of ten, and so rounds what it multiplies.
template <class T, class Exec>
ts::Tensor<T, Exec> odd_units(std::mt19937& engine, Index n) {
  std::vector<T> values(n * n, T(0));
  for (Index k = 0; k < n; ++k)
    values[k * n + k] =
        static_cast<ts::real_t<T>>(std::pow(10, std::uniform_real_distribution(-6.0, 6.0)(engine)));
  return ts::tensor<T, Exec>({n, n}, values);
}

template <class T, class Exec>
ts::Tensor<T, Exec> gram_of(const ts::Tensor<T, Exec>& rows) {
  const auto gram = ts::empty<T, Exec>({rows.shape()[0], rows.shape()[0]});
  ts::gemm(rows, rows, gram, {.op_b = ts::Op::conj_transpose});
  return gram;
}

TYPED_TEST(Singular, MatricesAreRefusedInAnyUnits) {
  USING_TYPES;
  EXPECT_ERROR(ts::inv(this->tensor({3, 3}, {0, -1, -2, -9, -10, 4, -6, -5, 6})), LinAlgError,
               "singular");
  EXPECT_THROW(ts::cholesky(this->tensor({2, 2}, {2, 2, 2, 2})), ts::LinAlgError);
  std::mt19937 engine(1);
  for (int trial = 0; trial < 120; ++trial) {
    const Index n = std::array{2, 3, 5, 12, 30, 70}[trial % 6];
    const auto thin = whole_numbers<T, Exec>(engine, {n, n - 1});
    const auto a = ts::matmul(thin, whole_numbers<T, Exec>(engine, {n - 1, n}));
    const auto units = odd_units<T, Exec>(engine, n);
    EXPECT_THROW(ts::inv(a), ts::LinAlgError) << trial;
    EXPECT_THROW(ts::inv(ts::matmul(units, ts::matmul(a, odd_units<T, Exec>(engine, n)))),
                 ts::LinAlgError)
        << trial;
    EXPECT_THROW(ts::cholesky(gram_of(thin)), ts::LinAlgError) << trial;
    EXPECT_THROW(ts::cholesky(ts::matmul(units, ts::matmul(gram_of(thin), units))), ts::LinAlgError)
        << trial;
  }
}

TYPED_TEST(Singular, ScalingAloneIsNoError) {
  USING_TYPES;
  std::mt19937 engine(2);
  for (int trial = 0; trial < 120; ++trial) {
    const Index n = std::array{1, 3, 5, 12, 30, 70}[trial % 6];
    const auto wide = whole_numbers<T, Exec>(engine, {n, 2 * n + 4});
    const auto units = odd_units<T, Exec>(engine, n);
    const auto a = gram_of(wide);
    EXPECT_NO_THROW(ts::inv(ts::matmul(units, ts::matmul(a, odd_units<T, Exec>(engine, n)))))
        << trial;
    EXPECT_NO_THROW(ts::cholesky(ts::matmul(units, ts::matmul(a, units)))) << trial;
  }
  EXPECT_NO_THROW(ts::inv(this->random({600, 600})));
}

TYPED_TEST(Singular, AFactorWithoutADigitCanBeAskedFor) {
  USING_TYPES;
  const Real step = std::numeric_limits<Real>::epsilon();
  const auto a = this->tensor({2, 2}, {1, 1, 1, 1 + step});
  EXPECT_ERROR(ts::cholesky(a), LinAlgError, "within rounding");
  EXPECT_TRUE(
      this->near(ts::cholesky(a, {.allow_near_singular = true}), {1, 0, 1, std::sqrt(step)}));
}

}  // namespace
}  // namespace tests
