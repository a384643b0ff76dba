// Reconstructs a complex MR image from undersampled k-space.

#include "mri.hpp"

#include "support/program.hpp"

using namespace examples;

namespace {

using Complex = ts::complex<float>;

/// A phantom with a smooth phase, and about a third of its rows, the middle ones among them.
ts::Tensor<Complex> simulate_k_space(ts::Index side) {
  const auto U = ts::uniform_grid<Complex>({-1, -1}, {1, 1}, {side, side});
  const auto image =
      ts::shepp_logan(U).tensor() * ts::exp(Complex(0, 2) * U.coordinate(0) * U.coordinate(1));
  const auto spectrum = ts::fftshift(ts::fft2(ts::ifftshift(image), {.norm = ts::FftNorm::ortho}));
  const auto chance = 0.08 / ts::abs(U.coordinate(0)) + 0.05;
  return ts::eval(spectrum * (ts::Generator(1).uniform<float>({side, 1}) < chance));
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  double weight = 0.005;
  ts::Index iterations = 400;
  const std::vector<Option> arguments{
      {"--k-space", &input,
       ".npy, with frequency 0 in the middle and 0 where nothing was measured"},
      {"--weight", &weight, "More gives a smoother image"},
      {"--iterations", &iterations, "Steps of the solver"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto k_space = input.empty() ? simulate_k_space(256) : load_array<Complex>(input);
    const auto image = reconstruct_mri(k_space, weight, iterations);

    results.save("image", image);
    if (image.rank() != 2) return;
    const auto modulus = [](const ts::Tensor<Complex>& z) {
      return stretched(ts::eval(ts::sqrt(ts::abs(z))));
    };
    results.draw({modulus(reconstruct_mri(k_space, weight, 0)), modulus(image)});
  });
}
