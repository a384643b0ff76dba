// More than 2^32 entries. Broadcast views give the size without the memory; where a result needs
// it, the test runs only on a GPU.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Large, DefaultBackend);

constexpr Index large_side = 65537;
constexpr Index beyond_32_bits = large_side * large_side;

TYPED_TEST(Large, ReductionsCountAndFindPositions) {
  USING_TYPES;
  const auto column = ts::zeros<std::uint8_t, Exec>({large_side, 1});
  column(-1).assign(1);
  const auto x = ts::broadcast_to(column, {large_side, large_side});
  EXPECT_EQ(ts::count_nonzero(!x), beyond_32_bits - large_side);
  EXPECT_EQ(ts::argmax(x, ts::all_axes).item(), beyond_32_bits - large_side);
}

TYPED_TEST(Large, StoredArraysAreMappedScannedAndIndexed) {
  USING_TYPES;
  if (ts::detail::is_host<Exec>) GTEST_SKIP() << "only on a GPU";
  {
    const auto x = ts::zeros<std::uint8_t, Exec>(beyond_32_bits);
    const std::vector<Index> places{5, Index{1} << 32, beyond_32_bits - 1};
    x.at(places).assign(2);
    x += 1;
    EXPECT_EQ(ts::sum(x), beyond_32_bits + 6U);
    EXPECT_TRUE(equals(x(places), {3, 3, 3}));
    EXPECT_TRUE(equals(ts::bitwise_xor.accumulate(x)(slice(-3, {})), {1, 0, 3}));
    EXPECT_TRUE(equals(ts::roll(x, 2)(slice(0, 3)), {1, 3, 1}));
    EXPECT_EQ(ts::flatnonzero(x == 3).to_vector(), places);
    const auto square = x.reshape({large_side, large_side});
    EXPECT_EQ(ts::sum(square, 0)(-1).item(), large_side + 2U);
    EXPECT_EQ(square.transpose().copy()(5, 0).item(), 3);
  }
  ts::release_cached_memory<Exec>();
}

TYPED_TEST(Large, WaveletsKeepARampWhereIndicesNeed64Bits) {
  USING_TYPES;
  if (ts::detail::is_host<Exec>) GTEST_SKIP() << "only a GPU has two widths of index";
  const ts::TensorSpace<float, Exec> X({32771, 32769});
  const auto x = X.element(ts::arange<float, Exec>(32771)(whole, ts::newaxis) +
                           ts::arange<float, Exec>(32769));
  const auto inner = slice(2, -2);
  const auto smoothed = ts::undecimated_wavelet(X, {.scales = 1, .skipped = 1})(x).tensor()(0);
  EXPECT_TRUE(ts::array_equal(smoothed(inner, inner), x.tensor()(inner, inner)));
  EXPECT_EQ(smoothed(-1, -1).item(), 32770 + 32768 - 2 * 7.0F / 16);
}

}  // namespace
}  // namespace tests
