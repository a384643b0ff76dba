// Draws the density and the velocities of an early universe, in a cube too large for the device.

#include "initial_conditions.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  ts::Index cells = 192;
  double side = 200;
  double smoothing = 1;
  ts::Index seed = 1;
  ts::Index stride = 1;
  ts::Index thickness = 20;
  const std::vector<Option> arguments{
      {"--spectrum", &input, ".npy of two columns: ascending wavenumbers, and their powers"},
      {"--cells", &cells, "Along each side"},
      {"--side", &side, "Of the box"},
      {"--smoothing", &smoothing, "The radius of a Gaussian filter"},
      {"--seed", &seed, "Of the noise"},
      {"--stride", &stride, "Keeps one cell in so many along each side"},
      {"--thickness", &thickness, "Of the slabs on the device"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(side > 0 && stride > 0, "--side and --stride must be positive");
    const auto k = ts::linspace<float>(0, 10, 2000);
    const auto table = input.empty()
                           ? ts::stack(std::tuple{k, k / ts::square(1 + ts::square(k / 0.05))}, 1)
                           : load_array<float>(input);
    require(table.rank() == 2 && table.shape()[1] == 2 && ts::all(table >= 0),
            "the spectrum needs two columns, and nothing negative");
    const Universe<float> universe{cells,
                                   side,
                                   table(ts::whole, 0),
                                   table(ts::whole, 1),
                                   smoothing,
                                   static_cast<std::uint64_t>(seed)};

    const ts::Pipeline<> pipeline;
    std::vector<Picture> slices;
    for (const std::optional<int> axis : {std::optional<int>(), {0}, {1}, {2}}) {
      const auto field = initial_field(universe, axis, stride, pipeline, thickness);
      results.save(axis ? "velocity" + std::to_string(*axis) : "density", field);
      slices.push_back(stretched(field(0).to<ts::Device>()));
    }
    results.draw(slices);
  });
}
