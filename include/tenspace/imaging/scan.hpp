#pragma once

#include <tenspace/io/stored_array.hpp>

namespace tenspace {

/// The unit of a scan's angles.
enum class AngleUnit { degrees, radians };

/// A tomographic scan in a file. Frames have the shape (frames, rows, bins), and are read on
/// demand. What the file does not say is left empty. Lengths are in millimetres.
struct StoredScan {
  StoredArray projections;
  std::optional<StoredArray> flats = {};  ///< with the beam on and no sample
  std::optional<StoredArray> darks = {};  ///< with the beam off
  std::vector<double> angles = {};        ///< as the file has them
  std::optional<AngleUnit> angle_unit = {};
  std::optional<double> bin_width = {};
  std::optional<double> row_height = {};
  std::optional<double> source_distance = {};    ///< from the sample
  std::optional<double> detector_distance = {};  ///< likewise
  std::vector<std::string> unitless = {};  ///< the datasets of lengths that have no known unit
};

/// Opens a scan in the layout of Data Exchange or NXtomo. A `dataset` picks one of several, and any
/// other array of three axes that `open_array` takes is a scan of projections alone. Throws
/// IoError.
StoredScan open_scan(const std::filesystem::path& path, const std::string& dataset = "");

}  // namespace tenspace
