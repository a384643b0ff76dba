// Denoises by total generalised variation (TGV), which keeps smooth shading.

#include "tgv.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  double weight = 0.08;
  ts::Index iterations = 500;
  const std::vector<Option> arguments{{"--image", &input, "A noisy PNG or .npy"},
                                      {"--weight", &weight, "More gives a smoother image"},
                                      {"--iterations", &iterations, "Steps of the solver"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto noisy = load_grey(input);
    if (input.empty()) noisy += ts::Generator(1).normal<float>(0, 0.08, noisy.shape());
    const auto clean = denoise_by_tgv(noisy, weight, iterations);
    results.save("image", clean);
    results.draw({noisy, clean});
  });
}
