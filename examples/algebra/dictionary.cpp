// Maps the fat fraction and the T2 of muscle, by matching each voxel's echoes to simulated ones.

#include "dictionary.hpp"

#include "support/program.hpp"

using namespace examples;

namespace {

/// 17 echoes for each row of (fat fraction, T2 of the water from 15 to 60 ms), both from 0 to 1.
ts::Tensor<float> echoes_of(const ts::Tensor<float>& tissues) {
  const auto times = ts::linspace<float>(8, 136, 17);
  const auto fat = tissues(ts::whole, 0, ts::newaxis);
  const auto t2 = 15 + 45 * tissues(ts::whole, 1, ts::newaxis);
  return ts::eval(fat * ts::exp(-times / 150) + (1 - fat) * ts::exp(-times / t2));
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> files;
  std::vector<std::string> class_files;
  ts::Index chunk = 4096;
  const std::vector<Option> arguments{
      {"--files", &files,
       "Three .npy: signals (..., echoes), atoms (k, echoes) and their parameters (k, p)"},
      {"--classes", &class_files,
       "Two .npy of integers: one for each signal, and one for each atom"},
      {"--chunk", &chunk, "The signals that are scored at a time"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(files.empty() || files.size() == 3, "--files needs three files");
    require(class_files.empty() || class_files.size() == 2, "--classes needs two files");
    const auto simulate = [] {
      const auto U = ts::uniform_grid<float>({192, 192});
      const auto fat = ts::ellipse_phantom(U, {{0.7, {0, 0}, {0.9, 0.8}},
                                               {-0.6, {0, 0}, {0.75, 0.65}},
                                               {0.3, {0.2, 0.2}, {0.3, 0.2}, 1}});
      const auto oedema =
          ts::ellipse_phantom(U, {{0.3, {0, 0}, {0.9, 0.8}}, {0.5, {-0.3, -0.1}, {0.2, 0.35}}});
      const auto exact = echoes_of(ts::stack({fat.tensor(), oedema.tensor()}, 2).reshape({-1, 2}))
                             .reshape({192, 192, -1});
      return ts::eval(exact + ts::Generator(1).normal<float>(0, 0.005, exact.shape()));
    };
    const auto signals = files.empty() ? simulate() : load_array<float>(files[0]);
    const auto parameters = files.empty() ? unit_square(51) : load_array<float>(files[2]);
    const auto atoms = files.empty() ? echoes_of(parameters) : load_array<float>(files[1]);
    require(
        atoms.rank() == 2 && parameters.rank() == 2 && atoms.shape()[0] == parameters.shape()[0],
        "each atom needs a row of parameters");
    const ts::Shape voxels = signals(ts::ellipsis, 0).shape();
    std::optional<Classes<>> classes;
    if (!class_files.empty()) {
      classes = {ts::load_npy<ts::Index>(class_files[0]).reshape(voxels.size()),
                 ts::load_npy<ts::Index>(class_files[1]).reshape(atoms.shape()[0])};
    }

    const auto picks =
        best_atoms(signals.reshape({voxels.size(), -1}), atoms, chunk, classes).reshape(voxels);
    const auto maps = parameters_of(picks, parameters);
    results.save("atoms", picks);
    results.save("parameters", maps);
    if (voxels.rank() != 2) return;
    const auto shown = ts::eval(ts::where(ts::isnan(maps), 0, maps));
    results.draw({stretched(shown(ts::ellipsis, 0)), stretched(shown(ts::ellipsis, -1))});
  });
}
