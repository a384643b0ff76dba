#pragma once

// A scan's geometry, from its file, the flags and the views themselves.

#include <fstream>
#include <numbers>

#include "views.hpp"

namespace programs {

/// Numbers between white space, commas, semicolons or quotes, or any array file.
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
    for (const char separator : {',', ';', '"'}) std::ranges::replace(line, separator, ' ');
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
  Geometry(const Settings& settings, Views& views, std::ostream& notes)
      : settings_(settings), views_(views), notes_(notes) {
    set_angles();
    set_lengths();
    centre_row = settings.centre_row.value_or(
        static_cast<double>(views.scan.projections.shape()[1] - 1) / 2);
    if (settings.direction == "reverse") angles = negated(angles);
  }

  /// Settles all that depends on the views' values, from a few rows of them.
  template <class Exec>
  void survey() {
    const std::vector<Range> bands = sampled_rows();
    views_.screen_flats(bands[bands.size() / 2], notes_);
    const ts::Index height = bands[0].size();
    const auto all =
        ts::empty<float, Exec>({views_.count(), height * std::ssize(bands), views_.bins()});
    for (ts::Index k = 0; k < std::ssize(bands); ++k)
      views_.read<Exec>({0, views_.count()}, bands[k],
                        all(ts::whole, ts::slice(k * height, (k + 1) * height)));
    const auto kept = views_.screen_views(
        ts::quantile(all.reshape({views_.count(), -1}), 0.02, 1).to_vector(), notes_);
    for (std::size_t k = 0; k < kept.size(); ++k) angles[k] = angles[kept[k]];
    angles.resize(kept.size());
    const ts::Tensor<float, Exec> sample =
        ts::take(all, ts::tensor<ts::Index, Exec>(kept.size(), kept), 0);
    find_centre(sample);
    note_missing_data(ts::mean(sample, {0, 1}).to_vector());
  }

  ts::Shape volume() const {
    const ts::Index side = settings_.size.value_or(views_.bins());
    return {settings_.slices.value_or(views_.rows.size() + std::llround(rise())), side, side};
  }

  /// `volume()`, grown evenly on all sides to all that the rays cross. A solver would otherwise put
  /// what lies outside into the border.
  ts::Shape covered_volume() const {
    const ts::Shape wanted = volume();
    const auto grown = [](ts::Index extent, double least) {
      return extent +
             2 * std::max<ts::Index>(std::llround((least - static_cast<double>(extent)) / 2), 0);
    };
    const ts::Index side = grown(wanted[1], 2 * field_of_view());
    const double farthest_row = std::max(centre_row - static_cast<double>(views_.rows.first),
                                         static_cast<double>(views_.rows.end) - centre_row);
    const double spread = 2 * farthest_row * field_of_view() / source_distance.value_or(HUGE_VAL);
    return {grown(wanted[0], static_cast<double>(views_.rows.size()) + spread + rise()), side,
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

  /// Of a helix, in slices.
  double rise() const {
    const auto [lowest, highest] = std::ranges::minmax(angles);
    return std::min(std::abs(pitch) * (highest - lowest) / (2 * std::numbers::pi) / row_height,
                    1e9);
  }

  double shift() const { return static_cast<double>(views_.bins() - 1) / 2 - centre; }

  void set_angles() {
    const ts::Index count = views_.count();
    std::optional<ts::AngleUnit> unit;
    if (!settings_.angles.empty()) {
      angles = listed_angles(settings_.angles);
    } else if (settings_.span || settings_.angle_step) {
      if (const std::string gap = views_.scan.projections.attribute("gap"); !gap.empty())
        throw ts::ValueError("files are missing before " + gap +
                             ", so the angles are uneven; give --angles");
      angles = ts::even_angles(count, settings_.span.value_or(settings_.angle_step.value_or(0) *
                                                              static_cast<double>(count)));
    } else {
      angles = views_.scan.angles, unit = views_.scan.angle_unit;
      if (angles.empty())
        throw ts::ValueError(settings_.scan +
                             " has no angles; give --span, --angle-step or --angles");
    }
    const std::string origin = settings_.angles.empty() ? settings_.scan : settings_.angles;
    if (std::ssize(angles) != count)
      throw ts::ValueError(origin + " has " + std::to_string(angles.size()) + " numbers, for " +
                           std::to_string(count) + " views");
    if (!std::ranges::all_of(angles, [](double angle) { return std::isfinite(angle); }))
      throw ts::ValueError(origin + " has an angle that is NaN or infinite");
    if (std::ranges::min(angles) == std::ranges::max(angles))
      throw ts::ValueError("all angles are equal; give --span, --angle-step or --angles");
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
    for (const std::string& name : scan.unitless) {
      if (name.find("source") != std::string::npos && !settings_.is_parallel &&
          !settings_.source_distance)
        throw ts::ValueError(
            name +
            " has no unit; give --source-distance and the cone's other lengths, or --parallel");
      notes_ << name << " has no unit, and is not used\n";
    }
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
    } else if (settings_.source_distance || settings_.detector_distance ||
               source.value_or(HUGE_VAL) < 1e4) {
      throw ts::ValueError(
          "a cone needs --source-distance, --detector-distance and --pixel-size, where the file "
          "lacks them; or give --parallel");
    }
    if (!source_distance &&
        (settings_.pitch != 0 || settings_.roll != 0 || settings_.centre_row || settings_.slices))
      throw ts::ValueError(
          "--pitch, --roll-degrees, --center-row and --slices need a cone; give --source-distance");
  }

  /// From all over a parallel beam, and at the height of a cone's source.
  std::vector<Range> sampled_rows() const {
    const ts::Index all = views_.scan.projections.shape()[1];
    const auto level =
        static_cast<ts::Index>(std::clamp(centre_row, 0.0, static_cast<double>(all - 1)));
    if (source_distance) return {{std::max<ts::Index>(level - 1, 0), std::min(level + 3, all)}};
    if (views_.rows.size() <= 8) return {views_.rows};
    std::vector<Range> bands;
    for (const ts::Index fifth : {1, 2, 3, 4}) {
      const ts::Index row = views_.rows.first + (views_.rows.size() - 2) * fifth / 5;
      bands.push_back({row, row + 2});
    }
    return bands;
  }

  template <class Exec>
  void find_centre(const ts::Tensor<float, Exec>& sample) {
    const bool is_given = CLI::detail::lexical_cast(settings_.centre, centre);
    const bool tries_both = source_distance && pitch == 0 && settings_.direction == "auto";
    if (is_given && !(centre >= 0 && centre <= static_cast<double>(views_.bins() - 1)))
      throw ts::ValueError("--center must be a column from 0 to " +
                           std::to_string(views_.bins() - 1));
    if (!is_given && pitch != 0) throw ts::ValueError("a helix needs --center");
    if (is_given && !tries_both) return;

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

  void note_missing_data(const std::vector<float>& mean_view) const {
    const auto [lowest, highest] = std::ranges::minmax(angles);
    const double degrees =
        (highest - lowest) * (1 + 1 / static_cast<double>(angles.size())) * 180 / std::numbers::pi;
    if (degrees < 170)
      notes_ << "the views span only " << std::lround(degrees)
             << " degrees, so some edges are missing\n";
    const bool is_whole_turn = degrees > 340;
    const float edge = !is_whole_turn ? std::max(mean_view.front(), mean_view.back())
                       : shift() > 0  ? mean_view.back()
                                      : mean_view.front();
    if (edge > std::ranges::max(mean_view) / 5)
      notes_ << "the object reaches beyond the detector, which biases the values\n";
  }

  const Settings& settings_;
  Views& views_;
  std::ostream& notes_;
};

}  // namespace programs
