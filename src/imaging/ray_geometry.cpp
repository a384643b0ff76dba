#include <algorithm>
#include <cmath>

#include <tenspace/imaging/ray_geometry.hpp>

#include "core/message.hpp"
#include "imaging/angle_coverage.hpp"

namespace tenspace {
namespace detail {
namespace {

constexpr const char* ray_geometry = "ray_transform";

/// Within this, the kernels can count a slice's pixels in 32 bits.
constexpr double longest_side = 1 << 15;

/// Beyond this, a detector position in float resolves fractions of a bin too coarsely.
constexpr double most_bins = 1 << 20;

Scanner with_detector(Scanner scanner, const Detector& detector) {
  const Pixels& pixels = scanner.pixels;
  for (const Index extent : {pixels.rows, pixels.columns}) {
    require_within(ray_geometry, "a side of the grid", static_cast<double>(extent), 1,
                   longest_side);
  }
  if (scanner.angles.empty()) refuse(ray_geometry, "needs at least one angle");
  for (const double angle : scanner.angles)
    require_within(ray_geometry, "an angle", angle, -HUGE_VAL, HUGE_VAL);
  require_within(ray_geometry, "the detector's shift", detector.shift, -HUGE_VAL, HUGE_VAL);

  const double pixel = std::min(std::abs(pixels.row_spacing), std::abs(pixels.column_spacing));
  scanner.bin_width = detector.bin_width.value_or(scanner.magnification * pixel);
  require_positive(ray_geometry, "bin_width", scanner.bin_width);

  const double sine = pixels.radius() * scanner.inverse_source_distance;  // of half the fan
  const double shadow = scanner.magnification * pixels.radius() / std::sqrt(1 - sine * sine);
  const double bins =
      detector.bins ? static_cast<double>(*detector.bins)
                    : 2 * std::ceil((shadow + std::abs(detector.shift)) / scanner.bin_width) + 1;
  require_within(ray_geometry, "the number of bins", bins, 1, most_bins);
  scanner.bins = static_cast<Index>(bins);
  scanner.axis_bin = (bins - 1) / 2 - detector.shift / scanner.bin_width;
  return scanner;
}

}  // namespace

double Pixels::radius() const {
  return std::hypot(static_cast<double>(rows) * row_spacing,
                    static_cast<double>(columns) * column_spacing) /
         2;
}

Scanner Scanner::of(const ParallelBeam& beam, const Pixels& pixels) {
  return with_detector({pixels, beam.angles}, beam.detector);
}

Scanner Scanner::of(const FanBeam& beam, const Pixels& pixels) {
  require_positive(ray_geometry, "source_distance", beam.source_distance);
  require_within(ray_geometry, "detector_distance", beam.detector_distance, 0, HUGE_VAL);
  if (beam.source_distance <= pixels.radius()) {
    throw ValueError(message(ray_geometry, ": a source_distance of ", beam.source_distance,
                             " does not clear the grid's corners, at ", pixels.radius()));
  }
  return with_detector({pixels, beam.angles, 1 / beam.source_distance,
                        1 + beam.detector_distance / beam.source_distance},
                       beam.detector);
}

double Scanner::cell_area() const { return bin_width * mean_step(angles); }

}  // namespace detail

std::vector<double> even_angles(Index count, double span) {
  detail::require_positive("even_angles", "the count", static_cast<double>(count));
  detail::require_within("even_angles", "the span", span, -HUGE_VAL, HUGE_VAL);
  auto angles = detail::allocating("even_angles", [&] { return std::vector<double>(count); });
  for (Index k = 0; k < count; ++k)
    angles[k] = span * static_cast<double>(k) / static_cast<double>(count);
  return angles;
}

}  // namespace tenspace
