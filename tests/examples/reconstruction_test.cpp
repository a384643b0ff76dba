#include "reconstruction/deblur.hpp"
#include "reconstruction/decomposition.hpp"
#include "reconstruction/mri.hpp"
#include "reconstruction/source_extraction.hpp"
#include "reconstruction/sparse_view_ct.hpp"
#include "reconstruction/tgv.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(ReconstructionExamples, Doubles);

const std::vector<ts::Ellipse> two_blobs{{0.5, {0, 0}, {0.8, 0.6}, 0.3},
                                         {0.5, {0.2, 0.1}, {0.3, 0.2}}};

template <class A, class B>
double error_of(const A& x, const B& truth) {
  return ts::nrm2(ts::eval(x - truth)) / ts::nrm2(truth);
}

// Total variation recovers an image with few edges from far fewer data than it has pixels.

TYPED_TEST(ReconstructionExamples, CtRecoversAPhantomFromFewViews) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({45, 47});
  const auto truth = ts::ellipse_phantom(U, two_blobs);
  const auto A = ts::ray_transform(U, ts::ParallelBeam{ts::even_angles(11)});
  EXPECT_GT(error_of(ts::filtered_back_projection(A, A(truth)), truth), 0.2);
  EXPECT_LT(error_of(examples::reconstruct_ct(A, A(truth), {0.003, 2000}), truth), 0.02);
}

TYPED_TEST(ReconstructionExamples, DeblurringRestoresEdges) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({45, 47});
  const auto truth = ts::ellipse_phantom(U, two_blobs);
  const auto kernel = ts::eval(ts::tril(ts::ones<T, Exec>({5, 5})) / 15);
  const auto blurred = examples::blur(U.shape(), kernel)(truth).tensor();
  EXPECT_GT(error_of(blurred, truth.tensor()), 0.2);
  EXPECT_LT(error_of(examples::deblur(blurred, kernel, {1e-4, 500}), truth.tensor()), 0.02);
}

// A ramp costs nothing, so it is its own minimiser.
TYPED_TEST(ReconstructionExamples, TgvKeepsARampAndRemovesItsNoise) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({21, 25});
  const auto ramp = U.element(0.02 * U.coordinate(0) + 0.01 * U.coordinate(1)).tensor();
  EXPECT_LT(error_of(examples::denoise_by_tgv(ramp, 0.1, 1500), ramp), 1e-3);
  const auto noisy = ts::eval(ramp + 0.1 * this->random(U.shape()));
  EXPECT_LT(error_of(examples::denoise_by_tgv(noisy, 0.1, 1500), ramp),
            0.2 * error_of(noisy, ramp));
}

TYPED_TEST(ReconstructionExamples, MriRecoversAnImageFromAThirdOfEachCoilsSpectrum) {
  USING_TYPES;
  using Complex = ts::complex<T>;
  const auto U = ts::uniform_grid<Complex, Exec>({-1, -1}, {1, 1}, {45, 46});
  const auto truth = ts::ellipse_phantom(U, two_blobs).tensor();
  // Their squares add up to 1.
  const auto angle = ts::eval(U.coordinate(0) + 0 * U.coordinate(1));
  const auto phase = ts::eval(ts::exp(Complex(0, 2) * U.coordinate(1)));
  const auto coils = ts::empty<Complex, Exec>({4, 45, 46});
  for (int k = 0; k < 4; ++k)
    coils(k).assign(ts::cos(angle + static_cast<T>(k * std::numbers::pi / 4)) *
                    (k % 2 == 0 ? phase : ts::ones_like(phase)) / std::sqrt(T(2)));
  const auto is_measured = ts::eval(this->random(truth.shape()) > 0.5);
  is_measured(slice(15, 30), slice(16, 31)).assign(true);
  const auto k_space = ts::fftshift(
      ts::fft2(ts::ifftshift(coils * truth, {1, 2}), {.norm = ts::FftNorm::ortho}), {1, 2});
  k_space *= is_measured;
  const auto error_after = [&](Index iterations) {
    return error_of(ts::eval(ts::abs(examples::reconstruct_mri(k_space, 1e-3, iterations))),
                    ts::eval(ts::abs(truth)));
  };
  EXPECT_LT(error_after(200), error_after(0) / 2);
}

TYPED_TEST(ReconstructionExamples, DecompositionMatchesTheWorkedAnswers) {
  USING_TYPES;
  const auto after = [](Index iterations, const auto& d,
                        examples::DecompositionModel<T, Exec> model) {
    model.max_iterations = iterations;
    model.tolerance = 0;
    return examples::decompose(d, model);
  };
  const auto d4 = this->tensor({1, 1, 4}, {1, -1, 5, 3});
  const examples::DecompositionModel<T, Exec> plain{this->tensor({4, 1}, {0.5, -0.5, 0.5, -0.5}),
                                                    0.5};
  const auto without = after(1000, d4, plain);
  EXPECT_NEAR(without.energies.back(), 1.875, 5e-7);
  EXPECT_TRUE(rounds_to(without.smooth, {0.25, 0.25, 3.75, 3.75}));
  EXPECT_TRUE(rounds_to(without.coefficients, {2}));
  EXPECT_TRUE(rounds_to(without.normal, {0.75, -1.25, 1.25, -0.75}));

  const auto d6 = this->tensor({1, 1, 6}, {1, -1, 7, -1, 1, -1});
  const examples::DecompositionModel<T, Exec> robust{
      ts::eval(this->tensor({6, 1}, {1, -1, 1, -1, 1, -1}) / std::sqrt(6)), 1,
      ts::full_like(d6, 0.5)};
  const auto with = after(1000, d6, robust);
  EXPECT_NEAR(with.energies.back(), 2.8125, 5e-7);
  EXPECT_TRUE(rounds_to(with.smooth, Exacts(6, 0.125)));
  EXPECT_TRUE(rounds_to(with.sparse, {0, 0, 5.25, 0, 0, 0}));
  EXPECT_TRUE(rounds_to(with.coefficients, {2.755676}));
  EXPECT_EQ(examples::decompose(d6, robust).energies.size(), 103)
      << "calm three times running, after 100";
}

TYPED_TEST(ReconstructionExamples, DecompositionKeepsPinnedVoxels) {
  USING_TYPES;
  const auto d = this->random({3, 31, 33});
  const auto pins = ts::full_like(d, not_a_number);
  pins(0).assign(0);
  pins(2).assign(d(2));
  const auto parts =
      examples::decompose<T, Exec>(d, {ts::qr(this->random({d.size(), 2})).q, 0.1,
                                       ts::full_like(d, 0.2), ts::flip(pins, 0), pins, 20});
  EXPECT_TRUE(equals(parts.sparse(slice(0, 3, 2)), values_of(pins(slice(0, 3, 2)))));
  EXPECT_TRUE(equals(parts.smooth(slice(2, {}, -2)), values_of(pins(slice(0, 3, 2)))));
  EXPECT_GT(ts::nrm2(parts.sparse(1)), 0);
}

TYPED_TEST(ReconstructionExamples, SourceExtractionMatchesTheWorkedAnswer) {
  const auto planes = this->tensor({2, 3, 5}, {5, 0, 0, 0, 6, 0, 1, 0, 0, 0, 0, 0, 0, 4, 0,
                                               8, 2, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0});
  const auto kept = [](const auto& w, bool counts_negative) {
    return ts::flatnonzero(examples::source_masks(w, 0.5, counts_negative));
  };
  EXPECT_TRUE(equals(kept(planes, false), {0, 6, 15, 16}));
  EXPECT_TRUE(equals(kept(ts::eval(-planes), true), {0, 6, 15, 16}));
  EXPECT_TRUE(equals(kept(ts::eval(-planes), false), {}));
  EXPECT_TRUE(equals(kept(ts::zeros_like(planes), false), {}));
}

}  // namespace
}  // namespace tests
