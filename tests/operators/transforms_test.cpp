// The values of Fourier transforms, convolutions and resizing.

#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Transforms, WideTypes);

constexpr Exact unit_i{0, 1};

TYPED_TEST(Transforms, DiscreteFourierMatchesKnownValues) {
  USING_TYPES;
  const auto F = ts::discrete_fourier_transform(Space({4}).complex_space());
  EXPECT_TRUE(this->near(F.adjoint()(F.range().element({0, 1, 0, 0})), {1, unit_i, -1, -unit_i}));
  const auto f = Space({4}).element({1, 2, 3, 4});
  const auto plus = ts::discrete_fourier_transform(f.space(), {.sign = ts::FourierSign::plus});
  EXPECT_TRUE(this->near(plus(f), {10, {-2, -2}, -2, {-2, 2}}));
  EXPECT_TRUE(this->near(plus.inverse()(plus(f)), {1, 2, 3, 4}));

  const auto R = Space({4}).real_space();
  const auto H = ts::discrete_fourier_transform(R, {.half_complex = true});
  EXPECT_TRUE(this->near(H(R.element({1, 2, 3, 4})), {10, {-2, 2}, -2}));
  EXPECT_TRUE(this->near(H.adjoint()(H.range().element({0, 1, 0})), {1, 0, -1, 0}));
  const auto odd = ts::discrete_fourier_transform(Space({3}).real_space(), {.half_complex = true});
  EXPECT_TRUE(
      this->near(odd.inverse()(odd.range().element({6, {-1.5, std::sqrt(0.75)}})), {1, 2, 3}));
  EXPECT_ERROR(ts::discrete_fourier_transform(F.domain(), {.half_complex = true}), ValueError,
               "real");
}

TYPED_TEST(Transforms, ContinuousFourierMatchesKnownValues) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({0}, {2}, {2});
  const auto F = ts::fourier_transform(U.complex_space());
  EXPECT_TRUE(this->near(F.range().nodes(0), {-std::numbers::pi, 0}));
  EXPECT_TRUE(all_close(values_of(F(F.domain().element({1, 0}))), {{0, 0.253975}, 0.398942}, 1e-6));
  EXPECT_TRUE(all_close(values_of(F.adjoint()(F.range().element({1, 0}))),
                        {{0, -0.797885}, {0, 0.797885}}, 1e-6));

  const auto half =
      ts::fourier_transform(ts::uniform_grid<Real, Exec>({0}, {std::numbers::pi}, {4}));
  EXPECT_TRUE(this->near(half.range().nodes(0), {-4, -2, 0}));
  EXPECT_TRUE(this->near(half.range().weights(), {2, 2, 1}));
  EXPECT_EQ(ts::fourier_transform(U.with_exponent(1)).range().exponent(), infinity);
  EXPECT_ERROR(ts::fourier_transform(half.domain(), {.half_complex = true, .shifted = {false}}),
               ValueError, "shifted");
  EXPECT_ERROR(ts::fourier_transform(Space({2})), SpaceError, "needs a grid");
}

/// ∫ exp(sign i x ξ) dx / √(2π) over a cell.
Exact cell_integral(long double node, long double side, long double frequency, long double sign) {
  const Exact rate = sign * unit_i * frequency;
  const Exact integral =
      frequency == 0
          ? Exact(side)
          : (std::exp(rate * (node + side / 2)) - std::exp(rate * (node - side / 2))) / rate;
  return integral / std::sqrt(2 * std::numbers::pi_v<long double>);
}

TYPED_TEST(Transforms, ContinuousFourierIntegratesStepFunctionsExactly) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({-1, 0.5}, {2, 2}, {4, 5});
  const auto f = this->random_in(U);
  const Exacts values = values_of(f);
  for (const ts::FourierOptions& options :
       {ts::FourierOptions{},
        {.axes = {1, 0}},
        {.half_complex = false},
        {.shifted = {false, true}},
        {.sign = ts::FourierSign::plus, .shifted = {true, false}}}) {
    const auto F = ts::fourier_transform(U, options);
    const auto factor = [&](int axis, Index node, double frequency) {
      return cell_integral(U.nodes(axis)(node).item(), U.cell_side(axis), frequency,
                           options.sign == ts::FourierSign::plus ? 1 : -1);
    };
    Exacts expected;
    for (const double first : F.range().nodes(0).to_vector()) {
      for (const double second : F.range().nodes(1).to_vector()) {
        Exact& total = expected.emplace_back();
        for (Index k = 0; k < f.size(); ++k)
          total += values[k] * factor(0, k / 5, first) * factor(1, k % 5, second);
      }
    }
    EXPECT_TRUE(this->near(F(f), expected, 1024));
    EXPECT_TRUE(this->near(F.inverse()(F(f)), values, 64));
  }
}

TYPED_TEST(Transforms, ConvolutionFollowsItsDefinition) {
  USING_TYPES;
  const Space X({4, 7});
  const auto x = this->random_in(X);
  for (const Pad pad : {Pad::constant, Pad::edge, Pad::symmetric, Pad::reflect, Pad::periodic}) {
    constexpr Index margin = 6;
    const Exacts padded = values_of(ts::pad(x.tensor(), margin, pad));
    for (const ts::Shape& shape :
         {ts::Shape(3, 3), ts::Shape(2, 1), ts::Shape(1, 1), ts::Shape(11, 4)}) {
      const auto kernel = this->random(shape);
      const Exacts taps = values_of(kernel);
      Exacts expected(x.size());
      for (Index i = 0; i < x.size(); ++i) {
        for (Index k = 0; k < kernel.size(); ++k) {
          const Index row = i / 7 + shape[0] / 2 - k / shape[1];
          const Index column = i % 7 + shape[1] / 2 - k % shape[1];
          expected[i] += taps[k] * padded[(row + margin) * (7 + 2 * margin) + column + margin];
        }
      }
      EXPECT_TRUE(this->near(ts::convolution(X, kernel, {pad})(x), expected, 64));
      EXPECT_TRUE(this->near(ts::convolution(X, kernel, {pad, ts::ConvolutionMethod::fft})(x),
                             expected, 64));
    }
    const auto separable = ts::separable_convolution(
        X, {this->tensor({2}, {1, 2}), this->tensor({3}, {1, 0, -3})}, {pad});
    const auto whole_kernel = this->tensor({2, 3}, {1, 0, -3, 2, 0, -6});
    EXPECT_TRUE(
        this->near(separable(x), values_of(ts::convolution(X, whole_kernel, {pad})(x)), 64));
  }
  const auto fields = ts::power_space(Space({3}), 2);
  EXPECT_TRUE(equals(
      ts::convolution(fields, this->tensor({3}, {1, 10, 100}))(fields.element({0, 1, 0, 2, 0, 0})),
      {1, 10, 100, 20, 200, 0}));
  EXPECT_ERROR(ts::convolution(Space({3}), this->random({2, 2})), ShapeError, "(2, 2)", "(3,)");
}

TYPED_TEST(Transforms, ResizingPadsAndCropsAGridInPlace) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({0, 0}, {3, 6}, {3, 3});
  const auto u = U.element({1, 2, 3, 4, 5, 6, 7, 8, 9});
  const auto R = ts::resizing(U, {1, 6}, {.pad = Pad::symmetric});
  EXPECT_EQ(R.range(), (ts::uniform_grid<T, Exec>({1, -2}, {2, 10}, {1, 6})));
  EXPECT_TRUE(equals(R(u), {4, 4, 5, 6, 6, 5}));
  EXPECT_TRUE(equals(R.adjoint()(R.range().one()), {0, 0, 0, 2, 2, 2, 0, 0, 0}));
  EXPECT_TRUE(equals(ts::resizing(U, {2, 4}, {.offset = {1, 1}})(u), {0, 4, 5, 6, 0, 7, 8, 9}));
  EXPECT_ERROR(ts::resizing(U, {4, 4}, {.offset = {2, 0}}), ValueError, "offset",
               "between 0 and 1");
  EXPECT_ERROR(ts::resizing(this->w14(), ts::Shape(3)), SpaceError, "give the range");
}

}  // namespace
}  // namespace tests
