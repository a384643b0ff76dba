// Reconstructs a complex MR image from the undersampled k-space of several coils.

#include "mri.hpp"

#include "support/program.hpp"

using namespace examples;

namespace {

using Complex = ts::complex<float>;

/// A phantom with a smooth phase amid eight coils, and a quarter of the rows, with all in the
/// middle.
ts::Tensor<Complex> simulate_k_space(ts::Index side) {
  const auto U = ts::uniform_grid<Complex>({-1, -1}, {1, 1}, {side, side});
  const auto x = U.coordinate(0);
  const auto y = U.coordinate(1);
  const auto angles =
      ts::eval(std::numbers::pi_v<float> / 4 * ts::arange<float>(8)).reshape({8, 1, 1});
  const auto nearness = ts::eval(x * ts::cos(angles) + y * ts::sin(angles));
  const auto S = ts::multiplication(U, ts::exp(Complex(1, 1) * nearness + Complex(0, 2) * x * y));
  const auto spectra = ts::centred_fourier_transform(S.range())(S(ts::shepp_logan(U)));
  const auto chance = 0.06 / ts::abs(x) + 0.03;
  return ts::eval(spectra.tensor() * (ts::Generator(1).uniform<float>({side, 1}) < chance));
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  double weight = 0.002;
  ts::Index iterations = 100;
  const std::vector<Option> arguments{
      {"--k-space", &input,
       ".npy of (coils, rows, columns), centred, and 0 where nothing was measured"},
      {"--weight", &weight, "More gives a smoother image"},
      {"--iterations", &iterations, "Steps of the solver"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    auto k_space = input.empty() ? simulate_k_space(256) : load_array<Complex>(input);
    if (k_space.rank() < 3) k_space = k_space(ts::newaxis);
    const auto image = reconstruct_mri(k_space, weight, iterations);

    results.save("image", image);
    if (image.rank() != 2) return;
    const auto modulus = [](const ts::Tensor<Complex>& z) {
      return stretched(ts::eval(ts::sqrt(ts::abs(z))));
    };
    results.draw({modulus(reconstruct_mri(k_space, weight, 0)), modulus(image)});
  });
}
