// Lets a thin, cold gas leave its lattice and form clusters, and shows it from one side before and
// after.

#include "lennard_jones.hpp"

#include "support/program.hpp"

using namespace examples;

namespace {

Picture seen_from_above(const ts::Tensor<double>& positions, double side) {
  const auto U = ts::uniform_grid<float>({256, 256});
  const auto pixels = ts::eval(ts::astype<ts::Index>(ts::clip(256 / side * positions, 0, 255)));
  const auto counts = ts::bincount(pixels(ts::whole, 0) * 256 + pixels(ts::whole, 1), U.size());
  const auto blurred =
      ts::undecimated_wavelet(U, {.scales = 2, .skipped = 2})(U.element(counts.reshape(U.shape())));
  return stretched(blurred.part(0).tensor());
}

}  // namespace

int main(int argc, char** argv) {
  std::string position_file;
  std::string velocity_file;
  double side = 20;
  double cutoff = 2.5;
  double dt = 0.005;
  ts::Index steps = 6000;
  const std::vector<Option> arguments{
      {"--positions", &position_file, ".npy (n, 3), in units of sigma"},
      {"--velocities", &velocity_file, ".npy (n, 3); by default small random ones"},
      {"--side", &side, "Of the periodic box"},
      {"--cutoff", &cutoff, "Of the forces"},
      {"--dt", &dt, "The time of a step"},
      {"--steps", &steps, "How many to take"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto lattice = [&] {
      const auto line = ts::linspace<double>(side / 20, side - side / 20, 10);
      const auto [x, y, z] = ts::meshgrid(line, line, line);
      return ts::stack({x, y, z}, 3).reshape({-1, 3});
    };
    const auto positions = position_file.empty() ? lattice() : load_array<double>(position_file);
    const auto velocities = velocity_file.empty()
                                ? ts::Generator(1).normal<double>(0, 0.3, positions.shape())
                                : load_array<double>(velocity_file);
    require(positions.rank() == 2 && velocities.shape() == positions.shape(),
            "positions and velocities must have the shape (n, 3)");

    const Fluid<double> fluid{.box = {{side, side, side}}, .cutoff = cutoff};
    const double before = advance(fluid, positions, velocities, dt, 0);
    const Picture start = seen_from_above(positions, side);
    const double after = advance(fluid, positions, velocities, dt, steps);
    require(std::isfinite(after),
            "the energy is not finite: particles coincide, or --dt is too long");
    std::cout << "energy " << before << " before, and " << after << " after\n";
    results.save("positions", positions);
    results.save("velocities", velocities);
    results.draw({start, seen_from_above(positions, side)});
  });
}
