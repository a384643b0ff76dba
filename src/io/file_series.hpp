#pragma once

#include <filesystem>
#include <vector>

namespace tenspace::detail {

/// The TIFF files in a folder, or the files that a name with `*` matches, in natural order: x2
/// before x10. Throws IoError if there are none, or if a folder has several series.
std::vector<std::filesystem::path> tiff_series(const std::filesystem::path& path);

}  // namespace tenspace::detail
