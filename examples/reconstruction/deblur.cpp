// Deconvolves an image with a known point spread function.

#include "deblur.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  std::string kernel_file;
  Regularisation options{.weight = 4e-4, .iterations = 500};
  const std::vector<Option> arguments{
      {"--image", &input, "A blurred PNG or .npy"},
      {"--kernel", &kernel_file,
       "PNG or .npy, scaled here to a sum of 1; by default a diagonal shake"},
      {"--weight", &options.weight, "More gives a smoother image"},
      {"--iterations", &options.iterations, "Steps of the solver"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto kernel = kernel_file.empty() ? ts::eye<float>(15) : load_grey(kernel_file);
    require(ts::sum(kernel) > 0, "the kernel must have a positive sum");
    kernel /= ts::sum(kernel);
    const auto blurred = load_grey(input);
    if (input.empty()) {
      const auto A = blur(blurred.shape(), kernel);
      blurred.assign(A(A.domain().element(blurred)).tensor() +
                     ts::Generator(1).normal<float>(0, 0.003, blurred.shape()));
    }

    const auto sharp = deblur(blurred, kernel, options);
    results.save("image", sharp);
    results.draw({blurred, sharp});
  });
}
