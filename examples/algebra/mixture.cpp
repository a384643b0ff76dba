// Scores points under a mixture of Gaussians. The picture shows the contours of a random one.

#include "mixture.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  std::vector<std::string> files;
  const std::vector<Option> arguments{
      {"--points", &input, ".npy (n, d)"},
      {"--model", &files, "Three .npy: weights (k), means (k, d) and variances (k, d)"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(files.empty() || files.size() == 3, "--model needs three files");
    const ts::Index side = 256;
    const auto points = input.empty() ? unit_square(side) : load_array<float>(input);
    const ts::Shape shape(7, points.shape()[-1]);
    ts::Generator generator(2);
    using Model = Mixture<float>;
    const Model model =
        files.empty()
            ? Model{ts::full<float>(7, 1.0 / 7), generator.uniform<float>(0.1, 0.9, shape),
                    generator.uniform<float>(0.001, 0.012, shape)}
            : Model{load_array<float>(files[0]), load_array<float>(files[1]),
                    load_array<float>(files[2])};
    const ts::Shape fitting(model.weights.size(), shape[1]);
    require(points.rank() == 2 && model.weights.rank() == 1 && model.means.shape() == fitting &&
                model.variances.shape() == fitting,
            "the shapes of the points and the model do not fit");
    require(ts::all(model.weights >= 0) && ts::all(model.variances > 0),
            "weights must not be negative, and variances must be positive");

    const auto scores = model.log_likelihoods(points);
    std::cout << "log-likelihood " << ts::sum(scores) << '\n';
    results.save("log_likelihoods", scores);
    if (input.empty())
      results.draw(
          {stretched(ts::eval(ts::floor(ts::maximum(scores, -10))).reshape({side, side}))});
  });
}
