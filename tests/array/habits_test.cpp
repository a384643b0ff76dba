// What a C++ programmer brings: standard complex numbers, plain memory, and shapes to unpack.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Habits, Doubles);

TYPED_TEST(Habits, StandardComplexNumbersWorkAsOurs) {
  USING_TYPES;
  using Standard = std::complex<double>;
  const std::vector<Standard> values{{1, 2}, {3, -1}};
  const auto z = ts::tensor<ts::complex<double>, Exec>(2, values);
  EXPECT_TRUE(equals(Standard(0, 1) * z + Standard(1), {{-1, 1}, {2, 3}}));
  EXPECT_TRUE(equals(z == values[1], {0, 1}));
  EXPECT_TRUE(equals(ts::where(z.real() > 2, z, Standard(0, 5)), {{0, 5}, {3, -1}}));
  static_assert(
      std::same_as<ts::value_t<decltype(ts::ones<float>(1) * Standard())>, ts::complex<float>>);
  z(0).assign(Standard(4, 4));
  z *= std::complex<float>(2);
  EXPECT_EQ(z.template to_vector<Standard>(), (std::vector<Standard>{{8, 8}, {6, -2}}));
  EXPECT_EQ(Standard(ts::sum(z)), Standard(14, 6));

  const Kokkos::View<Standard*, Exec> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "z"), 2);
  ts::wrap(view).assign(z);
  EXPECT_TRUE(equals(ts::wrap(view), {{8, 8}, {6, -2}}));
}

TYPED_TEST(Habits, WrapTakesPointersSpansAndDynamicRanks) {
  USING_TYPES;
  const auto x = this->counting({6});
  EXPECT_TRUE(equals(ts::wrap<Exec>(x.data(), {2, 3}, ts::Order::fortran), {0, 2, 4, 1, 3, 5}));
  const std::span<const double> middle(x.data() + 1, 4);
  static_assert(std::same_as<decltype(ts::wrap<Exec>(middle)), ts::Tensor<const double, Exec>>);
  EXPECT_TRUE(equals(ts::wrap<Exec>(middle, {2, 2})(1), {3, 4}));
  ts::wrap<Exec>(std::span(x.data(), 2)) += 7;
  EXPECT_TRUE(equals(x, {7, 8, 2, 3, 4, 5}));
  EXPECT_ERROR(ts::wrap<Exec>(middle, {2, 3}), ShapeError, "needs 6 values");
  EXPECT_ERROR(ts::wrap<Exec>(static_cast<double*>(nullptr), 3), ValueError, "null");
  if constexpr (!ts::detail::is_host<Exec>) {
    std::array<double, 2> on_the_stack{};
    EXPECT_ERROR(ts::wrap<Exec>(on_the_stack.data(), 2), ValueError, "not in the device's memory");
  }

  const Kokkos::DynRankView<double, Exec> view("v", 2, 3);
  ts::wrap(view).assign(x.reshape({2, 3}));
  const auto on_host = Kokkos::create_mirror_view(view);
  Kokkos::deep_copy(on_host, view);
  EXPECT_EQ(on_host(1, 0), 3);
  EXPECT_ERROR(ts::wrap(view).shape().template extents<3>(), ShapeError, "rank 3", "(2, 3)");
}

TYPED_TEST(Habits, ViewsOfExpressionsStayLazy) {
  USING_TYPES;
  const auto a = this->counting({3, 4});
  const auto column = this->counting({3, 1});
  const auto out = ts::empty<T, Exec>({2, 3});
  ts::reset_peak_memory<Exec>();
  const auto view = (a * a + column)(whole, slice(1, {}, 2)).transpose();
  out.assign(view);
  EXPECT_EQ(ts::memory_usage<Exec>().peak_bytes, ts::memory_usage<Exec>().current_bytes);
  EXPECT_TRUE(equals(out, {1, 26, 83, 9, 50, 123}));
  EXPECT_TRUE(equals(ts::diagonal(ts::tril(a + 1, -1), -1), {5, 10}));
  EXPECT_TRUE(equals((a + 1)(a > 9), {11, 12}));
  a(slice(1, {})).assign((2 * a)(slice({}, -1)));
  EXPECT_TRUE(equals(a(whole, 1), {1, 2, 10}));
  EXPECT_ERROR(view(2), IndexError, "index 2", "(2, 3)");
  EXPECT_ERROR((a + column).reshape(12), ShapeError, "eval");
}

TYPED_TEST(Habits, BracesAroundATemporaryAreNoListOfNumbers) {
  USING_TYPES;
  const ts::Indices<Exec> backwards{ts::flip(ts::arange<int, Exec>(3), 0)};
  EXPECT_TRUE(equals(this->counting({3})(backwards), {2, 1, 0}));
}

TYPED_TEST(Habits, SortsKeepZerosAndNansInOrder) {
  USING_TYPES;
  for (const Index length : {4, 400}) {
    const auto x =
        ts::tile(this->tensor({1, 4}, {-not_a_number, 0.0, not_a_number, -0.0}), {20, length / 4});
    const auto signs =
        ts::tile(ts::tensor<bool, Exec>({2, 2}, {false, true, true, false}), {20, length / 4});
    EXPECT_TRUE(ts::array_equal(ts::signbit(ts::sort(x)), signs.reshape({20, length})));
  }
}

TYPED_TEST(Habits, ChoicesFollowTheirProbabilities) {
  USING_TYPES;
  ts::Generator generator(5);
  const auto chances = this->tensor({4}, {0.5, 0, 0.125, 0.375});
  constexpr Index draws = 40000;
  const auto shares = ts::bincount(generator.choice(4, draws, chances)) / double{draws};
  EXPECT_TRUE(ts::allclose(shares, chances, {.rtol = 0.05, .atol = 0}));  // 3.8 deviations
  int first_is_likeliest = 0;
  for (int round = 0; round < 400; ++round) {
    const auto drawn = generator.choice(4, 3, chances, {.replace = false});
    ASSERT_TRUE(equals(ts::sort(drawn), {0, 2, 3}));
    first_is_likeliest += drawn(0).item() == 0;
  }
  EXPECT_NEAR(first_is_likeliest, 200, 40);

  const auto order = ts::Generator(2).permutation<Exec>(1000);
  EXPECT_TRUE(ts::array_equal(ts::sort(order), ts::arange<Index, Exec>(1000)));
  EXPECT_EQ(order.to_vector(), ts::Generator(2).permutation<Host>(1000).to_vector());
  EXPECT_NEAR(ts::count_nonzero(ts::diff(order) > 0), 500, 40);  // the deviation is 9.1
  EXPECT_ERROR(generator.choice(4, 4, chances, {.replace = false}), ValueError, "4 from 3");
  EXPECT_ERROR(generator.choice(4, 1, 2 * chances), ValueError, "sum to 1");
  EXPECT_ERROR(generator.choice<Exec>(0, 1), ValueError, "1 from 0");
}

}  // namespace
}  // namespace tests
