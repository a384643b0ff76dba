// Finds the edges in a picture.

#include "sobel.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  return run(argc, argv, {{"--image", &input, "PNG or .npy"}}, [&](const Results& results) {
    const auto edges = sobel(load_grey(input)).strength;
    results.save("edges", edges);
    results.draw({stretched(edges)});
  });
}
