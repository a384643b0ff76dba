// Simulates what a radio interferometer measures, with the sky streamed through the device.

#include "visibilities.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::vector<std::string> files;
  double frequency = 1;
  ts::Index lanes = 3;
  ts::Index chunk = 4096;
  const std::vector<Option> arguments{
      {"--files", &files,
       "Five .npy: antennas (A, 3), beams (A, n, n), rotations (times, 3, 3), directions (3, P), "
       "intensities (P)"},
      {"--frequency", &frequency, "Times a position, a phase in radians"},
      {"--lanes", &lanes, "The queues that take chunks in turn"},
      {"--chunk", &chunk, "Pixels in each"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(files.empty() || files.size() == 5, "--files needs five files");
    require(lanes >= 1 && lanes <= 64, "--lanes must be from 1 to 64");
    Telescope<float> telescope{{}, {}, {}, frequency};
    ts::Tensor<float, ts::Host> directions;
    ts::Tensor<float, ts::Host> intensities;
    if (files.empty()) {  // antennas on a spiral, and a few bright sources among many faint ones
      const auto turn = ts::linspace<float>(0, 18, 256);
      const auto profile = ts::cos(ts::linspace<float>(-1.5, 1.5, 33));
      const auto beam = ts::multiply.outer(profile, profile);
      telescope = {
          ts::stack(std::tuple{2 * turn * ts::cos(turn), 2 * turn * ts::sin(turn), 0 * turn}, 1),
          ts::broadcast_to(ts::eval(beam), {256, 33, 33}), ts::eye<float>(3)(ts::newaxis),
          frequency};
      ts::Generator generator(1);
      directions = generator.normal<float, ts::Host>({3, 30000});
      directions /= ts::sqrt(ts::sum(directions * directions, 0));
      intensities = ts::eval(ts::exp(generator.normal<float, ts::Host>(0, 5, 30000)));
    } else {
      telescope = {load_array<float>(files[0]), load_array<float>(files[1]),
                   load_array<float>(files[2]), frequency};
      directions = load_array<float, ts::Host>(files[3]);
      intensities = load_array<float, ts::Host>(files[4]);
      require(ts::all(intensities >= 0), "intensities must not be negative");
    }

    const auto V = visibilities(telescope, directions, intensities,
                                ts::Pipeline<>(static_cast<int>(lanes)), chunk);
    results.save("visibilities", V);
    results.draw({stretched(V(0).real()), stretched(V(0).imag())});
  });
}
