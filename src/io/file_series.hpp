#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tenspace::detail {

struct FileSeries {
  std::vector<std::filesystem::path> files;  ///< in natural order: x2 before x10
  std::string gap;  ///< the name before which the files' one counter first steps unevenly, if any
};

/// The TIFF files in a folder, or the files that a name with `*` matches. Throws IoError if there
/// are none, if their order is unclear, or if a folder has several series.
FileSeries tiff_series(const std::filesystem::path& path);

}  // namespace tenspace::detail
