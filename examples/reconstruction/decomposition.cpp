// Splits an image into what its population explains, a smooth lesion, and sparse outliers.

#include "decomposition.hpp"

#include "support/program.hpp"

using namespace examples;

namespace {

/// Heads whose tissues differ in brightness.
ts::Tensor<float> simulate_heads(const ts::TensorSpace<float>& U, ts::Index count) {
  std::vector<ts::Tensor<float>> tissues;
  for (const auto& ellipse : ts::shepp_logan_ellipses())
    tissues.push_back(ts::ellipse_phantom(U, {ellipse}).tensor());
  const auto brightness = ts::Generator(1).uniform<float>(0.85, 1.15, {count, tissues.size()});
  return ts::matmul(brightness, ts::stack(tissues).reshape({-1, U.size()}))
      .reshape({count, U.shape()[0], U.shape()[1]});
}

}  // namespace

int main(int argc, char** argv) {
  std::string image_file;
  std::string population_file;
  ts::Index modes = 10;
  double gamma = 0.05;
  double lambda = 0.06;
  double tolerance = 1e-4;
  const std::vector<Option> arguments{
      {"--image", &image_file, ".npy of two or three axes"},
      {"--population", &population_file, ".npy, a stack of such images"},
      {"--modes", &modes, "How many of its principal components to use"},
      {"--gamma", &gamma, "The price of the lesion's variation"},
      {"--lambda", &lambda, "The price of outliers; 0 allows none"},
      {"--tolerance", &tolerance, "Stops once the energy changes less in a step"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(image_file.empty() == population_file.empty(), "--image and --population go together");
    require(lambda >= 0, "--lambda must not be negative");
    ts::Tensor<float> image;
    ts::Tensor<float> population;
    if (image_file.empty()) {
      const auto U = ts::uniform_grid<float>({192, 192});
      const auto heads = simulate_heads(U, 31);
      const auto lesion = ts::ellipse_phantom(U, {{0.4, {0.35, 0.3}, {0.2, 0.14}, 0.5}}).tensor();
      image =
          ts::eval(heads(0) + lesion +
                   0.6F * ts::astype<float>(ts::Generator(2).uniform<float>(U.shape()) < 0.004));
      population = heads(ts::slice(1, {}));
    } else {
      image = load_array<float>(image_file);
      population = load_array<float>(population_file);
    }
    require(population(0).shape() == image.shape(),
            "the population's images must have the image's shape");
    require(modes > 0 && modes < population.shape()[0],
            "--modes must be positive, and below the number of images");

    const auto mean = ts::mean(population, 0);
    const auto deviations = ts::eval(population - mean).reshape({-1, image.size()});
    const auto [basis, spreads, scores] = ts::svd(deviations.transpose(), {.full_matrices = false});
    DecompositionModel<float> model{
        .basis = basis(ts::whole, ts::slice(0, modes)), .gamma = gamma, .tolerance = tolerance};
    if (lambda != 0) model.lambda = ts::full_like(image, lambda);
    const auto parts = decompose(ts::eval(image - mean), model);
    const auto normal = ts::eval(parts.normal + mean);

    std::cout << "energy " << parts.energies.back() << " after " << parts.energies.size()
              << " iterations\n";
    results.save("normal", normal);
    results.save("smooth", parts.smooth);
    results.save("sparse", parts.sparse);
    results.save("coefficients", parts.coefficients);
    const float white = std::max(ts::max(image) / 2, 1e-30F);
    const auto middle = [&](const Picture& x) -> Picture {
      return ts::eval((x.rank() == 3 ? x(x.shape()[0] / 2) : x) / white);
    };
    if (image.rank() > 1)
      results.draw({middle(image), middle(normal), middle(parts.smooth), middle(parts.sparse)});
  });
}
