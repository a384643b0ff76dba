// The comparison with NumPy covers axes, lengths, norms and layouts.

#include <numbers>

#include "calls.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Fft, RealTypes);

TYPED_TEST(Fft, GivesTheWorkedAnswer) {
  const auto u = this->tensor({2, 4}, {1, 2, 3, 4, 0, 1, 0, -1});
  const auto spectrum = ts::rfft2(u);
  const Exacts expected{10, -2, -2, 10, {-2, 4}, -2};
  EXPECT_TRUE(this->near(spectrum, expected));
  EXPECT_TRUE(this->near(ts::irfft2(spectrum), {1, 2, 3, 4, 0, 1, 0, -1}));
  EXPECT_TRUE(this->near(spectrum, expected));
  EXPECT_EQ(ts::irfft2(spectrum, {.s = {2, 5}}).shape(), ts::Shape(2, 5));
}

TYPED_TEST(Fft, FollowsItsDefinitionForAnyLength) {
  USING_TYPES;
  for (const Index n : {1, 2, 15, 64, 131, 1009}) {
    const auto x = this->random(n);
    const Exacts values = values_of(x);
    Exacts expected(n);
    const long double turn = -2 * std::numbers::pi_v<long double> / n;
    for (Index k = 0; k < n; ++k) {
      for (Index p = 0; p < n; ++p) {
        expected[k] += values[p] * std::polar(1 / std::sqrt(1.0L * n), turn * (k * p % n));
      }
    }
    const ts::FftOptions unitary{.n = n, .norm = ts::FftNorm::ortho};
    EXPECT_TRUE(this->near(ts::fft(x, unitary), expected)) << n;
    expected.resize(n / 2 + 1);
    EXPECT_TRUE(this->near(ts::rfft(x, unitary), expected)) << n;
    EXPECT_TRUE(this->near(ts::irfft(ts::rfft(x, unitary), unitary), values)) << n;
  }
}

TYPED_TEST(Fft, SavesTheCopyOfAnInputThatItMaySpoil) {
  USING_TYPES;
  const auto x = this->random({64, 64});
  const auto spectrum = ts::rfft2(x);
  const auto out = ts::empty_like(x);
  const auto scratch_for = [&](const auto& input) {
    ts::release_cached_memory<Exec>();
    ts::reset_peak_memory<Exec>();
    ts::irfft2(input, out, {.overwrite_input = true});
    const auto usage = ts::memory_usage<Exec>();
    EXPECT_TRUE(this->near(out, values_of(x)));
    return usage.peak_bytes - usage.current_bytes;
  };
  const std::size_t with_copy = scratch_for(ts::Tensor<const ts::complex<T>, Exec>(spectrum));
  EXPECT_EQ(scratch_for(spectrum) + spectrum.size() * 2 * sizeof(T), with_copy);
}

TYPED_TEST(Fft, PlansOnceForEachQueue) {
  USING_TYPES;
  const auto x = this->random({3, 50});
  const Calls calls;
  for (int queues = 1; queues <= 2; ++queues) {
    const ts::QueueScope scope((ts::Queue<Exec>()));
    for (int round = 0; round < 3; ++round) ts::rfft(x.copy());
    EXPECT_EQ(calls.regions("fft_plan"), queues);
  }
}

TYPED_TEST(Fft, OutlivesThePlansThatItDrops) {
  USING_TYPES;
  const auto totals = ts::zeros<T, Exec>(40);
  const auto graph = ts::record<Exec>([=] {
    for (Index n = 1; n <= totals.size(); ++n) {
      totals(n - 1).assign(ts::rfft(ts::ones<T, Exec>(n)).real()(0));
    }
  });
  graph.replay();
  EXPECT_TRUE(this->near(totals, values_of(ts::arange<T, Exec>(1, 41))));
}

TYPED_TEST(Fft, NamesItsFrequencies) {
  USING_TYPES;
  EXPECT_TRUE(equals(ts::fftfreq<T, Exec>(4, 0.5), {0, 0.5, -1, -0.5}));
  EXPECT_TRUE(this->near(ts::fftfreq<T, Exec>(5), {0, 0.2L, 0.4L, -0.4L, -0.2L}));
  EXPECT_TRUE(equals(ts::rfftfreq<T, Exec>(4, 0.5), {0, 0.5, 1}));
  EXPECT_TRUE(equals(ts::rfftfreq<T, Exec>(1), {0}));
  const auto x = this->counting({2, 3});
  EXPECT_TRUE(equals(ts::fftshift(x), {5, 3, 4, 2, 0, 1}));
  EXPECT_TRUE(equals(ts::ifftshift(x, 1), {1, 2, 0, 4, 5, 3}));
}

TYPED_TEST(Fft, RefusesWhatItCannotTransform) {
  USING_TYPES;
  const auto x = this->random({2, 4});
  EXPECT_ERROR(ts::fft(x, {.n = 0}), ValueError, "fft", "0 points");
  EXPECT_ERROR(ts::fft(x, {.axis = 2}), IndexError, "axis 2");
  EXPECT_ERROR(ts::fft2(x(0)), IndexError, "fft2");
  EXPECT_ERROR(ts::fftn(x, {.axes = ts::Axes{1, -1}}), ValueError, "fftn");
  EXPECT_ERROR(ts::fftn(x, {.s = {2, 2}, .axes = 0}), ValueError, "2 lengths for 1 axes");
  EXPECT_ERROR(ts::rfftn(x(0, 0)), ValueError, "needs an axis");
  EXPECT_ERROR(ts::irfft(x(whole, slice({}, 1))), ValueError, "0 points");
  EXPECT_ERROR(ts::rfft(x, ts::fft(x)), ShapeError, "(2, 3)", "(2, 4)");
  EXPECT_ERROR((ts::fftfreq<T, Exec>(4, 0)), ValueError, "spacing");
}

}  // namespace
}  // namespace tests
