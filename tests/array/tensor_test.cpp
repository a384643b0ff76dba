#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Tensors, AllTypes);
TYPED_SUITE(Expressions, ExtremeTypes);
TYPED_SUITE(DoubleTensors, Doubles);

TYPED_TEST(Tensors, ComeFromFactories) {
  USING_TYPES;
  EXPECT_TRUE(equals(ts::zeros<T, Exec>({1, 2}), {0, 0}));
  EXPECT_TRUE(equals(ts::ones<T, Exec>({}), {1}));
  EXPECT_TRUE(equals(ts::full<T, Exec>(3, 2.5), {2.5, 2.5, 2.5}));
  EXPECT_TRUE(equals(ts::arange<T, Exec>(3), {0, 1, 2}));
  EXPECT_TRUE(equals(ts::arange<T, Exec>(2, 0.5, -0.5), {2, 1.5, 1}));
  EXPECT_TRUE(equals(ts::arange<T, Exec>(2, 0), {}));
  EXPECT_TRUE(equals(ts::linspace<T, Exec>(-1, 1, 5), {-1, -0.5, 0, 0.5, 1}));
  EXPECT_TRUE(equals(ts::linspace<T, Exec>(3, 9, 1), {3}));
  EXPECT_TRUE(equals(ts::linspace<T, Exec>(0, 1, 50)(-1), {1}));
  EXPECT_TRUE(equals(ts::Tensor<T, Exec>(), {}));
  EXPECT_ERROR(this->tensor({2, 2}, {1, 2, 3}), ShapeError, "(2, 2)", "4 values, got 3");
  EXPECT_ERROR((ts::arange<T, Exec>(0, 1, 0)), ValueError, "arange");
}

TYPED_TEST(Tensors, SliceAsPythonDoes) {
  const auto x = this->tensor({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_TRUE(equals(x(1), {4, 5, 6}));
  EXPECT_TRUE(equals(x(whole, -1), {3, 6}));
  EXPECT_TRUE(equals(x(whole, slice(1, {})), {2, 3, 5, 6}));
  EXPECT_TRUE(equals(x(0, slice({}, {}, -1)), {3, 2, 1}));
  EXPECT_TRUE(equals(x(0, slice(-100, 100, 2)), {1, 3}));
  EXPECT_TRUE(equals(x(0, slice(100, 0, -1)), {3, 2}));
  EXPECT_TRUE(equals(x.transpose(), {1, 4, 2, 5, 3, 6}));
  EXPECT_TRUE(equals(x.reshape({3, 2})(1), {3, 4}));
  EXPECT_EQ(x(slice(1, 1)).shape(), ts::Shape(0, 3));
  EXPECT_EQ(x(0, -1).shape(), ts::Shape{});
  EXPECT_EQ(exact(x(0, -1).item()), Exact(3));
  EXPECT_ERROR(x(2), IndexError, "index 2", "axis 0", "(2, 3)");
  EXPECT_ERROR(x(0, -4), IndexError, "index -4");
  EXPECT_ERROR(x(0, 0, 0), IndexError, "3 indices");
  EXPECT_ERROR(x(slice(0, 1, 0)), ValueError, "step");
  EXPECT_ERROR(x.item(), ShapeError, "(2, 3)");
  EXPECT_ERROR(x.reshape(5), ShapeError, "(2, 3)", "(5)");
  EXPECT_ERROR(x.transpose().reshape(6), ShapeError, "strides", "copy()");
}

TYPED_TEST(Tensors, AreSharedHandles) {
  auto a = this->tensor({2}, {1, 2});
  auto b = a.copy();
  const auto alias = a;
  a(0).assign(7);
  EXPECT_TRUE(equals(alias, {7, 2}));
  std::swap(a, b);
  EXPECT_TRUE(equals(a, {1, 2}));
  a = alias(slice(1, {}));
  EXPECT_TRUE(equals(a, {2}));
  static_assert(!std::is_convertible_v<decltype(a), double>);
}

TYPED_TEST(Tensors, MoveBetweenBackendsAsCopies) {
  USING_TYPES;
  const auto x = this->tensor({2, 2}, {1, 2, 3, 4});
  ts::for_each_backend([&]<class Other>(ts::Backend<Other>) {
    const ts::Tensor<T, Other> moved = x.transpose().template to<Other>();
    EXPECT_TRUE(equals(moved, {1, 3, 2, 4}));
    moved.assign(0);
  });
  EXPECT_TRUE(equals(x, {1, 2, 3, 4}));
}

TYPED_TEST(Tensors, Reduce) {
  const auto x = this->tensor({2, 2}, {3, -1, 4, 2});
  EXPECT_EQ(exact(ts::sum(x)), Exact(8));
  EXPECT_EQ(exact(ts::prod(x)), Exact(-24));
  EXPECT_EQ(exact(ts::mean(x)), Exact(2));
  EXPECT_EQ(exact(ts::min(x)), Exact(-1));
  EXPECT_EQ(exact(ts::max(x)), Exact(4));
  const auto none = x(slice(0, 0));
  EXPECT_EQ(exact(ts::sum(none)), Exact(0));
  EXPECT_EQ(exact(ts::prod(none)), Exact(1));
  EXPECT_ERROR(ts::min(none), ValueError, "min", "(0, 2)");
  EXPECT_ERROR(ts::max(none), ValueError, "max");
  EXPECT_ERROR(ts::mean(none), ValueError, "mean");
}

TYPED_TEST(Tensors, ExtremesKeepNaNAndInfinity) {
  USING_TYPES;
  EXPECT_EQ(exact(ts::min(ts::full<T, Exec>(40, this->number(infinity)))), Exact(infinity));
  EXPECT_EQ(exact(ts::max(ts::full<T, Exec>(40, this->number(-infinity)))), Exact(-infinity));
  for (const Index place : {0, 17, 39999}) {
    const auto x = this->random(40000);
    x(place).assign(not_a_number);
    EXPECT_TRUE(std::isnan(exact(ts::min(x)).real()));
    EXPECT_TRUE(std::isnan(exact(ts::max(x)).real()));
  }
}

TYPED_TEST(Tensors, SumInDoublePrecision) {
  USING_TYPES;
  const auto x = ts::ones<T, Exec>(100002);
  x(0).assign(0x1p40);
  x(-1).assign(-0x1p40);
  EXPECT_EQ(exact(ts::sum(x)), Exact(100000));
}

TYPED_TEST(Expressions, BroadcastAsNumPyDoes) {
  const auto column = this->tensor({2, 1}, {10, 20});
  const auto row = this->tensor({3}, {1, 2, 3});
  const auto table = ts::eval(column + row);
  EXPECT_EQ(table.shape(), ts::Shape(2, 3));
  EXPECT_TRUE(equals(table, {11, 12, 13, 21, 22, 23}));
  table.assign(row);
  table(whole, slice(1, {})) += row(0);
  EXPECT_TRUE(equals(table, {1, 3, 4, 1, 3, 4}));
  EXPECT_ERROR(table + table.transpose(), ShapeError, "add", "(2, 3)", "(3, 2)");
  EXPECT_ERROR(row += table, ShapeError, "+=", "(2, 3)", "(3,)");
  EXPECT_TRUE(equals(row, {1, 2, 3}));
}

TYPED_TEST(Expressions, FuseWithoutTemporaries) {
  USING_TYPES;
  const auto x = this->tensor({3}, {1, 2, 4});
  const auto out = x.copy();
  ts::reset_peak_memory<Exec>();
  out.assign(2 * x * x - out / 4.0 + (-x));
  EXPECT_EQ(ts::memory_usage<Exec>().peak_bytes, ts::memory_usage<Exec>().current_bytes);
  EXPECT_TRUE(equals(out, {0.75, 5.5, 27}));
  static_assert(std::same_as<ts::value_t<decltype(2.0 * x)>, T>);
  static_assert(std::same_as<ts::value_t<decltype(ts::abs(x))>, Real>);
  static_assert(
      std::same_as<ts::value_t<decltype(ts::complex<double>(0, 1) * x)>, ts::complex<Real>>);
}

TYPED_TEST(Expressions, OwnTheirOperands) {
  const auto stored = [&] { return this->tensor({2}, {1, 2}) + this->tensor({2}, {10, 20}); }();
  const auto would_reuse_the_memory = this->tensor({2}, {0, 0});
  EXPECT_TRUE(equals(stored, {11, 22}));
}

TYPED_TEST(Expressions, ReadOverlappingOperandsFirst) {
  USING_TYPES;
  const auto x = this->tensor({4}, {1, 2, 3, 4});
  x(slice(1, {})) += x(slice({}, -1));
  EXPECT_TRUE(equals(x, {1, 3, 5, 7}));
  x += x(0);
  x.assign(x(slice({}, {}, -1)));
  EXPECT_TRUE(equals(x, {8, 6, 4, 2}));

  constexpr Index n = 300;
  const auto square = ts::arange<T, Exec>(n * n).reshape({n, n});
  square += square.transpose();
  Exacts expected;
  for (Index k = 0; k < n * n; ++k) expected.emplace_back(k + k % n * n + k / n);
  EXPECT_TRUE(equals(square, expected));

  ts::reset_peak_memory<Exec>();
  square(whole, slice(0, {}, 2)) += square(whole, slice(1, {}, 2));
  square(whole, slice({}, n / 2)) += square(whole, slice(n / 2, {}));
  EXPECT_EQ(ts::memory_usage<Exec>().peak_bytes, ts::memory_usage<Exec>().current_bytes);
}

struct SumAndDifference {
  template <class T>
  KOKKOS_FUNCTION ts::Vector<T, 2> operator()(const T& a, const T& b) const {
    return {{a + b, a - b}};
  }
};

TYPED_TEST(Expressions, FillSeveralOutputs) {
  const auto a = this->tensor({5}, {1, 2, 3, 4, 5});
  const auto b = this->tensor({5}, {5, 5, 5, 5, 9});
  ts::tie(a, b).assign(b, a);
  EXPECT_TRUE(equals(a, {5, 5, 5, 5, 9}));
  EXPECT_TRUE(equals(b, {1, 2, 3, 4, 5}));
  ts::tie(a, b).assign(ts::map(SumAndDifference{}, a, b(slice({}, {}, -1))));
  EXPECT_TRUE(equals(a, {10, 9, 8, 7, 10}));
  EXPECT_TRUE(equals(b, {0, 1, 2, 3, 8}));
  EXPECT_ERROR(ts::tie(a, a).assign(b, b), ValueError, "share memory");
  EXPECT_ERROR(ts::tie(a, b(slice(1, {}))).assign(a, a), ShapeError, "(5,)", "(4,)");
}

TYPED_TEST(DoubleTensors, MixPrecisions) {
  USING_TYPES;
  const auto narrow = ts::full<float, Exec>(9, 1);
  const auto sum = ts::eval(narrow + ts::full<double, Exec>(9, 0x1p-40));
  EXPECT_TRUE(equals(sum, Exacts(9, 1 + 0x1p-40)));
  narrow.assign(sum + sum);
  EXPECT_TRUE(equals(narrow, Exacts(9, 2)));
}

template <class View>
struct WriteIndices {
  View view;

  KOKKOS_FUNCTION void operator()(int row) const { view(row, 1) = 10 + row; }
};

TYPED_TEST(DoubleTensors, ExchangeWithKokkosViews) {
  USING_TYPES;
  const auto wrapped = [] {
    const Kokkos::View<T**, Kokkos::LayoutLeft, Exec> view("mine", 3, 2);
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 3), WriteIndices<decltype(view)>{view});
    return ts::wrap(view);
  }();
  EXPECT_TRUE(equals(wrapped, {0, 10, 0, 11, 0, 12}));

  const auto transposed = wrapped.transpose();
  const auto view = transposed.template view<2>();
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 2), WriteIndices<decltype(view)>{view});
  EXPECT_TRUE(equals(wrapped, {0, 10, 10, 11, 0, 12}));
  EXPECT_ERROR(wrapped.template view<1>(), ShapeError, "view<1>", "(3, 2)");
  EXPECT_ERROR(ts::shared_view<2>(wrapped(slice({}, {}, -1))), ValueError, "backwards");

  auto* const odd = reinterpret_cast<ts::complex<double>*>(wrapped.data() + 1);
  const Kokkos::View<ts::complex<double>*, Exec> pairs(odd, 2);
  EXPECT_ERROR(ts::wrap(pairs), ValueError, "not aligned");
}

}  // namespace
}  // namespace tests
