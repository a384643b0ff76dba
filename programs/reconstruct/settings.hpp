#pragma once

// The command line of tenspace-reconstruct.

#include <map>

#include "../command_line.hpp"

namespace programs {

namespace ts = tenspace;

struct Settings {
  std::string scan;
  std::string output;
  std::string method = "fbp";
  std::optional<std::string> preview;

  std::string dataset;
  std::string flats;
  std::string darks;
  std::optional<double> air;
  bool has_line_integrals = false;
  int rings = 0;
  std::vector<ts::Index> rows;

  std::string angles;
  std::optional<double> span;
  std::optional<double> angle_step;
  std::string angle_unit;
  std::string direction = "auto";
  std::string centre = "auto";
  std::optional<double> centre_row;
  std::optional<double> pixel_size;
  std::optional<double> source_distance;
  std::optional<double> detector_distance;
  bool is_parallel = false;
  double roll = 0;
  double pitch = 0;

  std::optional<ts::Index> size;
  std::optional<ts::Index> slices;
  std::string window = "ram-lak";
  double weight = 0.5;
  ts::Index iterations = 200;
  double tolerance = 0;
  std::string checkpoint;
  double memory = 2;
  Placement placement;

  /// Empty for none.
  std::string preview_path() const { return preview.value_or(output + ".preview.png"); }
};

inline const std::map<std::string, ts::RampWindow> windows{
    {"ram-lak", ts::RampWindow::ram_lak},
    {"shepp-logan", ts::RampWindow::shepp_logan},
    {"cosine", ts::RampWindow::cosine},
    {"hann", ts::RampWindow::hann}};

/// Unlike CLI11's ranges, it refuses NaN.
inline CLI::Validator within(double low, double high) {
  return {[=](const std::string& text) {
            double value = 0;
            const bool is_inside =
                CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
            return is_inside
                       ? ""
                       : (std::ostringstream() << "must be a number from " << low << " to " << high)
                             .str();
          },
          ""};
}

inline void add_options(CLI::App& app, Settings& s) {
  const auto positive = within(1e-30, 1e30);
  const auto any = within(-1e30, 1e30);
  app.add_option("SCAN", s.scan,
                 "Data Exchange or NXtomo, or views in HDF5, TIFF, a folder of TIFFs or .npy")
      ->required();
  app.add_option("OUT", s.output, "The volume, named .tif, .h5 or .npy")->required();
  app.add_option("--method", s.method, "fbp, which for a cone is FDK, or tv")
      ->check(CLI::IsMember({"fbp", "tv"}));
  app.add_option("--preview", s.preview,
                 "A PNG of the middle slice; by default OUT.preview.png, and '' for none");
  app.add_option("--memory", s.memory, "The GiB that a slab of fbp may take on the backend")
      ->check(within(1e-6, 1e6));
  s.placement.add_options(app);

  app.option_defaults()->group("Data");
  app.add_option("--dataset", s.dataset,
                 "The views, in an HDF5 file that has several or is no known scan");
  auto* const flats = app.add_option("--flats", s.flats,
                                     "Frames without the sample: a file, or in HDF5 FILE:/DATASET");
  auto* const darks = app.add_option("--darks", s.darks, "Frames without the beam, likewise");
  auto* const air = app.add_option("--air", s.air, "Without flats, the count of a ray through air")
                        ->check(positive)
                        ->excludes(flats);
  app.add_flag("--line-integrals", s.has_line_integrals, "The views need no flats and no logarithm")
      ->excludes(flats, darks, air);
  app.add_option("--rings", s.rings, "Removes rings up to this many columns wide")
      ->check(within(0, 16));
  app.add_option("--rows", s.rows, "FIRST:END, to read only these rows of the detector")
      ->delimiter(':')
      ->expected(2)
      ->allow_extra_args(false);

  app.option_defaults()->group("Geometry, where the file lacks it or is wrong");
  auto* const list =
      app.add_option("--angles", s.angles, "A text or .npy file with the angle of each view");
  auto* const span =
      app.add_option("--span", s.span, "Even angles from 0 up to, but not including, this")
          ->check(any)
          ->excludes(list);
  app.add_option("--angle-step", s.angle_step, "Even angles from 0, this far apart")
      ->check(any)
      ->excludes(list, span);
  app.add_option("--angle-unit", s.angle_unit, "Of the angles above, or of the file's")
      ->check(CLI::IsMember({"degrees", "radians"}));
  app.add_option("--center,--centre", s.centre,
                 "auto, or the column of the axis, where 0 is the middle of the first")
      ->check(CLI::IsMember({"auto"}) | any);
  app.add_option("--pixel-size", s.pixel_size, "On the detector, in mm")->check(positive);
  auto* const source = app.add_option("--source-distance", s.source_distance,
                                      "From a cone's source to the axis, in mm")
                           ->check(positive);
  auto* const detector = app.add_option("--detector-distance", s.detector_distance,
                                        "From the axis to the detector, in mm")
                             ->check(within(0, 1e30));
  app.add_flag("--parallel", s.is_parallel, "Ignores the file's distances")
      ->excludes(source, detector);
  app.add_option("--center-row,--centre-row", s.centre_row,
                 "The row level with a cone's source; by default the middle")
      ->check(any);
  app.add_option("--roll-degrees", s.roll,
                 "Of a cone's detector in its own plane, from columns towards rows")
      ->check(within(-45, 45));
  app.add_option("--pitch", s.pitch, "The rise of a helix in a turn, in mm; needs --method tv")
      ->check(any);
  app.add_option("--direction", s.direction,
                 "reverse negates the angles; auto does so if a cone's views show it")
      ->check(CLI::IsMember({"auto", "forward", "reverse"}));

  app.option_defaults()->group("Reconstruction");
  app.add_option("--size", s.size, "Pixels on a side of a slice; by default the detector's columns")
      ->check(within(1, 32768));
  app.add_option("--slices", s.slices,
                 "Of a cone's volume; by default its rows, and a helix's rise")
      ->check(within(1, 32768));
  app.add_option("--window", s.window, "Of the ramp filter")->check(CLI::IsMember(windows));
  app.add_option("--weight", s.weight,
                 "Of tv, relative to the object's attenuation; more gives a smoother result")
      ->check(positive);
  app.add_option("--iterations", s.iterations, "Of tv, which includes those in the checkpoint")
      ->check(within(0, 1e15));
  app.add_option("--tolerance", s.tolerance, "Stops tv once its relative error is about this")
      ->check(within(0, 0.999));
  app.add_option("--checkpoint", s.checkpoint,
                 "A file for tv to resume from, and to save to at intervals and on SIGTERM");
}

}  // namespace programs
