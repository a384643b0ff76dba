#include "promise.hpp"

namespace promise {
namespace {

using Any = ts::AnyOperator<double>;
static_assert(ts::Mapping<Any> && std::same_as<Any::domain_type, Space> &&
              std::same_as<Any::range_type, Space>);

/// A(x) for the x with these entries.
template <class A>
auto at(const A& op, const Values& x) {
  return op(op.domain().element(x));
}

TEST(ApiOperators, Interface) {
  const Space W = Space({2}).with_weights(list({1, 4}));
  const ts::Operator<double> A =
      ts::matrix_operator(square(), W, W, ts::MatrixOperatorOptions{.axis = 0});
  EXPECT_TRUE(A.is_linear() && A.is_affine() && A.domain() == A.range());
  EXPECT_TRUE(has(at(A.adjoint(), {0, 1}), {12, 4}));
  EXPECT_TRUE(has(at(A.conj_transpose(), {0, 1}), {3, 4}));
  EXPECT_TRUE(has(at(A.inverse(), {3, 7}), {1, 1}));
  const auto out = W.empty();
  A.apply(W.one(), out);
  A.derivative(out).apply(2, W.one(), -1, out);
  EXPECT_TRUE(has(out, {3, 7}));

  const ts::CheckResult check =
      ts::check_adjoint(A, ts::CheckOptions{.trials = 1, .tolerance = 1e-9, .seed = 1});
  EXPECT_TRUE(check && check.error <= check.tolerance) << check;
  EXPECT_EQ(ts::scaling(W, -3).known_norm(), 3);
  const ts::OperatorNormOptions options{.max_applications = 20, .tolerance = 0, .seed = 1};
  EXPECT_NEAR(ts::operator_norm(ts::identity(W) + ts::identity(W), options), 2, 1e-12);
}

TEST(ApiOperators, Algebra) {
  const Space X({1});
  const Any A = ts::scaling(X, 2);
  const Any B = ts::multiplication(X, list({3}));
  EXPECT_TRUE(has(at(-A + 2 * B - A * B + X.one() * A - X.one(), {1}), {-1}));
  EXPECT_TRUE(has(at(ts::entrywise_product(A, B), {2}), {24}));
  EXPECT_TRUE(has(at(ts::with_inverse(A, ts::zero_operator(X, X)).inverse(), {1}), {0}));
  EXPECT_TRUE(has(at(ts::block_column(A, B), {1}), {2, 3}));
  EXPECT_TRUE(has(at(ts::block_row(A, B), {1, 1}), {5}));
  EXPECT_TRUE(has(at(ts::block_diagonal(A, B), {1, 2}), {2, 6}));
  EXPECT_TRUE(has(at(ts::block_operator(ts::BlockRows<double>{{A, B}, {{}, A}}), {1, 1}), {5, 2}));
  EXPECT_TRUE(has(at(ts::component_projection(ts::power_space(X, 2), 1), {4, 5}), {5}));
}

TEST(ApiOperators, OwnOnes) {
  const Space X({1});
  const auto copy = [](auto x, auto out, const ts::Slab& slab) {
    EXPECT_EQ(slab.global_offset(), 0);
    out.assign(x);
    slab.all_reduce(out);
  };
  const auto A = ts::linear_operator(X, X, copy, copy);
  EXPECT_TRUE(has(at(A.adjoint(), {3}), {3}));
  EXPECT_TRUE(ts::check_derivative(
      ts::nonlinear_operator(X, X, copy, [=](auto /*x*/) { return Any(A); }), X.one()));
  EXPECT_TRUE(has(at(ts::entrywise_operator(X, ts::square), {3}), {9}));
  EXPECT_TRUE(has(at(ts::power_operator(X, 3), {2}), {8}));
}

TEST(ApiOperators, PartsOfEachPoint) {
  const Space X({1});
  const auto z = X.complex_space().element({Complex(3, 4)});
  EXPECT_TRUE(has(ts::real_part(z.space())(z), {3}));
  EXPECT_TRUE(has(ts::imag_part(z.space())(z), {4}));
  EXPECT_TRUE(has(ts::modulus(z.space())(z), {5}));
  EXPECT_TRUE(has(at(ts::complex_embedding(X), {2}).real(), {2}));

  const Space V = ts::power_space(X, 2);
  EXPECT_TRUE(has(at(ts::pointwise_sum(V, ts::PointwiseOptions{.weights = {1, 2}}), {3, 4}), {11}));
  EXPECT_TRUE(has(at(ts::pointwise_inner(V.one()), {3, 4}), {7}));
  EXPECT_TRUE(
      has(at(ts::pointwise_norm(V, ts::PointwiseNormOptions{.exponent = 2, .weights = {}}), {3, 4}),
          {5}));
}

TEST(ApiOperators, Differences) {
  const Space X({4});
  const Values f{1, 4, 9, 16};
  const auto slope = [&](ts::Differencing method, ts::Pad pad = ts::Pad::constant) {
    return ts::partial_derivative(
        X, 0,
        ts::DifferenceOptions{.method = method, .pad = pad, .pad_value = 0, .channel_weights = {}});
  };
  using enum ts::Differencing;
  EXPECT_TRUE(has(at(slope(backward), f), {1, 3, 5, 7}));
  EXPECT_TRUE(has(at(slope(staggered), f), {3, 5, 7, -16}));
  EXPECT_TRUE(has(at(slope(forward, ts::Pad::order0), f), {3, 5, 7, 0}));
  EXPECT_TRUE(has(at(slope(forward, ts::Pad::order1), f), {3, 5, 7, 7}));
  EXPECT_TRUE(has(at(slope(central, ts::Pad::order2), f), {2, 4, 6, 8}));
  for (const auto& pads : {std::pair{ts::Pad::order0, ts::Pad::order0_adjoint},
                           {ts::Pad::order1, ts::Pad::order1_adjoint},
                           {ts::Pad::order2, ts::Pad::order2_adjoint},
                           {ts::Pad::symmetric, ts::Pad::symmetric_adjoint}}) {
    EXPECT_TRUE(has(at(slope(forward, pads.first).adjoint() + slope(backward, pads.second), f),
                    {0, 0, 0, 0}));
  }
  const auto G = ts::gradient(X);
  EXPECT_TRUE(has(at(ts::divergence(G.range(), {.method = backward}) * G, f), {3, 2, 2, -23}));

  const std::vector<ts::StencilTerm<double>> terms{{{1}, 1}, {{0}, -1 * X.one()}};
  EXPECT_TRUE(has(at(ts::stencil_operator(X, terms, ts::StencilOptions{.pad = ts::Pad::edge}), f),
                  {3, 5, 7, 0}));
  EXPECT_TRUE(has(at(ts::symmetrized_gradient(G.range()), f), {3, 5, 7, -16}));

  const auto curved = [&](ts::LaplacianBoundary boundary) {
    return at(ts::laplacian(X,
                            ts::LaplacianOptions{
                                .pad = ts::Pad::constant, .pad_value = 0, .boundary = boundary}),
              f);
  };
  EXPECT_TRUE(has(curved(ts::LaplacianBoundary::padded), {2, 2, 2, -23}));
  EXPECT_TRUE(has(curved(ts::LaplacianBoundary::second_order), {0, 2, 2, 0}));
  EXPECT_TRUE(has(curved(ts::LaplacianBoundary::curvature), {0, 2, 2, 0}));
}

TEST(ApiOperators, Rearranging) {
  const Space X({1, 2});
  EXPECT_TRUE(has(at(ts::sampling(X, {1, 1}), {5, 6}), {6, 6}));
  const ts::ResizingOptions options{.pad = ts::Pad::edge, .offset = {0, 1}};
  EXPECT_TRUE(has(at(ts::resizing(X, {1, 3}, options), {5, 6}), {5, 5, 6}));
  EXPECT_TRUE(has(at(ts::right_multiplication(square(), X), {1, 1}), {4, 6}));
  const ts::Indices<> columns(ts::ones<int>({1, 1}));
  EXPECT_TRUE(
      has(at(ts::indexed_multiplication(ts::ones<double>({1, 1, 1}), columns, X), {5, 6}), {-6}));
}

TEST(ApiOperators, Filters) {
  const Space X({3});
  for (const auto method : {ts::ConvolutionMethod::direct, ts::ConvolutionMethod::fft,
                            ts::ConvolutionMethod::automatic}) {
    const ts::ConvolutionOptions options{.pad = ts::Pad::constant, .method = method};
    EXPECT_TRUE(has(at(ts::convolution(X, list({1, 2, 3}), options), {0, 1, 0}), {1, 2, 3}));
  }
  EXPECT_TRUE(has(at(ts::separable_convolution(X, {list({2})}), {0, 1, 0}), {0, 2, 0}));
  const ts::WaveletOptions wavelet{.scales = 1, .skipped = 0, .keep_coarse = true};
  EXPECT_TRUE(has(
      at(ts::wavelet_recomposition(X, wavelet) * ts::undecimated_wavelet(X, wavelet), {1, 2, 4}),
      {1, 2, 4}));
}

TEST(ApiOperators, Fourier) {
  const ts::DiscreteFourierOptions discrete{
      .axes = 0, .sign = ts::FourierSign::plus, .half_complex = false};
  EXPECT_TRUE(has(at(ts::discrete_fourier_transform(Space({4}), discrete), {0, 1, 0, 0}).imag(),
                  {0, 1, 0, -1}));
  const ts::FourierOptions options{
      .axes = 0, .sign = ts::FourierSign::minus, .half_complex = true, .shifted = {true}};
  const auto spectrum = at(ts::fourier_transform(ts::uniform_grid<double>(2), options), {1, 1});
  EXPECT_NEAR(spectrum(-1).item().real(), 2 / std::sqrt(2 * std::numbers::pi), 1e-12);
}

TEST(ApiOperators, Tomography) {
  const Space U = ts::uniform_grid<double>({3, 3});
  const ts::Detector middle{.bins = 1, .bin_width = 1, .shift = 0};
  const ts::ParallelBeam beam{.angles = ts::even_angles(2), .detector = middle};
  const ts::RayTransform<double> A = ts::ray_transform(U, beam);
  EXPECT_TRUE(has(A(U.one()), {3, 3}));
  const ts::FanBeam fan{
      .angles = {0}, .source_distance = 9, .detector_distance = 9, .detector = middle};
  EXPECT_TRUE(has(ts::ray_transform(U, fan)(U.one()), {3}));

  using enum ts::RampWindow;
  double sharper = HUGE_VAL;
  for (const auto window : {ram_lak, shepp_logan, cosine, hann}) {
    const ts::FbpOptions options{.window = window, .cutoff = 1};
    const double peak = ts::filtered_back_projection(A, A.range().one(), options)(1, 1).item();
    EXPECT_LT(peak, sharper);
    sharper = peak;
  }
}

}  // namespace
}  // namespace promise
