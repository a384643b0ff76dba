// The snippets of the README, the tutorial, and the pages from spaces to solvers. See snippets.py.

#include "folder.hpp"
#include "support.hpp"

namespace tests {
namespace {

using ManualProblems = Typed<Config<double, ts::Device>>;

namespace readme {

int main(int argc, char** argv) {
  ts::Runtime runtime(argc, argv);
  auto picture = ts::load_png<float>("data/camera.png");

  auto U = ts::uniform_grid<float>(picture.shape());
  auto x = U.element(picture);
  auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  auto f = 0.5 * ts::l2_squared(U).translated(x.copy());
  auto g = 0.1 * ts::group_l1(G.range());
  ts::pdhg(x, f, g, G, {.max_iterations = 500});

  ts::save_png("denoised.png", x);
  return 0;
}

}  // namespace readme

TEST_F(ManualProblems, Readme) {
  const WorkingFolder folder;
  fs::create_directory("data");
  ts::save_png("data/camera.png", tensor({1, 2}, {0, 1}));
  readme::main(0, nullptr);
  // Each side of a lone jump gives way by the weight.
  EXPECT_TRUE(all_close(values_of(ts::load_png<double>("denoised.png")), {0.1, 0.9}, 1 / 255.0));
}

TEST_F(ManualProblems, Tutorial) {
  const WorkingFolder folder;
  int argc = 0;
  char** argv = nullptr;

  const ts::Runtime runtime(argc, argv);
  const auto a = ts::tensor<float>({2, 3}, {1, 2, 3, 4, 5, 6});
  const auto b = ts::zeros<float>({2, 3});
  b.assign(a * a - 1);
  b(ts::whole, 0).assign(7);
  std::cout << b << '\n' << ts::sum(b) << '\n';
  EXPECT_EQ(ts::sum(b), 84);

  const auto U = ts::uniform_grid<float>({-1, -1}, {1, 1}, {96, 96});
  const auto head = ts::shepp_logan(U);
  std::cout << ts::norm(U.one()) << '\n';
  EXPECT_FLOAT_EQ(ts::norm(U.one()), 2);

  const auto A = ts::ray_transform(U, ts::ParallelBeam{ts::even_angles(24)});
  const auto sinogram = A(head);
  const auto streaked = ts::filtered_back_projection(A, sinogram);

  const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  const auto misfit = 0.5 * ts::l2_squared(A.range()).translated(sinogram);
  const auto variation = 1e-4 * ts::group_l1(G.range());

  const auto x = U.zero();
  ts::pdhg(x, ts::nonnegativity(U), {{misfit, A}, {variation, G}}, {.max_iterations = 300});
  std::cout << ts::dist(streaked, head) << " became " << ts::dist(x, head) << '\n';
  ts::save_png("head.png", x);
  EXPECT_LT(ts::dist(x, head), ts::dist(streaked, head) / 2);
}

TEST_F(ManualProblems, Spaces) {
  auto X = ts::TensorSpace<double>({2}).with_weights(ts::tensor<double>({2}, {1, 4}));
  auto x = X.element({3, -1});
  auto y = X.one(), out = X.zero();
  ts::lincomb(2.0, x, -1.0, y, out);
  double n = ts::norm(x), d = ts::dist(x, y), s = ts::inner(x, y);
  auto z = ts::eval(x * x + y);
  auto tail = x(ts::slice(1, 2));

  EXPECT_TRUE(equals(out, {5, -3}));
  EXPECT_TRUE(near(n, std::sqrt(13.0)));
  EXPECT_TRUE(near(d, std::sqrt(20.0)));
  EXPECT_EQ(s, -1);
  EXPECT_TRUE(equals(z, {10, 2}));
  EXPECT_EQ(ts::norm(tail), 2);

  auto H = X.with_inner([](auto x, auto y) { return 2 * ts::sum(x * y); });
  EXPECT_EQ(ts::norm(H.one()), 2);
}

TEST_F(ManualProblems, GridsAndProducts) {
  auto U = ts::uniform_grid<float>({0, 0}, {1, 2}, {64, 128});
  auto pixels = ts::uniform_grid<float>({512, 512});
  auto B = ts::uniform_grid<double>({0}, {1}, {3}, {.nodes_on_boundary = {{true, true}}});
  auto side = U.cell_side(0);
  auto nodes = U.nodes(1);
  auto weights = B.weights();

  EXPECT_EQ(pixels.cell_side(1), 1);
  EXPECT_EQ(side, 1 / 64.0);
  EXPECT_EQ(nodes(0).item(), 1 / 128.0);
  EXPECT_TRUE(equals(weights, {0.25, 0.5, 0.25}));

  auto V = ts::power_space(U, 2);
  auto W = ts::power_space(U, {3, 4});
  auto P = ts::product_space({U, V});
  auto part = P.zero().part(1).part(0);

  EXPECT_EQ(V.shape(), ts::Shape(2, 64, 128));
  EXPECT_EQ(W.shape(), ts::Shape(3, 4, 64, 128));
  EXPECT_EQ(part.space(), U);
}

TEST_F(ManualProblems, OperatorAlgebra) {
  const auto U = ts::uniform_grid<double>({1, 2});
  const auto kernel = tensor({1, 1}, {2});
  const auto x = U.element({0, 1});

  auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  auto A = ts::convolution(U, kernel);
  auto normal = A.adjoint() * A + 0.1 * (G.adjoint() * G);
  auto y = normal(x);

  EXPECT_TRUE(near(y, {-0.1, 4.1}));
}

TEST_F(ManualProblems, Channels) {
  const auto U = ts::uniform_grid<double>({1, 2});
  const auto picture = tensor({1, 2, 3}, {0, 0, 0, 10, 0, 40});

  auto C = ts::power_space(U, 3);
  auto x = C.element(ts::moveaxis(picture, -1, 0));
  auto G = ts::gradient(C, {.pad = ts::Pad::symmetric, .channel_weights = {0.3, 0.6, 0.1}});
  auto g = ts::nuclear_norm(G.range());

  EXPECT_TRUE(near(g(G(x)), std::hypot(0.3 * 10, 0.1 * 40)));
}

TEST_F(ManualProblems, Stencils) {
  const auto U = ts::uniform_grid<float>({2, 2});
  const auto speed = U.element({1, 2, 3, 4});

  auto upwind = ts::stencil_operator(U, {{{0, 0}, speed}, {{0, -1}, -speed}, {{1, 0}, 0.5}},
                                     {.pad = ts::Pad::periodic});
  EXPECT_TRUE(equals(upwind(U.element({2, 4, 8, 16})), {2, 12, -23, 34}));
}

TEST_F(ManualProblems, OwnOperatorsAndFunctionals) {
  const Space X({2, 2});
  const Space Y({2});

  auto first_row = ts::linear_operator(
      X, Y, [](auto x, auto out) { out.assign(x(0)); },
      [](auto y, auto out) {
        out.assign(0);
        out(0).assign(y);
      });

  auto cube = ts::nonlinear_operator(
      X, X, [](auto x, auto out) { out.assign(x * x * x); },
      [](auto x) { return ts::multiplication(x.space(), 3 * x * x); });

  std::cout << ts::check_adjoint(first_row) << '\n' << ts::check_derivative(cube, X.one()) << '\n';
  EXPECT_TRUE(ts::check_adjoint(first_row));
  EXPECT_TRUE(ts::check_derivative(cube, X.one()));

  auto f = ts::custom_functional(
      X, {.value = [](const auto& x) { return ts::sum(ts::exp(x)); },
          .partial_derivatives = [](const auto& x, const auto& out) { out.assign(ts::exp(x)); }});
  bool is_right = bool(ts::check_derivative(f, X.one()));
  EXPECT_TRUE(is_right);
}

TEST_F(ManualProblems, Imaging) {
  auto U = ts::uniform_grid<float>({512, 512});
  auto A = ts::ray_transform(U, ts::ParallelBeam{ts::even_angles(360)});
  auto sinogram = A(ts::shepp_logan(U));
  auto image = ts::filtered_back_projection(A, sinogram);
  EXPECT_NEAR(image.tensor()(256, 256).item(), 0.2, 0.01);  // the brain

  auto F = ts::ray_transform(U, ts::FanBeam{.angles = ts::even_angles(720, 2 * std::numbers::pi),
                                            .source_distance = 1000,
                                            .detector_distance = 500,
                                            .detector = {.bins = 800, .bin_width = 1.5}});
  EXPECT_EQ(F.range().shape(), ts::Shape(720, 800));

  const auto& x = image;
  auto W = ts::undecimated_wavelet(U, {.scales = 5});
  auto planes = W(x);
  auto same = W.inverse()(planes);
  EXPECT_EQ(planes.shape(), ts::Shape(6, 512, 512));
  EXPECT_TRUE(all_close(values_of(same), values_of(x), 1e-6));
}

TEST_F(ManualProblems, Cones) {
  auto U = ts::uniform_grid<float>({64, 64, 64});
  ts::ConeBeam beam{.angles = ts::even_angles(90, 2 * std::numbers::pi),
                    .source_distance = 200,
                    .detector_distance = 100,
                    .detector = {.rows = 120, .bins = 150}};
  auto A = ts::ray_transform(U, beam);
  auto views = A(U.one());
  auto volume = ts::filtered_back_projection(A, views);
  EXPECT_NEAR(ts::mean(volume.tensor()(32, slice(20, 44), slice(20, 44))), 1, 0.01);

  auto H = ts::uniform_grid<float, ts::Host>(U.shape());
  auto B = ts::ray_transform(H, beam, ts::Streamed<ts::Device>{.bytes = 1 << 30});
  EXPECT_EQ(B.range().shape(), views.shape());
}

TEST_F(ManualProblems, FromCountsToAVolume) {
  const WorkingFolder folder;
  const auto angles = ts::even_angles(90);
  const auto head = ts::shepp_logan(ts::uniform_grid<float>({48, 48}), {.samples = 3});
  const auto sinogram = ts::ray_transform(head.space(), ts::ParallelBeam{angles, {60, 1, 2}})(head);
  const auto counts = ts::eval(10 + 90 * ts::exp(-sinogram.tensor()(whole, ts::newaxis) / 10));
  const auto flats = ts::full<float>({1, 60}, 100);
  const auto darks = ts::full<float>({1, 60}, 10);

  auto views = ts::attenuation(counts, flats, darks);
  ts::remove_rings(views, {.width = 1});
  double centre = ts::find_centre(views, angles).bin;
  ts::Detector detector{.bins = 60, .shift = (60 - 1) / 2.0 - centre};
  EXPECT_NEAR(detector.shift, 2, 0.25);

  ts::save_array("volume.npy", ts::ones<float>({30, 4, 5}));
  ts::StoredArray stored = ts::open_array("volume.npy");
  ts::ArrayWriter<float> writer("twice.npy", stored.shape());
  for (ts::Index first = 0; first < stored.shape()[0]; first += 16)
    writer.append(2 * stored.read<float>({ts::slice(first, first + 16)}));
  writer.commit();
  EXPECT_EQ(ts::sum(ts::load_npy<float>("twice.npy")), 1200);
}

TEST_F(ManualProblems, MagneticResonance) {
  using Complex = ts::complex<float>;
  const auto U = ts::uniform_grid<Complex>({9, 14});
  const auto sensitivities = ts::full<Complex>({4, 9, 14}, Complex(0.3, 0.4));
  const auto mask = ts::ones<bool>({9, 14});
  const auto truth = ts::Generator(1).normal(U);
  const auto k_space = ts::fftshift(
      ts::fft2(ts::ifftshift(sensitivities * truth.tensor(), {1, 2}), {.norm = ts::FftNorm::ortho}),
      {1, 2});
  const auto x = U.zero();

  auto S = ts::multiplication(U, sensitivities);
  auto A = ts::multiplication(S.range(), mask) * ts::centred_fourier_transform(S.range()) * S;
  auto W = ts::orthogonal_wavelet(U, "db4");
  auto misfit = 0.5 * ts::l2_squared(A.range()).translated(A.range().element(k_space)) * A;
  ts::fista(x, 0.01 * ts::l1(U) * W, misfit, {.max_iterations = 100});

  // A is an isometry here, so the solution shrinks the truth's coefficients.
  const auto coefficients = W(truth).tensor();
  EXPECT_TRUE(all_close(values_of(W(x)),
                        values_of(coefficients * ts::maximum(1 - 0.01F / ts::abs(coefficients), 0)),
                        1e-4));
}

TEST_F(ManualProblems, Solvers) {
  const auto U = ts::uniform_grid<float>({1, 2});
  const auto noisy = U.element({0, 1});

  auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  auto f = 0.5 * ts::l2_squared(U).translated(noisy);
  auto g = 0.1 * ts::group_l1(G.range());
  auto u = noisy.copy();
  auto report = ts::pdhg(u, f, g, G, {.max_iterations = 500, .tolerance = 1e-5}, ts::ProgressBar());
  EXPECT_TRUE(report.fused);
  EXPECT_TRUE(all_close(values_of(u), {0.1, 0.9}, 1e-3));

  const auto at_once = u.copy();
  ts::pdhg(at_once, f, g, G, {.max_iterations = 500});
  ts::SolverState state;
  ts::pdhg(u, f, g, G, {.max_iterations = 200, .state = &state});
  ts::pdhg(u, f, g, G, {.max_iterations = 300, .state = &state});
  EXPECT_TRUE(all_close(values_of(u), values_of(at_once), 1e-6));

  const WorkingFolder folder;
  state.save("run.checkpoint");
  ts::SolverState later;  // perhaps in another job
  later.load("run.checkpoint", u);
  EXPECT_EQ(later.iterations(), state.iterations());

  for (double weight : {0.4, 0.2, 0.1}) {
    ts::pdhg(u, f, weight * ts::group_l1(G.range()), G, {.tolerance = 1e-4, .state = &state});
  }
  auto y = state.dual(G.range());
  EXPECT_TRUE(all_close(values_of(y), {0, 0, 0.1, 0}, 1e-4));
}

TEST_F(ManualProblems, Callbacks) {
  const auto U = ts::uniform_grid<float>({32, 32});
  const auto u = ts::Generator(1).uniform(U);
  const auto G = ts::gradient(U);
  const auto f = 0.5 * ts::l2_squared(U).translated(u.copy());
  const auto g = ts::group_l1(G.range());

  ::testing::internal::CaptureStdout();
  auto show = [](const auto& x, const ts::Progress& progress) {
    std::cout << progress.iteration << ": " << ts::norm(x) << '\n';
  };
  ts::pdhg(u, f, g, G, {.max_iterations = 250}, ts::every(100, show));  // after 100, 200 and 250
  EXPECT_EQ(std::ranges::count(::testing::internal::GetCapturedStdout(), '\n'), 3);
}

}  // namespace
}  // namespace tests
