// Heats one edge of a plate of several materials.

#include "heat.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  Heating heating;
  const std::vector<Option> arguments{
      {"--conductivity", &input, "PNG or .npy; by default a plate with insulating patches"},
      {"--duration", &heating.duration, "The time, for a plate of width 1"},
      {"--steps", &heating.steps, "Time steps"},
      {"--heat-transfer", &heating.heat_transfer, "From the right edge to the air"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(heating.duration > 0 && heating.steps > 0,
            "the duration and the steps must be positive");
    require(heating.heat_transfer >= 0, "the heat transfer must not be negative");
    const auto x = ts::linspace<float>(0, 19, 192);
    const auto waves = ts::sin(x) * ts::sin(x(ts::whole, ts::newaxis) + x / 2);
    const auto k = input.empty() ? ts::eval(ts::astype<float>(ts::where(waves > 0.3F, 0.01, 1.0)))
                                 : load_grey(input);

    const auto temperature = heat_plate(ts::eval(ts::astype<double>(k)), heating);
    results.save("temperature", temperature);
    results.draw({stretched(k), ts::eval(ts::astype<float>(temperature))});
  });
}
