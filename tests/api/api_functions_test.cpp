#include "promise.hpp"

namespace promise {
namespace {

template <class X>
::testing::AssertionResult gives(const X& x, const Values& expected, double tolerance = 1e-12) {
  return has(ts::eval(ts::astype<double>(x)), expected, tolerance);
}

TEST(ApiFunctions, ViewsOfExpressions) {
  const auto a = square();
  const auto e = a * a + 1;
  static_assert(std::is_base_of_v<ts::Viewable<std::remove_const_t<decltype(e)>>, decltype(e)>);
  const auto corner = e(ts::whole, ts::slice(1, {})).transpose().reshape(2);
  a(0, 1).assign(0);
  EXPECT_TRUE(gives(corner, {1, 17}));
  EXPECT_TRUE(gives(ts::permute_dims(a, {1, 0}) - ts::matrix_transpose(a), {0, 0, 0, 0}));
  EXPECT_TRUE(has(ts::reshape(a.transpose(), 4), {1, 3, 0, 4}));
  const auto [rows, columns] = ts::broadcast_shapes(a.shape(), ts::Shape{1}).extents<2>();
  EXPECT_EQ(rows * columns, 4);
  EXPECT_TRUE(has(std::get<1>(ts::broadcast_arrays(a, a(1))), {3, 4, 3, 4}));
}

TEST(ApiFunctions, Rearranging) {
  const auto x = list({3, 1, 2, 3});
  EXPECT_TRUE(has(ts::split(x, 2)[1], {2, 3}));
  EXPECT_TRUE(has(ts::array_split(x, 3)[0], {3, 1}));
  EXPECT_TRUE(has(ts::concat(ts::unstack(square(), 1)), {1, 3, 2, 4}));
  EXPECT_TRUE(has(ts::sliding_window_view(x, 3), {3, 1, 2, 1, 2, 3}));
  EXPECT_TRUE(has(ts::repeat(list({1, 2}), 2), {1, 1, 2, 2}));
  EXPECT_EQ(ts::partition(x, 1)(1).item(), 2);
  EXPECT_EQ(ts::take_along_axis(x, ts::argpartition(x, 1))(1).item(), 2);
  EXPECT_TRUE(gives(ts::argwhere(square() > 3), {1, 1}));
  EXPECT_EQ(ts::unravel_index(5, {2, 3}), (std::vector<ts::Index>{1, 2}));
}

TEST(ApiFunctions, SetsAndQuantiles) {
  const auto x = list({3, 1, 2, 3});
  EXPECT_TRUE(has(ts::unique(x), {1, 2, 3}));
  EXPECT_TRUE(has(ts::unique_values(x), {1, 2, 3}));
  const ts::UniqueCounts<double> counted = ts::unique_counts(x);
  const ts::UniqueInverse<double> inverted = ts::unique_inverse(x);
  const ts::UniqueAll<double> all = ts::unique_all(x);
  EXPECT_TRUE(gives(counted.counts, {1, 1, 2}));
  EXPECT_TRUE(has(inverted.values(inverted.inverse_indices), {3, 1, 2, 3}));
  EXPECT_TRUE(gives(all.indices, {1, 2, 0}));
  EXPECT_TRUE(gives(ts::isin(x, list({3})), {1, 0, 0, 1}));
  const ts::Quantile& quantile = ts::quantile;
  EXPECT_EQ(quantile(x, 0.25), 1.75);
  EXPECT_TRUE(has(ts::quantile(x, {0.0, 1.0}), {1, 3}));
}

TEST(ApiFunctions, IgnoringNan) {
  const auto x = list({4, std::nan(""), 2});
  EXPECT_EQ(ts::nansum(x) + ts::nanprod(x), 14);
  EXPECT_EQ(ts::nanmax(x) - ts::nanmin(x), 2);
  EXPECT_EQ(ts::nanargmin(x) - ts::nanargmax(x), 2);
  EXPECT_EQ(ts::nanmean(x) + ts::nanvar(x) + ts::nanstd(x), 5);
  EXPECT_EQ(ts::nanmedian(x) + ts::nanquantile(x, 1), 7);
  EXPECT_TRUE(gives(ts::nancumsum(x, 0) + ts::nancumprod(x, 0), {8, 8, 14}));
  EXPECT_TRUE(
      gives(ts::nan_to_num(x, ts::NanToNumOptions{.nan = 1, .posinf = 2, .neginf = 3}), {4, 1, 2}));
}

TEST(ApiFunctions, Calculus) {
  const auto x = list({1, 2, 4});
  EXPECT_TRUE(has(ts::diff(x), {1, 2}));
  EXPECT_TRUE(
      has(ts::cumulative_sum(x, 0, ts::CumulativeOptions{.include_initial = true}), {0, 1, 3, 7}));
  EXPECT_TRUE(has(ts::cumulative_prod(x), {1, 2, 8}));
  EXPECT_EQ(ts::trapezoid(x).item(), 4.5);
  EXPECT_EQ(ts::average(x, x), 3);
}

TEST(ApiFunctions, Entrywise) {
  const auto x = list({0, 1});
  EXPECT_TRUE(
      gives(ts::erf(x) + ts::erfc(x) + ts::gamma(x + 2) + ts::cbrt(8 * x) + ts::sinc(x), {3, 5}));
  EXPECT_TRUE(gives(ts::round(ts::pow(x + 0.5, 2), 1), {0.2, 2.2}));
  EXPECT_TRUE(gives(ts::acos(x) + ts::asin(x) - ts::atan(x) - ts::atan2(1, x), {0, 0}));
  EXPECT_TRUE(
      gives(ts::acosh(ts::cosh(x)) + ts::asinh(ts::sinh(x)) + ts::atanh(ts::tanh(x)), {0, 3}));
  EXPECT_TRUE(gives(
      ts::bitwise_invert(ts::bitwise_right_shift(ts::bitwise_left_shift(ts::arange<int>(2), 2), 1)),
      {-1, -3}));
}

TEST(ApiFunctions, Choices) {
  ts::Generator generator(1);
  EXPECT_TRUE(gives(ts::sort(generator.permutation(3)), {0, 1, 2}));
  EXPECT_TRUE(has(
      generator.choice(list({5, 6}), 1, list({0, 1}), ts::ChoiceOptions{.replace = false}), {6}));
}

TEST(ApiFunctions, Products) {
  const auto a = square();
  EXPECT_TRUE(has(ts::einsum("ij,kj->ki", a, a), {5, 11, 11, 25}));
  EXPECT_EQ(ts::tensordot(a, a).item() + ts::trace(a).item(), 35);
  EXPECT_TRUE(has(ts::vecdot(a, a), {5, 25}));
  EXPECT_TRUE(has(ts::outer(a(0), a(1)), {3, 4, 6, 8}));
  EXPECT_TRUE(has(ts::kron(a(0), a(1)), {3, 4, 6, 8}));
  EXPECT_TRUE(has(ts::cross(list({1, 0, 0}), list({0, 1, 0})), {0, 0, 1}));
  EXPECT_TRUE(has(ts::matrix_power(ts::diag(list({1, 2})), -2), {1, 0, 0, 0.25}));
  EXPECT_TRUE(has(ts::cov(a(0), a(1), ts::CovOptions{.rowvar = true, .ddof = 0}),
                  {0.25, 0.25, 0.25, 0.25}));
  EXPECT_EQ(ts::vector_norm.with_ord(1)(a), 10);
  EXPECT_TRUE(has(ts::matrix_norm(a, ts::MatrixNorm::frobenius), {std::sqrt(30)}));
  EXPECT_TRUE(has(ts::matrix_norm(a, ts::MatrixNorm::nuclear), {std::sqrt(34)}));
  EXPECT_TRUE(has(ts::hfft(ts::ihfft(ts::ravel(a))), {1, 2, 3, 4}));
}

TEST(ApiFunctions, Systems) {
  const auto a = square();
  const auto b = list({5, 11});
  const ts::LuFactors<double> lu = ts::lu_factor(a);
  EXPECT_TRUE(has(ts::lu_solve(lu, b), {1, 2}));
  const ts::CholeskyFactor<double> factor = ts::cho_factor(ts::diag(b));
  EXPECT_TRUE(has(ts::cho_solve(factor, b), {1, 1}));
  EXPECT_TRUE(has(
      ts::solve_triangular(
          a, b, ts::TriangularOptions{.lower = true, .unit_diagonal = true, .op = ts::Op::none}),
      {5, -4}));
  EXPECT_TRUE(has(ts::det(a), {-2}));
  const ts::SlogdetResult<double> logarithm = ts::slogdet(a);
  EXPECT_TRUE(gives(logarithm.sign * logarithm.logabsdet, {-std::log(2)}));
  EXPECT_EQ(ts::matrix_rank(a, ts::RankOptions{.rtol = 0.5}).item(), 1);
  EXPECT_TRUE(has(ts::pinv(a), {-2, 1, 1.5, -0.5}));
  const ts::LstsqResult<double> fit = ts::lstsq(ts::ones<double>({2, 1}), b);
  EXPECT_TRUE(gives(fit.x + fit.residuals + fit.rank + fit.s, {8 + 18 + 1 + std::sqrt(2)}));
}

}  // namespace
}  // namespace promise
