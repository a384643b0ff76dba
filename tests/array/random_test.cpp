#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Random, RealTypes);

// The known answers that come with Philox4x32-10: for a zero counter and key, the words are
// 6627e8d5 e169c58d bc57ac4c 9b00dbd8.
TYPED_TEST(Random, StartsWithThePublishedBits) {
  USING_TYPES;
  constexpr std::uint64_t bits = 0xe169c58d6627e8d5;
  constexpr int digits = std::numeric_limits<T>::digits;
  EXPECT_EQ((ts::Generator(0).uniform<T, Exec>({}).item()),
            std::ldexp(T(bits >> (64 - digits)), -digits));
  EXPECT_EQ((ts::Generator(0).integers<Index, Exec>(0, Index{1} << 62, {}).item()),
            Index(bits >> 2));
}

TYPED_TEST(Random, NumbersDependOnNeitherBackendNorChunks) {
  USING_TYPES;
  const auto in_chunks = [](const auto& draw) {
    ts::Generator generator(7);
    const auto first = draw(generator, 33333);
    generator.seek(50000);
    const auto third = draw(generator, 50000);
    generator.seek(first.size());
    return values_of(ts::concatenate({first, draw(generator, 50000 - 33333), third}));
  };
  const ts::Shape all{1000, 100};
  EXPECT_TRUE(equals(
      ts::Generator(7).uniform<T, Host>(-0.3, 1.1, all),
      in_chunks([](ts::Generator& g, Index n) { return g.uniform<T, Exec>(-0.3, 1.1, n); })));
  EXPECT_TRUE(equals(
      ts::Generator(7).integers<int, Host>(-5, 1000, all),
      in_chunks([](ts::Generator& g, Index n) { return g.integers<int, Exec>(-5, 1000, n); })));
  EXPECT_TRUE(
      this->near(ts::Generator(7).normal<T, Host>(all),
                 in_chunks([](ts::Generator& g, Index n) { return g.normal<T, Exec>(n); })));
  EXPECT_TRUE(
      equals(ts::Generator(7).poisson<Host>(12.5, all),
             in_chunks([](ts::Generator& g, Index n) { return g.poisson<Exec>(12.5, n); })));
}

constexpr Index sample_size = 200000;

/// Kolmogorov's test at the 0.1% level. `below(x)` is the probability of a value of at most x.
template <class Sample, class Distribution>
::testing::AssertionResult follows(const Sample& sample, const Distribution& below) {
  auto values = sample.to_vector();
  std::ranges::sort(values);
  for (std::size_t k = 1; k <= values.size(); ++k) {
    if (k < values.size() && values[k] == values[k - 1]) continue;
    const auto x = static_cast<double>(values[k - 1]);
    const double gap = std::abs(static_cast<double>(k) / sample_size - below(x));
    if (!(gap < 1.95 / std::sqrt(sample_size)))
      return ::testing::AssertionFailure() << gap << " off at " << x;
  }
  return ::testing::AssertionSuccess();
}

double normal_below(double x) { return std::erfc(-x / std::sqrt(2)) / 2; }

TYPED_TEST(Random, FollowsEachDistribution) {
  USING_TYPES;
  ts::Generator generator(2026);
  EXPECT_TRUE(
      follows(generator.uniform<T, Exec>(2, 6, sample_size), [](double x) { return (x - 2) / 4; }));
  EXPECT_TRUE(follows(generator.integers<std::int8_t, Exec>(-3, 4, sample_size),
                      [](double x) { return (x + 4) / 7; }));
  EXPECT_TRUE(follows(generator.normal<T, Exec>(1, 3, sample_size),
                      [](double x) { return normal_below((x - 1) / 3); }));
  const auto z = generator.normal<ts::complex<T>, Exec>(sample_size);
  EXPECT_TRUE(follows(ts::eval(z.real() + z.imag()), normal_below));

  for (const double mean : {0.3, 9.9, 10.0, 47.0, 1010.0}) {
    const auto poisson_below = [&](double x) {
      double total = 0;
      for (int k = 0; k <= x; ++k)
        total += std::exp(k * std::log(mean) - mean - std::lgamma(k + 1));
      return total;
    };
    EXPECT_TRUE(follows(generator.poisson<Exec>(mean, sample_size), poisson_below)) << mean;
  }
  EXPECT_TRUE(follows(generator.poisson(ts::full<double, Exec>(sample_size, 1e15)),
                      [](double x) { return normal_below((x - 1e15) / std::sqrt(1e15)); }));
}

TYPED_TEST(Random, KeepsToItsRangeAndRefusesNonsense) {
  USING_TYPES;
  ts::Generator generator(1);
  EXPECT_EQ(ts::max(generator.uniform<T, Exec>(1, 1 + TestFixture::epsilon, 100)), 1);
  EXPECT_TRUE(equals(generator.poisson<Exec>(0, 2), {0, 0}));
  EXPECT_ERROR((generator.uniform<T, Exec>(0, infinity, 1)), ValueError, "uniform", "inf");
  EXPECT_ERROR((generator.normal<T, Exec>(0, -1, 1)), ValueError, "deviation");
  EXPECT_ERROR((generator.integers<std::uint8_t, Exec>(0, 257, 1)), ValueError, "256", "uint8");
  EXPECT_ERROR((generator.integers<int, Exec>(3, 3, 1)), ValueError, "none");
  EXPECT_ERROR(generator.poisson<Exec>(not_a_number, 1), ValueError, "mean");
  EXPECT_EQ(generator.position(), 102U);
}

}  // namespace
}  // namespace tests
