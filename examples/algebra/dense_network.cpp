// Runs a dense network. The picture shows how a random one divides the plane into three classes.

#include "dense_network.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  std::vector<std::string> files;
  bool is_logistic = false;
  const std::vector<Option> arguments{
      {"--samples", &input, ".npy (samples, inputs)"},
      {"--layers", &files, "For each layer two .npy: weights (outputs, inputs), and a bias"},
      {"--logistic", &is_logistic, "Hidden layers use 1 / (1 + exp(-x)) instead of max(x, 0)"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(files.size() % 2 == 0, "--layers needs two files for each layer");
    const ts::Index side = 256;
    const auto samples =
        input.empty() ? ts::eval(4 * unit_square(side) - 2) : load_array<float>(input);
    const Activation hidden = is_logistic ? Activation::logistic : Activation::relu;
    std::vector<Layer<float>> layers;
    for (std::size_t k = 0; k < files.size(); k += 2) {
      layers.push_back({load_array<float>(files[k]), load_array<float>(files[k + 1]), hidden});
    }
    if (files.empty()) {
      ts::Generator generator(4);
      auto x = samples;
      for (const ts::Index outputs : {32, 32, 3}) {  // each unit is centred on these samples
        const auto weights = generator.normal<float>(0, 0.6, {outputs, x.shape()[-1]});
        const auto centres = ts::mean(ts::matmul(x, weights.transpose()), 0);
        layers.push_back({weights, ts::eval(generator.normal<float>(outputs) - centres), hidden});
        x = layers.back()(x);
      }
    }
    layers.back().activation = Activation::identity;

    const auto probabilities = class_probabilities(layers, samples);
    results.save("probabilities", probabilities);
    if (input.empty() && probabilities.shape()[1] == 3)
      results.draw({probabilities.reshape({side, side, 3})});
  });
}
