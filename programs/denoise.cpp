// Removes noise from a picture, a signal or a volume by total variation.

#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>

#include "checkpoints.hpp"
#include "command_line.hpp"

namespace ts = tenspace;

namespace {

struct Settings {
  std::string input;
  std::string output;
  double weight = 0.1;
  double tolerance = 1e-5;
  ts::Index iterations = 100000;
  std::string checkpoint;
  std::string last_axis;
  std::string dataset;
  std::string precision = "float";
  programs::Placement placement;
};

struct Outcome {
  ts::SolverReport report;
  std::chrono::duration<double> time{};
};

/// ROF denoising: replaces b by the x that minimises ½ Σ (x - b)² + weight Σ |∇x|.
template <class T, class Exec>
Outcome denoise(const programs::Job& job, const ts::Element<T, Exec>& x, const Settings& settings) {
  const auto start = std::chrono::steady_clock::now();
  const auto G = ts::gradient(x.space(), {.pad = ts::Pad::symmetric});
  const auto f = 0.5 * ts::l2_squared(x.space()).translated(x.copy());
  const auto g = settings.weight * ts::group_l1(G.range());

  const auto solve = [&](ts::Index iterations, ts::SolverState* state, auto&& callback) {
    auto report = ts::pdhg(
        x, f, g, G, {.max_iterations = iterations, .tolerance = settings.tolerance, .state = state},
        callback);
    if (report.stop_reason == ts::StopReason::not_finite ||
        std::isnan(report.objective.value_or(0)))
      throw ts::ValueError("the input has NaN, infinity, or values too large for this precision");
    return report;
  };
  ts::SolverReport report = settings.checkpoint.empty()
                                ? solve(settings.iterations, nullptr, ts::ProgressBar("denoising"))
                                : programs::solve_with_checkpoints(job, settings.checkpoint, x,
                                                                   settings.iterations, solve);
  return {std::move(report), std::chrono::steady_clock::now() - start};
}

/// Denoises a volume, of which each rank holds only its slab.
template <class T, class Exec>
Outcome denoise_volume(const programs::Job& job, const Settings& settings,
                       const ts::StoredArray& volume) {
  const std::string dataset =
      volume.dataset().empty() ? ts::WriterOptions().dataset : volume.dataset();
  if (job.is_first()) ts::check_can_save(settings.output, volume.shape(), dataset);
  const auto x = volume.read(job.spread(ts::uniform_grid<T, Exec>(volume.shape())));
  Outcome outcome = denoise(job, x, settings);
  ts::save_array(settings.output, x, {dataset});
  return outcome;
}

/// Denoises an image, which every rank reads in full.
template <class T, class Exec>
Outcome denoise_picture(const programs::Job& job, const Settings& settings) {
  const auto has_channels =
      settings.last_axis.empty() ? std::nullopt : std::optional(settings.last_axis == "channels");
  const auto image = ts::load_image<T, Exec>(settings.input, {has_channels, settings.dataset});
  if (job.is_first()) ts::check_can_save(settings.output, image);
  const auto planes = image.planes();
  const auto grid = job.spread(ts::uniform_grid<T, Exec>(planes[0].shape()));
  const auto x = ts::power_space(grid, std::ssize(planes)).empty();
  for (ts::Index k = 0; k < std::ssize(planes); ++k) x.part(k).assign(grid.element(planes[k]));
  Outcome outcome = denoise(job, planes.size() == 1 ? x.part(0) : x, settings);
  for (ts::Index k = 0; k < std::ssize(planes); ++k) planes[k].assign(ts::all_gather(x.part(k)));
  if (const ts::Index clipped = job.is_first() ? ts::save_image(settings.output, image) : 0;
      clipped > 0) {
    std::cerr
        << "tenspace-denoise: warning: " << clipped
        << " values below black or above white were clipped; a .tif or .npy output keeps them\n";
  }
  return outcome;
}

template <class T, class Exec>
Outcome denoise_file(const programs::Job& job, const Settings& settings) {
  if (ts::format_of(settings.input) == ts::FileFormat::png)
    return denoise_picture<T, Exec>(job, settings);
  const ts::StoredArray array = ts::open_array(settings.input, settings.dataset);
  const ts::Shape& shape = array.shape();
  const bool is_colour = settings.last_axis.empty() ? array.channel_axis().has_value()
                                                    : settings.last_axis == "channels";
  if (settings.last_axis.empty() && ts::format_of(settings.input) != ts::FileFormat::tiff &&
      shape.rank() >= 3 && (shape[-1] == 3 || shape[-1] == 4)) {
    throw ts::ValueError("the shape " + to_string(shape) +
                         " may be a colour picture or a thin volume; give --last-axis channels or "
                         "--last-axis depth");
  }
  const bool is_volume =
      shape.rank() == 3 && std::ranges::min(shape) > 1 && !is_colour && array.is_plain();
  return is_volume ? denoise_volume<T, Exec>(job, settings, array)
                   : denoise_picture<T, Exec>(job, settings);
}

void print(const Outcome& outcome, const Settings& settings) {
  const ts::SolverReport& report = outcome.report;
  std::cout << "energy " << std::setprecision(7) << report.objective.value_or(0) << " in "
            << std::setprecision(3) << outcome.time.count() << " s (" << settings.placement.backend
            << ", " << settings.precision << ")";
  if (report.gap) std::cout << ", gap " << *report.gap;
  std::cout << " after " << report.iterations << " iterations\n";

  if (settings.tolerance == 0 || report.stop_reason == ts::StopReason::converged) return;
  const bool has_stalled = report.stop_reason == ts::StopReason::stalled;
  std::cerr << "tenspace-denoise: warning: stopped short of the tolerance " << settings.tolerance
            << ", at " << std::setprecision(2) << report.residual << "; "
            << (!has_stalled                    ? "allow more --iterations"
                : settings.precision == "float" ? "it stalled, so try --precision double"
                                                : "it stalled, since the precision is used up")
            << '\n';
}

void run(const programs::Job& job, const Settings& settings) {
  if (!(settings.weight >= 1e-30 && settings.weight <= 1e30)) {
    throw ts::ValueError("--weight must be positive, from 1e-30 to 1e30");
  }
  if (settings.iterations < 0) throw ts::ValueError("--iterations must not be negative");
  if (!(settings.tolerance >= 0 && settings.tolerance < 1))
    throw ts::ValueError("--tolerance must be at least 0, and below 1");
  const bool is_series = !std::filesystem::is_regular_file(settings.input);
  programs::require_apart({{"OUT", settings.output}, {"--checkpoint", settings.checkpoint}},
                          {{"IN", is_series ? settings.input : ""}});

  Outcome outcome;
  ts::with_backend(settings.placement.backend, [&]<class Exec>(ts::Backend<Exec>) {
    outcome = settings.precision == "float" ? denoise_file<float, Exec>(job, settings)
                                            : denoise_file<double, Exec>(job, settings);
  });
  if (job.is_first()) print(outcome, settings);
}

void add_options(CLI::App& app, Settings& settings) {
  app.add_option("IN", settings.input,
                 "A PNG, or 1 to 3 axes in TIFF, a folder of TIFFs, HDF5 or .npy")
      ->required();
  app.add_option("OUT", settings.output, "The result, named .png, .tif, .h5 or .npy")->required();
  app.add_option("--weight", settings.weight, "More gives a smoother result");
  app.add_option("--tolerance", settings.tolerance,
                 "The relative duality gap to stop at; 0 runs all iterations");
  app.add_option("--iterations", settings.iterations,
                 "The iteration limit, which includes those in the checkpoint");
  app.add_option("--checkpoint", settings.checkpoint,
                 "A file to resume from, and to save to at intervals, at the end and on SIGTERM");
  app.add_option("--last-axis", settings.last_axis,
                 "What the last axis is; needed if it has 3 or 4 entries, except in PNG and TIFF")
      ->check(CLI::IsMember({"channels", "depth"}));
  app.add_option("--dataset", settings.dataset, "In an HDF5 file that has several");
  app.add_option("--precision", settings.precision)->check(CLI::IsMember({"float", "double"}));
  settings.placement.add_options(app);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return programs::run_program(
      argc, argv, "tenspace-denoise", "Removes noise by total variation.", settings.placement,
      [&](CLI::App& app) { add_options(app, settings); },
      [&](const programs::Job& job) { run(job, settings); });
}
