// Numbers at the ends of their range, and sums that are long or cancel.

#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

template <class T = double>
ts::Tensor<T> vector_of(std::initializer_list<std::type_identity_t<T>> values) {
  return ts::tensor<T>(static_cast<Index>(values.size()), values);
}

TEST(Extremes, MeansAndDeviationsHoldAtAnyScale) {
  for (const double scale : {5e-324 * 1024, 1e-200, 1.0, 1e200, 5e307}) {
    const auto x = ts::tensor<double>({2, 2}, {3 * scale, 3 * scale, 3 * scale, -3 * scale});
    EXPECT_DOUBLE_EQ(ts::mean(x), 1.5 * scale);
    EXPECT_DOUBLE_EQ(ts::std(x), std::sqrt(6.75) * scale);
    EXPECT_TRUE(all_close(values_of(ts::mean(x, 1)), {3 * scale, 0}, 1e-15, scale));
    EXPECT_TRUE(all_close(values_of(ts::std(x, 0)), {0, 3 * scale}, 1e-15, scale));
  }
  EXPECT_EQ(ts::var(vector_of({3e200, -3e200})), infinity);
  EXPECT_EQ(ts::std(ts::full<double>(7, 1e17 / 3)), 0);
  EXPECT_EQ(ts::mean(vector_of({infinity, 1})), infinity);
  EXPECT_TRUE(std::isnan(ts::std(vector_of({infinity, 1}))));
}

TEST(Extremes, LogsumexpKeepsASmallTerm) {
  EXPECT_DOUBLE_EQ(ts::logsumexp(vector_of({0, -50})), std::exp(-50));
  EXPECT_DOUBLE_EQ(ts::logsumexp(vector_of({-50, 0, -infinity, -50})), 2 * std::exp(-50));
}

TEST(Extremes, ExpOfFloatsHoldsFromUnderflowToOverflow) {
  const auto x = ts::eval(ts::arange<float>(200000) / 1000 - 110);
  const auto arguments = x.to_vector();
  const auto results = ts::eval(ts::exp(x)).to_vector();
  for (std::size_t k = 0; k < results.size(); ++k) {
    const auto expected = static_cast<float>(std::exp(double{arguments[k]}));
    ASSERT_FLOAT_EQ(results[k], expected) << arguments[k];
    ASSERT_EQ(std::isinf(results[k]), std::isinf(expected)) << arguments[k];
  }
  const auto ends =
      vector_of<float>({-HUGE_VALF, -3e38F, -1e7F, 0, 1e-40F, 1e7F, 3e38F, HUGE_VALF});
  EXPECT_TRUE(equals(ts::exp(ends), {0, 0, 0, 1, 1, infinity, infinity, infinity}));
  EXPECT_TRUE(ts::all(ts::isnan(ts::exp(vector_of<float>({NAN, -NAN})))));
}

TEST(Extremes, InterpolationGoesUpToInfinity) {
  const auto x = vector_of({0.5, 2.5});
  EXPECT_TRUE(equals(ts::interp(x, vector_of({0, 1, 3}), vector_of({6, infinity, 8})),
                     {infinity, infinity}));
  EXPECT_TRUE(equals(ts::interp(x, vector_of({0, 1, 2, 3}), vector_of({-infinity, 3, 4, infinity})),
                     {-infinity, infinity}));
  EXPECT_TRUE(equals(ts::interp(x, vector_of({-infinity, 1, 2, infinity}), vector_of({0, 3, 4, 9})),
                     {3, 4}));
  EXPECT_TRUE(
      equals(ts::interp(x, vector_of({-1e308, 1e308}), vector_of({-1e308, 1e308})), {0, 0}));
}

TEST(Extremes, RangesHaveAnyStep) {
  EXPECT_TRUE(equals(ts::arange<double>(0, 2, infinity), {0}));
  EXPECT_EQ(ts::arange<double>(0, 2, -infinity).size(), 0);
  EXPECT_TRUE(equals(ts::linspace<double>(0, 1e-323, 6), {0, 0, 5e-324, 5e-324, 1e-323, 1e-323}));
  EXPECT_TRUE(equals(ts::linspace<double>(infinity, infinity, 3), {infinity, infinity, infinity}));
  EXPECT_TRUE(equals(ts::linspace<double>(-1e308, 1e308, 3), {-1e308, 0, 1e308}));
}

TEST(Extremes, BinsNeedAWidth) {
  EXPECT_ERROR(ts::histogram(vector_of({1, 1 + 4.5e-16}), 8), ValueError, "too narrow");
  EXPECT_ERROR(ts::histogram(ts::full<float>(3, 2e7F), 4), ValueError, "too narrow");
  EXPECT_TRUE(equals(ts::histogram(ts::full<double>(3, 2e7), 4).counts, {0, 0, 3, 0}));
}

TEST(Extremes, IntegersOfEitherSignAreSearchedExactly) {
  constexpr std::uint64_t big = std::uint64_t{1} << 60;
  const auto sorted = vector_of<std::uint64_t>({big, big + 1, big + 2, big + 3});
  EXPECT_TRUE(equals(ts::searchsorted(sorted, vector_of<Index>({Index{big + 2}, -1})), {2, 0}));
}

TEST(Extremes, LongSumsOfProductsKeepTheirDigits) {
  constexpr Index count = Index{1} << 22;
  const auto x = ts::full<float>(count, 0.1F);
  const auto ones = ts::ones<float>(count);
  const float total = 0.1F * count;
  EXPECT_FLOAT_EQ(ts::dot(x, ones), total);

  // On a GPU the vendor sums these.
  const auto on_host = ones.to<Host>();
  const auto row = ts::csr_from_dense(x.to<Host>().reshape({1, -1}));
  EXPECT_FLOAT_EQ(ts::matmul(row, on_host).item(), total);
  EXPECT_FLOAT_EQ(ts::matmul(on_host, row.transpose()).item(), total);
}

TEST(Extremes, EntropiesKeepTheirDigitsNearTheData) {
  const ts::TensorSpace<float> X({1});
  for (const float x : {60001.0F, 59990.0F, 62000.0F, 77000.0F, 78000.0F, 100.0F}) {
    const auto gap = [](long double a, long double b) {
      return static_cast<double>(a * std::log(a / b) - a + b);
    };
    EXPECT_NEAR(ts::kullback_leibler(X, 6e4)(X.element({x})) / gap(6e4, x), 1, 4e-6) << x;
    EXPECT_NEAR(ts::kl_cross_entropy(X, 6e4)(X.element({x})) / gap(x, 6e4), 1, 4e-6) << x;
  }
}

TEST(Extremes, OneEntryOutsideAShiftedSetIsSeen) {
  const ts::TensorSpace<float> X({1 << 19});
  const auto V = ts::power_space(X, 2);
  const auto shift = V.element(1000 + ts::Generator(1).uniform(V));
  using Indicator = ts::AnyFunctional<float>;
  for (const Indicator& set :
       {Indicator(ts::box(V, -0.3, 0.3)), Indicator((0.3 * ts::group_l1(V)).conjugate())}) {
    const auto f = set.translated(shift);
    const auto x = f.prox(1, V.zero());
    EXPECT_EQ(f(x), 0);
    x.tensor()(0, 7) -= 0.2F;
    EXPECT_EQ(f(x), infinity);
  }
}

TEST(Extremes, ASliceOfAGridIsTheGridMadeDirectly) {
  const auto whole_grid = ts::uniform_grid<double>({-0.7}, {2.3}, {3000}).zero();
  for (const Index start : {1, 699, 700, 2345}) {
    const double lower = -0.7 + 0.001 * static_cast<double>(start);
    const auto sliced = whole_grid(slice(start, start + 7)).space();
    EXPECT_EQ(sliced, ts::uniform_grid<double>({lower}, {lower + 0.007}, {7}));
    EXPECT_NE(sliced, ts::uniform_grid<double>({lower + 1e-8}, {lower + 0.007 + 1e-8}, {7}));
  }
}

TEST(Extremes, NodesOnTheBoundaryCountHalfInAFourierTransform) {
  const auto U = ts::uniform_grid<double>({0}, {1}, {8}, {{{true, true}}});
  const auto F = ts::fourier_transform(U);
  const Exact at_zero = values_of(F(U.one())).back();
  EXPECT_NEAR(at_zero.real() * std::sqrt(2 * std::numbers::pi), 1, 1e-14);
  EXPECT_TRUE(all_close(values_of(F.inverse()(F(U.one()))), Exacts(8, 1), 1e-14));
}

TEST(Layouts, OfResultsFollowColumnMajorOperands) {
  using ts::Order;
  const auto f = ts::ones<double>({3, 4}, Order::fortran);
  const auto c = ts::ones<double>({3, 4});
  EXPECT_TRUE(ts::zeros_like(f).is_contiguous(Order::fortran));
  EXPECT_TRUE(ts::empty_like(f(slice({}, {}, 2))).is_contiguous(Order::fortran));
  EXPECT_TRUE(ts::eval(2 * f + c(0)).is_contiguous(Order::fortran));
  EXPECT_TRUE(ts::eval(f + c).is_contiguous());
  EXPECT_TRUE(ts::eval(f(whole, slice(0, 1)) + c(0)).is_contiguous());
}

/// The angles of `count` views, in radians.
std::vector<double> from_degrees(double first, double step, int count) {
  std::vector<double> angles(count);
  for (int k = 0; k < count; ++k) angles[k] = (first + step * k) * std::numbers::pi / 180;
  return angles;
}

template <class Beam>
double error_inside_a_disc(const Beam& beam) {
  const auto U = ts::uniform_grid<double>({64, 64});
  const auto A = ts::ray_transform(U, beam);
  const auto disc = ts::ellipse_phantom(U, {{1, {0.1, -0.1}, {0.6, 0.6}}}, {.samples = 4});
  const auto core = ts::ellipse_phantom(U, {{1, {0.1, -0.1}, {0.45, 0.45}}});
  return ts::max(ts::abs(ts::filtered_back_projection(A, A(disc)) - 1) * core);
}

TEST(UnevenScans, GiveADiscItsValue) {
  std::vector<double> stops;
  for (int stop = 0; stop < 30; ++stop)
    std::ranges::copy(from_degrees(6 * stop, 0.002, 10), std::back_inserter(stops));
  EXPECT_LT(error_inside_a_disc(ts::ParallelBeam{stops}), 0.05);
  EXPECT_LT(error_inside_a_disc(ts::ParallelBeam{from_degrees(0, 6.0001, 300)}), 0.05);

  const auto turn = from_degrees(0, 1, 360);
  for (const double side : {-1.0, 1.0}) {
    EXPECT_LT(error_inside_a_disc(ts::ParallelBeam{turn, {.bins = 64, .shift = 25 * side}}), 0.05);
    EXPECT_LT(error_inside_a_disc(ts::FanBeam{turn, 120, 80, {.bins = 60, .shift = 35 * side}}),
              0.05);
  }
  const auto without = [&](int second, int lost) {
    auto angles = turn;
    for (const int first : {second, 40})
      angles.erase(angles.begin() + first, angles.begin() + first + lost);
    return ts::FanBeam{angles, 120, 80};
  };
  EXPECT_LT(error_inside_a_disc(without(220, 6)), 0.05);
  EXPECT_LT(error_inside_a_disc(without(120, 25)), 0.05);
  EXPECT_ERROR(error_inside_a_disc(without(220, 25)), ValueError, "never measured");
  EXPECT_ERROR(error_inside_a_disc(ts::ParallelBeam{turn, {.bins = 8, .shift = 9}}), ValueError,
               "see the axis");
}

TEST(UnevenScans, NameAnEntryThatIsNotFinite) {
  const auto A =
      ts::ray_transform(ts::uniform_grid<double>({3, 8, 8}), ts::ParallelBeam{ts::even_angles(6)});
  const auto sinogram = A.range().one();
  sinogram.tensor()(2, 4, 7).assign(infinity);
  EXPECT_ERROR(ts::filtered_back_projection(A, sinogram), ValueError,
               "inf at view 4, bin 7 of slice 2");
}

TEST(Convolutions, ChooseTheFftWhereItIsFarFaster) {
  using ts::detail::is_faster_by_fft;
  EXPECT_TRUE(is_faster_by_fft({64, 64, 64}, {15, 11, 11}));
  EXPECT_FALSE(is_faster_by_fft({4096, 4096}, {1, 19}));
  EXPECT_FALSE(is_faster_by_fft({4, 4}, {101, 101}));

  const auto U = ts::uniform_grid<double>({80, 90});
  const auto x = ts::Generator(1).normal(U);
  const auto kernel = ts::Generator(2).normal<double>({21, 23});
  const auto by = [&](ts::ConvolutionMethod method) {
    return values_of(ts::convolution(U, kernel, {.method = method})(x));
  };
  EXPECT_EQ(values_of(ts::convolution(U, kernel)(x)), by(ts::ConvolutionMethod::fft));
  EXPECT_TRUE(
      all_close(by(ts::ConvolutionMethod::automatic), by(ts::ConvolutionMethod::direct), 1e-12));
}

TEST(Convolutions, KeepZerosFaintEntriesAndNansLocalByDefault) {
  const auto U = ts::uniform_grid<float>({80, 90});
  const auto A = ts::convolution(U, ts::ones<float>({21, 21}));
  ASSERT_TRUE(ts::detail::is_faster_by_fft(U.shape(), {21, 21}));
  for (const auto& blur : {A, A.adjoint()}) {
    for (const float dark : {0.0F, 0.03125F}) {
      for (const float bead : {1e8F, 3e38F, HUGE_VALF, std::nanf("")}) {
        const auto x = U.element(ts::full<float>(U.shape(), dark));
        x.tensor()(20, 20).assign(bead);
        const auto y = blur(x).tensor();
        const auto far = y(ts::slice(31, 70), ts::slice(10, 80));
        EXPECT_EQ(ts::count_nonzero(far != 441 * dark), 0) << bead;
        const auto near = y(ts::slice(10, 31), ts::slice(10, 31));
        EXPECT_TRUE(ts::allclose(near, ts::full<float>({21, 21}, bead), {.equal_nan = true}))
            << bead;
      }
    }
  }
}

}  // namespace
}  // namespace tests
