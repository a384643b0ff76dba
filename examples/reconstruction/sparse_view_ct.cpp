// Reconstructs a slice from few parallel-beam views.

#include "sparse_view_ct.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  ts::Index side = 256;
  double degrees = 180;
  Regularisation options{.weight = 0.1, .iterations = 500};
  const std::vector<Option> arguments{
      {"--sinogram", &input, "PNG or .npy, (angles, bins), with bins as wide as pixels"},
      {"--degrees", &degrees, "The span of its evenly spaced angles"},
      {"--side", &side, "Of the image, in pixels"},
      {"--weight", &options.weight, "More gives a smoother image"},
      {"--iterations", &options.iterations, "Steps of the solver"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto U = ts::uniform_grid<float>({side, side});
    const auto scan = [&](ts::Index views, const ts::Detector& detector) {
      return ts::ray_transform(
          U, ts::ParallelBeam{ts::even_angles(views, degrees * std::numbers::pi / 180), detector});
    };
    const auto simulate = [&] {
      const auto exact = scan(30, {})(ts::shepp_logan(U, {.samples = 4})).tensor();
      return ts::eval(exact + ts::Generator(1).normal<float>(0, 0.3, exact.shape()));
    };
    const auto measured = input.empty() ? simulate() : load_grey(input);

    const auto A = scan(measured.shape()[0], {.bins = measured.shape()[1]});
    const auto sinogram = A.range().element(measured);
    const auto image = reconstruct_ct(A, sinogram, options).tensor();

    results.save("image", image);
    const auto shade = [white = std::max(ts::max(image) / 2, 1e-30F)](const Picture& x) {
      return ts::eval(x / white);
    };
    results.draw({shade(ts::filtered_back_projection(A, sinogram).tensor()), shade(image)});
  });
}
