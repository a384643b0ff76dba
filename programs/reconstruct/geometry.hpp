#pragma once

// A scan's geometry, from its file, the flags and the views themselves.

#include <fstream>
#include <numbers>

#include "views.hpp"

namespace programs {

/// Numbers between white space or commas, or any array file.
inline std::vector<double> listed_angles(const std::string& name) {
  const auto extension = std::filesystem::path(name).extension();
  if (extension == ".npy" || name.find(":/") != std::string::npos)
    return open_named(name).read<double, ts::Host>().to_vector();
  std::ifstream file(name);
  if (!file)
    throw ts::IoError("cannot read '" + name + "': " + std::generic_category().message(errno));
  std::vector<double> angles;
  std::string line;
  for (ts::Index number = 1; std::getline(file, line); ++number) {
    if (number == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    line.erase(std::min(line.find('#'), line.size()));
    std::ranges::replace(line, ',', ' ');
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (!CLI::detail::lexical_cast(word, angles.emplace_back()))
        throw ts::IoError("cannot read '" + name + "': line " + std::to_string(number) +
                          " is not numbers in ASCII or UTF-8");
    }
  }
  return angles;
}

/// Lengths count the detector's bins, as they are seen on the axis. So a voxel is 1 wide.
class Geometry {
 public:
  /// `notes` gets what was assumed or found.
  Geometry(const Settings& settings, const Views& views, std::ostream& notes)
      : settings_(settings), views_(views), notes_(notes) {
    set_angles();
    set_lengths();
    centre_row = settings.centre_row.value_or(
        static_cast<double>(views.scan.projections.shape()[1] - 1) / 2);
    if (settings.direction == "reverse") angles = negated(angles);
  }

  template <class Exec>
  void find_centre() {
    const bool is_given = CLI::detail::lexical_cast(settings_.centre, centre);
    const bool tries_both = source_distance && pitch == 0 && settings_.direction == "auto";
    if (is_given && !(centre >= 0 && centre <= static_cast<double>(views_.bins() - 1)))
      throw ts::ValueError("--center must be a column from 0 to " +
                           std::to_string(views_.bins() - 1));
    if (!is_given && pitch != 0) throw ts::ValueError("a helix needs --center");
    if (is_given && !tries_both) return;

    const auto sample = sample_rows<Exec>();
    std::string failure;
    const auto search = [&](const std::vector<double>& own) -> ts::Centre {
      try {
        return ts::find_centre(sample, own, {source_distance});
      } catch (const ts::ValueError& error) {
        failure = error.what();
      } catch (const ts::ShapeError& error) {
        failure = error.what();
      }
      return {0, HUGE_VAL};
    };
    ts::Centre found = search(angles);
    if (const ts::Centre other = tries_both ? search(negated(angles)) : found;
        other.mismatch < found.mismatch / 2) {
      notes_ << "the views turn against their angles, so these are negated; --direction forward "
                "keeps them\n";
      found = other, angles = negated(angles);
    }
    if (is_given) return;
    if (found.mismatch == HUGE_VAL) throw ts::ValueError(failure + "; or give --center");
    centre = found.bin;
  }

  ts::Shape volume() const {
    const ts::Index side = settings_.size.value_or(views_.bins());
    const auto [lowest, highest] = std::ranges::minmax(angles);
    const double rise = std::abs(pitch) * (highest - lowest) / (2 * std::numbers::pi) / row_height;
    return {settings_.slices.value_or(views_.rows.size() + std::llround(std::min(rise, 1e9))), side,
            side};
  }

  ts::ParallelBeam parallel_beam() const { return {angles, {views_.bins(), 1, shift()}}; }

  /// The volume's middle is level with the middle of the rows that are read.
  template <class Space, class... Streamed>
  auto cone_transform(const Space& space, const Streamed&... streamed) const {
    const double middle_row = static_cast<double>(views_.rows.first + views_.rows.end - 1) / 2;
    const double lift = (middle_row - centre_row) * row_height;
    const double roll = settings_.roll * std::numbers::pi / 180;
    ts::PosedConeBeam beam{{}, views_.rows.size(), views_.bins()};
    const auto [lowest, highest] = std::ranges::minmax(angles);
    for (const double angle : angles) {
      const double height =
          pitch * (angle - (lowest + highest) / 2) / (2 * std::numbers::pi) - lift;
      const double distance = source_distance.value_or(0);
      const auto on_detector = [&](double along, double up, double base = 0) {
        const double n = along * std::cos(roll) - up * std::sin(roll);
        return std::array{base + along * std::sin(roll) + up * std::cos(roll), n * std::cos(angle),
                          n * std::sin(angle)};
      };
      beam.poses.push_back({{height, distance * std::sin(angle), -distance * std::cos(angle)},
                            on_detector(shift(), lift, height),
                            on_detector(0, row_height),
                            on_detector(1, 0)});
    }
    return ts::ray_transform(space, beam, streamed...);
  }

  /// The distance from the axis up to which every voxel is seen.
  double field_of_view() const {
    const double reach = static_cast<double>(views_.bins()) / 2 + std::abs(shift());
    return reach / std::hypot(1, reach / source_distance.value_or(HUGE_VAL));
  }

  std::vector<double> angles;             ///< in radians
  std::optional<double> source_distance;  ///< of a cone
  double row_height = 1;
  double pitch = 0;
  double centre = 0;
  double centre_row = 0;
  std::optional<double> voxel_size;  ///< in millimetres

 private:
  static std::vector<double> negated(std::vector<double> numbers) {
    for (double& number : numbers) number = -number;
    return numbers;
  }

  double shift() const { return static_cast<double>(views_.bins() - 1) / 2 - centre; }

  void set_angles() {
    const ts::Index count = views_.count();
    std::optional<ts::AngleUnit> unit;
    if (!settings_.angles.empty()) {
      angles = listed_angles(settings_.angles);
    } else if (settings_.span || settings_.angle_step) {
      angles = ts::even_angles(count, settings_.span.value_or(settings_.angle_step.value_or(0) *
                                                              static_cast<double>(count)));
    } else {
      angles = views_.scan.angles, unit = views_.scan.angle_unit;
      if (angles.empty())
        throw ts::ValueError(settings_.scan +
                             " has no angles; give --span, --angle-step or --angles");
    }
    if (std::ssize(angles) != count)
      throw ts::ValueError("there are " + std::to_string(angles.size()) + " angles for " +
                           std::to_string(count) + " views");
    if (!std::ranges::all_of(angles, [](double angle) { return std::isfinite(angle); }))
      throw ts::ValueError("an angle is NaN or infinite");
    if (is_in_degrees(unit)) {
      for (double& angle : angles) angle *= std::numbers::pi / 180;
    }
  }

  /// Only a helix spans 30 radians, and no scan that can be reconstructed a mere 30 degrees.
  bool is_in_degrees(std::optional<ts::AngleUnit> stated) const {
    if (!settings_.angle_unit.empty()) return settings_.angle_unit == "degrees";
    const auto [lowest, highest] = std::ranges::minmax(angles);
    const bool looks_like_degrees = highest - lowest > 30;
    const std::string span = (std::ostringstream() << "the angles span " << highest - lowest).str();
    if (stated) {
      const bool is_degrees = stated == ts::AngleUnit::degrees;
      if (is_degrees == looks_like_degrees || settings_.pitch != 0) return is_degrees;
      throw ts::ValueError(span + ", and yet the file calls them " +
                           (is_degrees ? "degrees" : "radians") +
                           "; give --angle-unit degrees or radians");
    }
    if (!looks_like_degrees || settings_.pitch != 0)
      throw ts::ValueError(span + " and have no unit; give --angle-unit degrees or radians");
    notes_ << span << " and have no unit, so they are taken as degrees; --angle-unit sets it\n";
    return true;
  }

  void set_lengths() {
    const ts::StoredScan& scan = views_.scan;
    const auto either = [](std::optional<double> flag, std::optional<double> file) {
      return flag ? flag : file;
    };
    const auto source = settings_.is_parallel
                            ? std::nullopt
                            : either(settings_.source_distance, scan.source_distance);
    const auto detector = either(settings_.detector_distance, scan.detector_distance);
    voxel_size = either(settings_.pixel_size, scan.bin_width);
    if (!settings_.pixel_size && scan.bin_width && scan.row_height)
      row_height = *scan.row_height / *scan.bin_width;
    if (source && detector && voxel_size) {
      *voxel_size /= 1 + *detector / *source;
      pitch = settings_.pitch / *voxel_size;
      // A synchrotron's rays stray from parallel ones by less than a quarter of a pixel.
      const auto extent = static_cast<double>(std::max(views_.bins(), scan.projections.shape()[1]));
      if (settings_.source_distance ||
          extent * static_cast<double>(views_.bins()) > *source / *voxel_size)
        source_distance = *source / *voxel_size;
    } else if (settings_.source_distance || settings_.detector_distance) {
      throw ts::ValueError("a cone needs --source-distance, --detector-distance and --pixel-size");
    } else if (source) {
      notes_ << "the file lacks the detector's distance or its pixel size, so the rays are taken "
                "as parallel\n";
    }
    if (!source_distance &&
        (settings_.pitch != 0 || settings_.roll != 0 || settings_.centre_row || settings_.slices))
      throw ts::ValueError(
          "--pitch, --roll-degrees, --center-row and --slices need a cone; give --source-distance");
  }

  /// Rows from all over a parallel beam, and those at the height of a cone's source.
  template <class Exec>
  ts::Tensor<float, Exec> sample_rows() const {
    const ts::Index all = views_.scan.projections.shape()[1];
    const auto level =
        static_cast<ts::Index>(std::clamp(centre_row, 0.0, static_cast<double>(all - 1)));
    const Range from = source_distance
                           ? Range{std::max<ts::Index>(level - 1, 0), std::min(level + 3, all)}
                           : views_.rows;
    const ts::Index count = std::min<ts::Index>(from.size(), 8);
    const ts::Index run = count == from.size() ? count : 2;
    const auto sample = ts::empty<float, Exec>({views_.count(), count, views_.bins()});
    for (ts::Index k = 0; k < count; k += run) {
      const ts::Index row = from.first + (from.size() - run) * (k + run) / (count + run);
      views_.read<Exec>({0, views_.count()}, {row, row + run},
                        sample(ts::whole, ts::slice(k, k + run)));
    }
    return sample;
  }

  const Settings& settings_;
  const Views& views_;
  std::ostream& notes_;
};

}  // namespace programs
