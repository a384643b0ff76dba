// Entry types, promotion, views and operators: what tests/numpy cannot see from the values alone.

#include <sstream>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Types, DefaultBackend);

using std::int16_t;
using std::int32_t;
using std::int64_t;
using std::int8_t;
using std::uint64_t;
using std::uint8_t;

static_assert(std::same_as<ts::promote_t<int32_t, float>, double>);
static_assert(std::same_as<ts::promote_t<int16_t, float>, float>);
static_assert(std::same_as<ts::promote_t<int8_t, uint8_t>, int16_t>);
static_assert(std::same_as<ts::promote_t<int64_t, uint64_t>, double>);
static_assert(std::same_as<ts::promote_t<bool, uint8_t>, uint8_t>);
static_assert(std::same_as<ts::promote_t<double, ts::complex<float>>, ts::complex<double>>);
static_assert(std::same_as<ts::promote_t<int16_t, std::uint16_t, float>, float>);
static_assert(std::same_as<ts::promote_t<long long>, int64_t>);

TYPED_TEST(Types, OperatorsSpellTheirFunctions) {
  const auto a = TestFixture::template of<int>(3, {-7, 6, 0});
  const auto b = TestFixture::template of<int>(3, {3, 2, 0});
  EXPECT_TRUE(equals(a % b, {2, 0, 0}));
  EXPECT_TRUE(equals(ts::fmod(a, b), {-1, 0, 0}));
  EXPECT_TRUE(equals(ts::floor_divide(+a, 2), {-4, 3, 0}));
  EXPECT_TRUE(equals(a / 2, {-3.5, 3, 0}));
  EXPECT_TRUE(equals(((a & b) | 8) ^ ~b, {-11, -9, -9}));
  EXPECT_TRUE(equals((a << b) + (a >> 32), {-57, 24, 0}));
  EXPECT_TRUE(equals((a < b || a == b) && !(a >= 0), {1, 0, 0}));
  EXPECT_TRUE(equals((a != b) & (a > 0) & (b <= 2), {0, 1, 0}));
  a <<= 1;
  a %= 5;
  EXPECT_TRUE(equals(a, {1, 2, 0}));
  EXPECT_TRUE(equals(ts::power(a - 2, -3), {-1, 0, 0}));
}

TYPED_TEST(Types, NumbersThatDoNotFitAreRefused) {
  USING_TYPES;
  const auto bytes = ts::zeros<uint8_t, Exec>(2);
  EXPECT_ERROR(bytes + 300, ValueError, "add", "300", "uint8");
  EXPECT_ERROR(bytes.assign(-1), ValueError, "-1", "uint8");
  EXPECT_ERROR((ts::arange<int8_t, Exec>(200)), ValueError, "199", "int8");
  EXPECT_ERROR(ts::full_like(bytes, 300), ValueError, "300");
  EXPECT_ERROR(ts::pad(bytes, 1, ts::Pad::constant, 300), ValueError, "300");
  EXPECT_TRUE(equals(bytes < 300, {1, 1}));
}

TYPED_TEST(Types, CastsToIntegersStopAtTheirRange) {
  const auto x = this->tensor(6, {-1e300, -2.9, not_a_number, 2.9, 255.5, infinity});
  EXPECT_TRUE(equals(x.template astype<uint8_t>(), {0, 0, 0, 2, 255, 255}));
  EXPECT_TRUE(equals(ts::astype<int64_t>(x), {-0x1p63L, -2, 0, 2, 255, 0x1p63L - 1}));
}

TYPED_TEST(Types, FactoriesTakeEveryTypeAndOrder) {
  USING_TYPES;
  constexpr Index big = (Index{1} << 62) + 1;
  EXPECT_EQ((ts::arange<Index, Exec>(big, big - 5, -2).to_vector()),
            (std::vector{big, big - 2, big - 4}));
  const std::vector flags{true, false, true};
  EXPECT_EQ((ts::tensor<bool, Exec>(3, flags).to_vector()), flags);
  EXPECT_TRUE(
      equals(ts::eye<int, Exec>(2) + ts::ones_like(ts::zeros<bool, Exec>(2)), {2, 1, 1, 2}));

  const auto columns = this->counting({2, 3}).copy(ts::Order::fortran);
  EXPECT_TRUE(columns.is_contiguous(ts::Order::fortran) && !columns.is_contiguous());
  EXPECT_EQ(columns.stride(1), 2);
  EXPECT_TRUE(equals(columns, {0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(columns(1, 2).data(), columns.data() + 5);
  EXPECT_TRUE((ts::zeros<T, Exec>({2, 3}, ts::Order::fortran).transpose().is_contiguous()));
}

TYPED_TEST(Types, ViewsWriteThrough) {
  USING_TYPES;
  const auto x = ts::zeros<T, Exec>({2, 3});
  ts::diagonal(x, 1).assign(1);
  ts::flip(x)(ts::ellipsis, 0, ts::newaxis) += 2;
  ts::ravel(x)(0).assign(5);
  ts::squeeze(x.reshape({3, 1, -1}))(1, 1).assign(7);
  EXPECT_TRUE(equals(x, {5, 1, 2, 7, 0, 3}));

  const auto z = ts::zeros<ts::complex<float>, Exec>(2);
  z.real().assign(1);
  z.imag()(1) -= 2;
  EXPECT_TRUE(equals(z, {1, {1, -2}}));
  EXPECT_TRUE(equals(x(0).imag(), {0, 0, 0}));
}

TYPED_TEST(Types, WritingToABroadcastViewThrowsAndWritesNothing) {
  const auto row = this->counting(2);
  const auto wide = ts::broadcast_to(row, {2, 2});
  EXPECT_ERROR(wide.assign(9), ValueError, "broadcast along axis 0");
  EXPECT_ERROR(wide.assign(this->counting({2, 2})), ValueError, "broadcast");
  EXPECT_ERROR(wide += 1, ValueError, "broadcast");
  EXPECT_ERROR(wide.at(std::vector{0}).assign(9), ValueError, "broadcast");
  EXPECT_ERROR(ts::matmul(wide.copy(), wide.copy(), wide), ValueError, "broadcast");
  EXPECT_TRUE(equals(row, {0, 1}));
}

TYPED_TEST(Types, BadAxesAndShapesAreNamed) {
  const auto x = this->counting({2, 3});
  EXPECT_ERROR(ts::sum(x, 2), IndexError, "sum", "axis 2", "rank 2");
  EXPECT_ERROR(ts::flip(x, {0, -2}), ValueError, "twice");
  EXPECT_ERROR(x.reshape({4, -1}), ShapeError, "(2, 3)", "(4, -1)");
  EXPECT_ERROR(x.reshape({-1, -1}), ShapeError, "(-1, -1)");
  EXPECT_ERROR(x(ts::ellipsis, ts::ellipsis), IndexError, "one ellipsis");
  EXPECT_ERROR(ts::concatenate({x, x.transpose()}), ShapeError, "(2, 3)", "(3, 2)");
  EXPECT_ERROR(ts::pad(x, -1), ValueError, "negative");
  EXPECT_ERROR(ts::subtract.reduce(x, ts::all_axes), ValueError, "subtract", "one axis");
}

TYPED_TEST(Types, ComparesAndPrints) {
  const auto x = this->tensor(3, {1, 2.5, not_a_number});
  EXPECT_FALSE(ts::allclose(x, x));
  EXPECT_TRUE(ts::allclose(x, x + 0.01, {.atol = 0.02, .equal_nan = true}));
  EXPECT_FALSE(ts::array_equal(x(slice(0, 1)), x(0)));
  std::ostringstream text;
  text << 2 * x;
  EXPECT_EQ(text.str(), "[ 2.  5. nan]");
}

}  // namespace
}  // namespace tests
