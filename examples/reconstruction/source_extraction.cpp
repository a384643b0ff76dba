// Finds the sources in a noisy map of the sky, by their wavelet coefficients.

#include "source_extraction.hpp"

#include "support/program.hpp"

using namespace examples;

namespace {

ts::Tensor<float> simulate_sky(ts::Index side, ts::Index sources) {
  ts::Generator generator(3);
  const auto centres = generator.uniform<float>(0.05, 0.95, {2, sources});
  const auto widths = generator.uniform<float>(0.008, 0.035, sources);
  const auto places = ts::linspace<float>(0, 1, side)(ts::whole, ts::newaxis);
  const auto profile = [&](int axis) {
    return ts::eval(ts::exp(-ts::square((places - centres(axis)) / widths)));
  };
  return ts::eval(ts::matmul(profile(0), profile(1).transpose()) +
                  generator.normal<float>(0, 0.4, {side, side}));
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  ts::Index scales = 5;
  double sigmas = 4;
  double tolerance = 0.05;
  bool counts_negative = false;
  const std::vector<Option> arguments{
      {"--image", &input, "PNG or .npy"},
      {"--scales", &scales, "Of the wavelet transform"},
      {"--sigmas", &sigmas, "The threshold, in units of each plane's noise"},
      {"--tolerance", &tolerance, "The share of a plane's peak that a source must reach"},
      {"--negative", &counts_negative, "Also finds negative sources"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(scales >= 1 && scales <= 32, "--scales must be from 1 to 32");
    const auto sky = input.empty() ? simulate_sky(256, 14) : load_grey(input);
    const auto U = ts::uniform_grid<float>(sky.shape());
    const ts::WaveletOptions wavelet{.scales = static_cast<int>(scales), .keep_coarse = false};
    const auto details = ts::undecimated_wavelet(U, wavelet)(U.element(sky));

    // The finest plane is nearly all noise. Transforming white noise gives the others' noise gains.
    const auto white =
        ts::undecimated_wavelet(U, wavelet)(U.element(ts::Generator(1).normal<float>(U.shape())));
    const auto gains = ts::std(white.tensor(), {1, 2}, ts::keepdims);
    const auto w = details.tensor();
    const float noise = ts::median(ts::abs(w(0))) / 0.6745F / gains(0).item();
    w *= (counts_negative ? ts::eval(ts::abs(w)) : w) > sigmas * noise * gains;

    const auto masks = source_masks(w, tolerance, counts_negative);
    w *= masks;
    const auto sources = ts::wavelet_recomposition(U, wavelet)(details).tensor();
    results.save("masks", masks);
    results.save("sources", sources);
    results.draw({stretched(sky), stretched(sources)});
  });
}
