// Removes noise from a picture, a signal or a volume by total variation.

#include <chrono>
#include <iomanip>
#include <iostream>

#include <CLI/CLI.hpp>

#include <tenspace/tenspace.hpp>

namespace ts = tenspace;

namespace {

struct Settings {
  std::string input;
  std::string output;
  double weight = 0.1;
  ts::Index iterations = 500;
  std::string backend{ts::Backend<Kokkos::DefaultExecutionSpace>::name()};
  std::string precision = "float";
};

/// Replaces `plane` by the x that minimises ½ Σ (x - plane)² + weight Σ |∇x|, and returns that sum.
template <class T, class Exec>
double denoise(const ts::Tensor<T, Exec>& plane, double weight, ts::Index iterations) {
  const auto U = ts::uniform_grid<T, Exec>(plane.shape());
  const auto x = U.element(plane);
  const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  const auto f = 0.5 * ts::l2_squared(U).translated(x.copy());
  const auto g = weight * ts::group_l1(G.range());

  const auto report =
      ts::pdhg(x, f, g, G, {.max_iterations = iterations}, ts::ProgressBar("denoising"));
  if (report.stop_reason == ts::StopReason::not_finite) {
    throw ts::ValueError("the input has NaN, infinity, or values too large for this precision");
  }
  return f(x) + g(G(x));
}

template <class T, class Exec>
void run(const Settings& settings) {
  const auto image = ts::load_image<T, Exec>(settings.input);
  ts::check_can_save(settings.output, image);

  const auto start = std::chrono::steady_clock::now();
  double energy = 0;
  for (const auto& plane : image.planes())
    energy += denoise(plane, settings.weight, settings.iterations);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  if (const ts::Index clipped = ts::save_image(settings.output, image); clipped > 0) {
    std::cerr << "tenspace-denoise: warning: " << clipped
              << " values outside [0, 1] were clipped; a .npy output keeps them\n";
  }
  std::cout << "energy " << std::setprecision(7) << energy << " in " << std::setprecision(3)
            << time.count() << " s (" << settings.backend << ", " << settings.precision << ")\n";
}

}  // namespace

int main(int argc, char** argv) try {
  Settings settings;
  CLI::App app("Removes noise by total variation.", "tenspace-denoise");
  app.option_defaults()->always_capture_default();
  app.add_option("IN", settings.input, "A PNG, or a .npy file with 1 to 3 axes")->required();
  app.add_option("OUT", settings.output, "The result, named .png or .npy")->required();
  app.add_option("--weight", settings.weight, "More gives a smoother result");
  app.add_option("--iterations", settings.iterations, "Steps of the solver");
  app.add_option("--backend", settings.backend, "serial, openmp or cuda");
  app.add_option("--precision", settings.precision)->check(CLI::IsMember({"float", "double"}));
  CLI11_PARSE(app, argc, argv);
  if (!(settings.weight >= 1e-30 && settings.weight <= 1e30)) {
    throw ts::ValueError("--weight must be positive, from 1e-30 to 1e30");
  }
  if (settings.iterations < 0) throw ts::ValueError("--iterations must not be negative");

  const ts::Runtime runtime;
  ts::with_backend(settings.backend, [&]<class Exec>(ts::Backend<Exec>) {
    settings.precision == "float" ? run<float, Exec>(settings) : run<double, Exec>(settings);
  });
} catch (const std::exception& error) {
  std::cerr << "tenspace-denoise: " << error.what() << '\n';
  return 1;
}
