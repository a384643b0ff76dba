#include <cmath>

#include <tenspace/imaging/scan.hpp>
#include <tenspace/io/array_writer.hpp>

#include "core/message.hpp"
#include "io/file.hpp"

namespace tenspace {
namespace detail {
namespace {

constexpr std::string_view image_keys = "/instrument/detector/image_key";

class ScanFile {
 public:
  explicit ScanFile(std::filesystem::path path)
      : path_(std::move(path)), names_(hdf5_datasets(path_)) {}

  /// The scan whose frames are `dataset`, or without one the only scan. Nothing if there is none.
  std::optional<StoredScan> scan(const std::string& dataset) const {
    std::vector<std::pair<std::string, std::string>> found;  // frames, and the entry of NXtomo
    for (const std::string& name : names_) {
      if (name.ends_with(image_keys)) {
        const std::string entry = name.substr(0, name.size() - image_keys.size());
        const std::string usual = entry + "/instrument/detector/data";
        found.emplace_back(has(usual) ? usual : entry + "/data/data", entry);
      } else if (name.starts_with("/exchange") && name.substr(name.find('/', 1) + 1) == "data") {
        found.emplace_back(name, "");
      }
    }
    const std::string wanted = (std::filesystem::path("/") / dataset).string();
    std::erase_if(found, [&](const auto& own) {  // NeXus links the frames from there too
      return !dataset.empty() && wanted != own.first && wanted != own.second + "/data/data";
    });
    if (found.empty()) return {};
    if (found.size() > 1)
      cannot_read(path_, message("it has several scans; name a dataset, such as ", found[0].first,
                                 " or ", found[1].first));
    const auto& [frames, entry] = found[0];
    return has(entry + std::string(image_keys))
               ? nxtomo(frames, entry)
               : data_exchange(frames.substr(0, frames.rfind('/')));
  }

 private:
  bool has(const std::string& name) const { return std::ranges::binary_search(names_, name); }

  std::optional<StoredArray> first_of(std::initializer_list<std::string> names) const {
    const auto* const name =
        std::ranges::find_if(names, [&](const std::string& own) { return has(own); });
    return name == names.end() ? std::nullopt : std::optional(open_hdf5(path_, *name));
  }

  /// A number for each of `count` frames.
  std::vector<double> list_of(const StoredArray& array, Index count) const {
    if (array.shape().size() != count)
      cannot_read(path_, message("it has ", count, " frames, but ", array.shape().size(),
                                 " entries in ", array.dataset()));
    return array.read<double, Host>().to_vector();
  }

  static std::string unit_of(const StoredArray& array) {
    std::string unit = array.attribute(array.attribute("units").empty() ? "unit" : "units");
    for (char& letter : unit)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return unit;
  }

  static std::optional<AngleUnit> angle_unit_of(const StoredArray& angles) {
    const std::string unit = unit_of(angles);
    if (unit.starts_with("deg") || unit == "°") return AngleUnit::degrees;
    return unit.starts_with("rad") ? std::optional(AngleUnit::radians) : std::nullopt;
  }

  /// Files give 0 or NaN for one that is unknown.
  std::optional<double> length_of(StoredScan& scan,
                                  std::initializer_list<std::string> names) const {
    static const std::map<std::string, double> millimetres{
        {"m", 1e3},        {"meter", 1e3},       {"metre", 1e3},       {"cm", 10},   {"mm", 1},
        {"millimeter", 1}, {"millimetre", 1},    {"um", 1e-3},         {"µm", 1e-3}, {"μm", 1e-3},
        {"micron", 1e-3},  {"micrometer", 1e-3}, {"micrometre", 1e-3}, {"nm", 1e-6}};
    const auto array = first_of(names);
    if (!array || array->shape().size() == 0) return {};
    std::string unit = unit_of(*array);
    if (unit.size() > 2 && unit.ends_with('s')) unit.pop_back();
    const double number = std::abs(array->read<double, Host>().to_vector()[0]);
    if (!std::isnormal(number)) return {};
    if (millimetres.contains(unit)) return number * millimetres.at(unit);
    scan.unitless.push_back(array->dataset());
    return {};
  }

  StoredScan data_exchange(const std::string& group) const {
    const auto frames = [&](const char* name) {
      const auto array = first_of({group + name});
      const bool is_by_sinogram = array && array->attribute("axes").starts_with("y:theta");
      return is_by_sinogram ? std::optional(array->swapped()) : array;
    };
    StoredScan scan{frames("/data").value(), frames("/data_white"), frames("/data_dark")};
    if (const auto theta = first_of({group + "/theta"});
        theta && scan.projections.shape().rank() == 3)
      scan.angles = list_of(*theta, scan.projections.shape()[0]),
      scan.angle_unit = angle_unit_of(*theta);
    const std::string detector = "/measurement/instrument/detector/";
    scan.bin_width =
        length_of(scan, {detector + "actual_pixel_size_x", detector + "x_actual_pixel_size"});
    scan.row_height =
        length_of(scan, {detector + "actual_pixel_size_y", detector + "y_actual_pixel_size"});
    return scan;
  }

  StoredScan nxtomo(const std::string& name, const std::string& entry) const {
    enum Key { projection, flat, dark };
    const StoredArray frames = open_hdf5(path_, name);
    if (frames.shape().rank() != 3) return {frames};
    const std::string keys = entry + std::string(image_keys);
    // The first also marks the frames that were taken only for alignment.
    const auto kinds = list_of(first_of({keys + "_control", keys}).value(), frames.shape()[0]);
    const auto indices_of = [&](int key) {
      std::vector<Index> indices;
      for (Index k = 0; k < std::ssize(kinds); ++k) {
        if (kinds[k] == key) indices.push_back(k);
      }
      return indices;
    };
    StoredScan scan{frames.picked(indices_of(projection)), frames.picked(indices_of(flat)),
                    frames.picked(indices_of(dark))};
    if (const auto angles =
            first_of({entry + "/sample/rotation_angle", entry + "/data/rotation_angle"})) {
      const auto all = list_of(*angles, frames.shape()[0]);
      for (const Index k : indices_of(projection)) scan.angles.push_back(all[k]);
      scan.angle_unit = angle_unit_of(*angles);
    }
    scan.bin_width = length_of(scan, {entry + "/instrument/detector/x_pixel_size"});
    scan.row_height = length_of(scan, {entry + "/instrument/detector/y_pixel_size"});
    scan.source_distance = length_of(scan, {entry + "/instrument/source/distance"});
    scan.detector_distance = length_of(scan, {entry + "/instrument/detector/distance"});
    return scan;
  }

  std::filesystem::path path_;
  std::vector<std::string> names_;  // sorted
};

}  // namespace
}  // namespace detail

StoredScan open_scan(const std::filesystem::path& path, const std::string& dataset) {
  const auto known =
      format_of(path) == FileFormat::hdf5 ? detail::ScanFile(path).scan(dataset) : std::nullopt;
  StoredScan scan = known ? *known : StoredScan{open_array(path, dataset)};
  const Shape& shape = scan.projections.shape();
  if (shape.rank() != 3 || shape.size() == 0 || scan.projections.channel_axis().value_or(0) != 0)
    detail::cannot_read(path, detail::message("its projections have shape ", shape,
                                              ", which is not (views, rows, bins) of grey values"));
  for (auto* frames : {&scan.flats, &scan.darks}) {
    if (*frames && (*frames)->shape().size() == 0) frames->reset();
  }
  return scan;
}

}  // namespace tenspace
