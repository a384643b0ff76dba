// Carries heat from a warm wall round a closed box.

#include "convection_diffusion.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  double diffusivity = 0.005;
  const std::vector<Option> arguments{
      {"--wind", &input, ".npy of shape (2, rows, columns); by default one that circulates"},
      {"--diffusivity", &diffusivity, "Less gives thinner boundary layers"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(diffusivity > 0, "the diffusivity must be positive");
    const auto wind = input.empty() ? circulating_wind<double>(192) : load_array<double>(input);
    require(wind.rank() == 3 && wind.shape()[0] == 2,
            "the wind must have shape (2, rows, columns)");

    const auto [temperature, report] = convect(wind, diffusivity);
    if (report.stop_reason != ts::StopReason::converged)
      throw ts::Error("gmres " + to_string(report.stop_reason));
    std::cout << "gmres converged in " << report.iterations << " iterations\n";
    results.save("temperature", temperature);
    results.draw({stretched(ts::eval(ts::astype<float>(ts::hypot(wind(0), wind(1))))),
                  ts::eval(ts::astype<float>(temperature))});
  });
}
