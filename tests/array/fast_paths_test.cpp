// Algorithms that only long arrays, vector loops or particular operands reach, against plain loops.

#include <set>

#include "support.hpp"

namespace tests {
namespace {

template <class T>
ts::Tensor<T> uploaded(const std::vector<T>& values) {
  return ts::tensor<T>(static_cast<Index>(values.size()), values);
}

/// Numbers of every size and sign that `I` has.
template <class I>
std::vector<I> integers_of_all_sizes() {
  using Limits = std::numeric_limits<I>;
  std::vector<I> numbers{0, 1, 2, 7, I(-1), I(-7), Limits::min(), Limits::min() + 1, Limits::max()};
  std::mt19937_64 engine(3);
  while (numbers.size() < 100) numbers.push_back(I(I(engine()) >> engine() % Limits::digits));
  return numbers;
}

template <class I>
void check_division_by_numbers() {
  const std::vector<I> numbers = integers_of_all_sizes<I>();
  const auto x = uploaded(numbers);
  for (const I divisor : numbers) {
    std::vector<I> quotients;
    std::vector<I> rests;
    for (const I number : numbers) {
      const __int128_t n = +number;
      const __int128_t rest = divisor == 0 ? 0 : (n % divisor + divisor) % divisor;
      rests.push_back(static_cast<I>(rest));
      quotients.push_back(static_cast<I>(divisor == 0 ? 0 : (n - rest) / divisor));
    }
    ASSERT_EQ(ts::eval(ts::floor_divide(x, divisor)).to_vector(), quotients) << +divisor;
    ASSERT_EQ(ts::eval(x % divisor).to_vector(), rests) << +divisor;
  }
}

TEST(FastPaths, IntegersAreDividedByANumberExactly) {
  check_division_by_numbers<std::int8_t>();
  check_division_by_numbers<std::int32_t>();
  check_division_by_numbers<std::uint32_t>();
  check_division_by_numbers<std::int64_t>();
}

template <class Real>
void check_real_functions() {
  using Limits = std::numeric_limits<Real>;
  std::mt19937 engine(4);
  std::uniform_real_distribution<Real> fraction(-1, 1);
  std::vector<Real> a;
  std::vector<Real> b;
  for (int scale = Limits::min_exponent - Limits::digits; scale <= Limits::max_exponent; ++scale) {
    a.push_back(std::ldexp(fraction(engine), scale));
    b.push_back(std::ldexp(fraction(engine), scale - static_cast<int>(engine() % 70)));
    a.push_back(b.back() * static_cast<Real>(engine() % 1000));  // whose quotient may round up
    b.push_back(b.back());
  }
  Exacts lengths;
  Exacts rests;
  Exacts logarithms;
  for (std::size_t k = 0; k < a.size(); ++k) {
    lengths.emplace_back(std::hypot(a[k], b[k]));
    rests.emplace_back(std::fmod(a[k], b[k]));
    logarithms.emplace_back(std::log10(static_cast<long double>(std::abs(a[k]))));
  }
  const auto x = uploaded(a);
  const auto y = uploaded(b);
  EXPECT_TRUE(all_close(values_of(ts::hypot(x, y)), lengths, 2 * Limits::epsilon(), Limits::min()));
  EXPECT_TRUE(equals(ts::fmod(x, y), rests));
  EXPECT_TRUE(all_close(values_of(ts::log10(ts::abs(x))), logarithms, 2 * Limits::epsilon(), 0));

  std::vector<Real> powers;
  Exacts exponents;
  for (int k = 0; k < 64; ++k) {
    exponents.emplace_back(k % (Limits::digits10 + 1));
    powers.push_back(static_cast<Real>(std::pow(10, exponents.back().real())));
  }
  EXPECT_TRUE(equals(ts::log10(ts::abs(uploaded(powers))), exponents));
}

TEST(FastPaths, HypotFmodAndLog10HoldAtEveryScale) {
  check_real_functions<float>();
  check_real_functions<double>();
}

TEST(FastPaths, MasksAreCountedAndSearchedToTheirEnds) {
  for (const Index size : {17, 143, 200'003}) {
    const auto mask = ts::zeros<bool>(size);
    EXPECT_FALSE(ts::any(mask));
    for (const Index place : {Index{0}, size / 2, size - 1}) {
      mask.assign(false);
      mask(place).assign(true);
      EXPECT_TRUE(ts::any(mask));
      EXPECT_FALSE(ts::all(!mask));
      EXPECT_EQ(ts::count_nonzero(mask), 1);
    }
  }
  EXPECT_TRUE(equals(ts::sum(ts::ones<bool>({40, 70'001}), 1), Exacts(40, 70'001)));
}

TEST(FastPaths, NanargmaxTellsNanFromInfinity) {
  const auto x = ts::full<double>(100, not_a_number);
  x(37).assign(-infinity);
  EXPECT_EQ(ts::nanargmax(x), 37);
  x(slice(70, 90)).assign(-1);
  EXPECT_EQ(ts::nanargmax(x), 70);
}

TEST(FastPaths, ArgpartitionSelectsInLongRows) {
  constexpr Index length = 9001;
  for (const Index distinct : {3, 1 << 30}) {
    const auto x = ts::Generator(6).integers(0, distinct, {2, length});
    for (const Index kth : {Index{0}, Index{3000}, length - 1}) {
      const auto order = ts::argpartition(x, kth);
      const auto values = ts::take_along_axis(x, order).to_vector();
      const auto indices = order.to_vector();
      for (const Index first : {Index{0}, length}) {
        const auto row = std::span(values).subspan(first, length);
        EXPECT_EQ(std::ranges::max(row.first(kth + 1)), row[kth]);
        EXPECT_EQ(std::ranges::min(row.subspan(kth)), row[kth]);
        EXPECT_EQ(std::set(&indices[first], &indices[first] + length).size(), length);
      }
    }
  }
}

TEST(FastPaths, InterpFindsItsIntervalAmongCrowdedNodes) {
  const auto nodes = ts::eval(ts::exp2(ts::arange<double>(40)));
  const auto x = ts::eval(ts::exp2(ts::arange<double>(3900) / 100));
  Exacts expected;
  for (const double place : x.to_vector()) {
    const int below = std::ilogb(place);
    expected.emplace_back(below + std::ldexp(place, -below) - 1);
  }
  EXPECT_TRUE(all_close(values_of(ts::interp(x, nodes, ts::arange<double>(40))), expected, 1e-14));
}

TEST(FastPaths, IsinTakesDenseAndSparseIntegers) {
  const std::vector<Index> numbers = integers_of_all_sizes<Index>();
  const std::vector<std::vector<Index>> sets{{-7, 2, 0}, {7, numbers[6]}, {numbers[6], numbers[8]}};
  for (const std::vector<Index>& members : sets) {
    Exacts expected;
    for (const Index n : numbers) expected.emplace_back(std::ranges::count(members, n));
    EXPECT_TRUE(equals(ts::isin(uploaded(numbers), uploaded(members)), expected));
  }
}

TEST(FastPaths, AFewChoicesAmongManyAreDistinctAndEven) {
  ts::Generator generator(7);
  EXPECT_EQ(ts::unique(generator.choice(Index{1} << 50, 99, {.replace = false})).size(), 99);
  std::vector<int> lasts(24);
  for (int round = 0; round < 1200; ++round) {
    const auto drawn = generator.choice(24, 3, {.replace = false}).to_vector();
    ASSERT_EQ(std::set(drawn.begin(), drawn.end()).size(), 3);
    ++lasts.at(drawn.back());
  }
  for (const int count : lasts) EXPECT_NEAR(count, 50, 28);  // four deviations
}

TEST(FastPaths, RowsAreGatheredAndRepeatedWhole) {
  const auto x = ts::arange<Index>(3 * 40).reshape({3, 40});
  const auto rows = [](std::initializer_list<int> list) {
    Exacts entries;
    for (const int row : list) {
      for (int k = 0; k < 40; ++k) entries.emplace_back(40 * row + k);
    }
    return entries;
  };
  EXPECT_TRUE(equals(ts::take(x, {2, -3, 2}, 0), rows({2, 0, 2})));
  EXPECT_TRUE(equals(ts::flip(ts::take(ts::flip(x, 1), {1, 0}, 0), 1), rows({1, 0})));
  EXPECT_TRUE(equals(ts::repeat(x, {0, 2, 1}, 0), rows({1, 1, 2})));
  EXPECT_TRUE(equals(ts::repeat(x, 2, 0), rows({0, 0, 1, 1, 2, 2})));
  EXPECT_TRUE(
      equals(ts::repeat(x.reshape({1, 1, 1, 1, 1, 1, 3, 40}), 2, 6), rows({0, 0, 1, 1, 2, 2})));
  EXPECT_EQ(ts::repeat(x.reshape({1, 1, 1, 1, 1, 1, 3, 40}), 0, 6).shape(),
            ts::Shape(1, 1, 1, 1, 1, 1, 0, 40));
}

TEST(FastPaths, NarrowMatricesAreReducedAlongEitherAxis) {
  constexpr Index rows = 20'011;
  for (const Index columns : {2, 3, 4, 15}) {
    const auto x = ts::arange<Index>(rows * columns).reshape({rows, columns});
    Exacts down;
    Exacts along;
    for (Index k = 0; k < columns; ++k)
      down.emplace_back(rows * (2 * k + (rows - 1) * columns) / 2);
    for (Index k = 0; k < rows; ++k) along.emplace_back(columns * ((2 * k + 1) * columns - 1) / 2);
    EXPECT_TRUE(equals(ts::sum(x, 0), down));
    EXPECT_TRUE(equals(ts::sum(x, 1), along));
  }
}

TEST(FastPaths, ShortLinesOfManySmallMatricesAreReducedAndScanned) {
  constexpr Index count = 2500;
  const auto x = ts::arange<Index>(count * 12).reshape({count, 3, 4})(whole, slice(0, 2));
  Exacts totals;
  Exacts running;
  for (Index line = 0; line < 2 * count; ++line) {
    const Index first = line / 2 * 12 + line % 2 * 4;
    for (Index k = 0; k < 4; ++k) running.emplace_back((k + 1) * first + k * (k + 1) / 2);
    totals.push_back(running.back());
  }
  EXPECT_TRUE(equals(ts::sum(x, 2), totals));
  EXPECT_TRUE(equals(ts::cumsum(x, 2), running));
}

}  // namespace
}  // namespace tests
