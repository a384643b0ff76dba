#include "imaging/spline_smoothing.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Wavelets, ExtremeTypes);

/// H_j by its definition, one axis after another.
Exacts smoothed_by_hand(Exacts values, const ts::Shape& shape, int scale) {
  const std::array<long double, 5> taps{1, 4, 6, 4, 1};
  Index stride = shape.size();
  for (const Index n : shape) {
    stride /= n;
    Exacts next(values.size());
    for (Index flat = 0; flat < shape.size(); ++flat) {
      const Index here = flat / stride % n;
      for (int k = 0; k < 5; ++k) {
        Index there = here + (k - 2) * (Index{1} << scale);
        while (there < 0 || there >= n) there = there < 0 ? -1 - there : 2 * n - 1 - there;
        next[flat] += taps[k] / 16 * values[flat + (there - here) * stride];
      }
    }
    values = next;
  }
  return values;
}

TYPED_TEST(Wavelets, MatchTheWorkedAnswer) {
  USING_TYPES;
  const Space X({8, 8});
  const auto image = X.element(ts::tile(this->tensor({8}, {0, 256, 0, 0, 0, 0, 0, 0}), {8, 1}));
  const auto planes = ts::undecimated_wavelet(X, {.scales = 2})(image).tensor();
  for (Index row = 0; row < 8; ++row) {
    EXPECT_TRUE(equals(planes(0, row), {-84, 178, -57, -28, -8, -1, 0, 0}));
    EXPECT_TRUE(equals(planes(1, row), {21.375, 41.75, 18, -20.125, -25.875, -17, -10.75, -7.375}));
    EXPECT_TRUE(equals(planes(2, row), {71, 64, 50, 35, 21, 10, 4, 1}));
  }
  EXPECT_TRUE(equals(ts::undecimated_wavelet(X, {.scales = 1, .skipped = 1})(image).tensor()(0, 3),
                     {80, 96, 64, 16, 0, 0, 0, 0}));
}

TYPED_TEST(Wavelets, FollowTheDefinitionAndInvert) {
  USING_TYPES;
  constexpr int scales = 6;
  for (const ts::Shape& shape :
       {ts::Shape(33), ts::Shape(1, 31), ts::Shape(31, 1), ts::Shape(33, 47), ts::Shape(3, 8201),
        ts::Shape(5, 7, 9), ts::Shape(2, 3, 4, 5)}) {
    SCOPED_TRACE(to_string(shape));
    const auto C = ts::power_space(Space(shape), 2);
    const auto x = this->random_in(C);
    const auto W = ts::undecimated_wavelet(C, {.scales = scales});
    const auto planes = W(x);
    Exacts fine = values_of(x.part(1));
    for (int j = 0; j < scales; ++j) {
      const Exacts coarse = smoothed_by_hand(fine, shape, j);
      Exacts details = smoothed_by_hand(coarse, shape, j);
      std::ranges::transform(fine, details, details.begin(), std::minus());
      EXPECT_TRUE(this->near(planes.tensor()(j, 1), details));
      fine = coarse;
    }
    EXPECT_TRUE(this->near(planes.tensor()(scales, 1), fine));
    EXPECT_TRUE(this->near(W.inverse()(planes), values_of(x)));

    const ts::WaveletOptions without_finest{.scales = 3, .skipped = 1};
    const auto back =
        ts::wavelet_recomposition(C, without_finest)(ts::undecimated_wavelet(C, without_finest)(x));
    EXPECT_TRUE(
        this->near(back.part(0),
                   smoothed_by_hand(smoothed_by_hand(values_of(x.part(0)), shape, 0), shape, 0)));
    EXPECT_TRUE(equals(ts::undecimated_wavelet(C, {4, 2, false})(x),
                       values_of(planes.tensor()(slice(2, 4)))));
  }
}

TYPED_TEST(Wavelets, TheKernelOfAGpuFollowsTheDefinitionOnEveryBackend) {
  USING_TYPES;
  for (const ts::Shape& shape :
       {ts::Shape(1, 31), ts::Shape(2, 1), ts::Shape(33, 47), ts::Shape(131, 5)}) {
    const auto x = this->random({2, shape[0], shape[1]});
    const auto addend = this->random(x.shape());
    for (const int scale : {0, 1, 3, 6, 10}) {
      Exacts expected = smoothed_by_hand(values_of(x(1)), shape, scale);
      std::ranges::transform(values_of(addend(1)), expected, expected.begin(), std::minus());
      const auto check = [&]<class Int>(Int step) {
        const auto out = ts::full_like(x, not_a_number);
        const ts::detail::SmoothColumns<T, true, Int> kernel(
            {x.data(), addend.data(), out.data(), -1}, {shape[0], step}, {shape[1], step});
        ts::detail::launch_tasks<Exec>("test", kernel.tiles.count(x.size()), 1, kernel);
        EXPECT_TRUE(this->near(out(1), expected)) << shape << " at the step " << step;
      };
      check(std::int32_t{1} << scale);
      check(Index{1} << scale);
    }
  }
}

TYPED_TEST(Wavelets, RefuseWhatHasNoMeaning) {
  USING_TYPES;
  const Space X({4, 4});
  EXPECT_ERROR(ts::undecimated_wavelet(X, {.scales = 0}), ValueError, "scales");
  EXPECT_ERROR(ts::wavelet_recomposition(X, {2, 2, false}), ValueError, "skipped");
  EXPECT_ERROR(ts::undecimated_wavelet(X, {.keep_coarse = false}).inverse(), ValueError, "inverse");
  EXPECT_ERROR(ts::undecimated_wavelet(Space({})), SpaceError, "undecimated_wavelet");
  EXPECT_EQ(ts::undecimated_wavelet(Space({0, 3}))(Space({0, 3}).zero()).shape(),
            ts::Shape(5, 0, 3));
}

}  // namespace
}  // namespace tests
