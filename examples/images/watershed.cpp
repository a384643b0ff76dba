// Segments a picture into the watershed basins of its edge strength.

#include "watershed.hpp"

#include "images/sobel.hpp"
#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  bool is_relief = false;
  const std::vector<Option> arguments{
      {"--image", &input, "PNG or .npy"},
      {"--relief", &is_relief, "Floods the values themselves, not their smoothed edges"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto image = load_grey(input);
    const auto U = ts::uniform_grid<float>(image.shape());
    const auto smoothed = [&](const ts::Tensor<float>& x) {
      return ts::undecimated_wavelet(U, {.scales = 3, .skipped = 3})(U.element(x)).part(0).tensor();
    };
    const auto labels = watershed(is_relief ? image : smoothed(sobel(image).strength));
    results.save("labels", labels);
    results.draw({ts::eval(coloured(labels) * (0.4 + 0.6 * ts::expand_dims(stretched(image), 2)))});
  });
}
