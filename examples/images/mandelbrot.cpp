// Draws the Mandelbrot set.

#include "mandelbrot.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  double real = -0.7;
  double imaginary = 0;
  double radius = 1.4;
  ts::Index side = 384;
  ts::Index steps = 50;
  const std::vector<Option> arguments{{"--real", &real, "Of the picture's middle"},
                                      {"--imaginary", &imaginary, "Of the picture's middle"},
                                      {"--radius", &radius, "From there to its edges"},
                                      {"--side", &side, "In pixels"},
                                      {"--steps", &steps, "More leave fewer points in the set"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto inside =
        mandelbrot(ts::linspace<double>(real - radius, real + radius, side),
                   ts::linspace<double>(imaginary + radius, imaginary - radius, side), steps, 2.0);
    results.save("inside", inside);
    results.draw({inside.astype<float>()});
  });
}
