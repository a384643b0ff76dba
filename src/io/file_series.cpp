#include "io/file_series.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fnmatch.h>

#include "core/message.hpp"
#include "io/file.hpp"

namespace tenspace::detail {
namespace {

/// The name with `replace(digits)` for each of its numbers.
template <class Replace>
std::string with_numbers(const std::string& name, const Replace& replace) {
  constexpr const char* digits = "0123456789";
  std::string result;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t begin = std::min(name.find_first_of(digits, at), name.size());
    const std::size_t end = std::min(name.find_first_not_of(digits, begin), name.size());
    result +=
        name.substr(at, begin - at) + (end > begin ? replace(name.substr(begin, end - begin)) : "");
    at = end;
  }
  return result;
}

std::string zero_padded(const std::string& digits) {
  constexpr std::size_t longest = 32;
  return std::string(longest - std::min(digits.size(), longest), '0') + digits;
}

}  // namespace

std::vector<std::filesystem::path> tiff_series(const std::filesystem::path& path) try {
  namespace fs = std::filesystem;
  const bool is_folder = fs::is_directory(path);
  std::map<std::string, fs::path> sorted;
  std::set<std::string> series;
  for (const auto& entry : fs::directory_iterator(is_folder                ? path
                                                  : path.has_parent_path() ? path.parent_path()
                                                                           : ".")) {
    const fs::path& file = entry.path();
    const std::string name = file.filename().string();
    const bool is_wanted = is_folder ? extension_of(file) == ".tif" || extension_of(file) == ".tiff"
                                     : fnmatch(path.filename().c_str(), name.c_str(), 0) == 0;
    if (!is_wanted || name.starts_with('.')) continue;  // such as macOS's ._ files
    const std::string stem = file.stem().string();
    const auto [twin, is_new] = sorted.emplace(with_numbers(stem, zero_padded), file);
    if (!is_new)
      cannot_read(path, message(twin->second.filename(), " and ", file.filename(),
                                " have the same number"));
    series.insert(
        with_numbers(stem, [](const std::string& /*digits*/) { return std::string("*"); }));
  }
  if (sorted.empty())
    cannot_read(path, is_folder ? "the folder has no .tif or .tiff file" : "no file matches it");
  if (is_folder && series.size() > 1) {
    cannot_read(path, message("the folder has several series, such as '", *series.begin(),
                              "' and '", *series.rbegin(), "'; name one, as in '",
                              (path / *series.rbegin()).string(), ".tif*'"));
  }
  std::vector<fs::path> files;
  files.reserve(sorted.size());
  for (const auto& [key, file] : sorted) files.push_back(file);
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  cannot_read(path, error.code().message());
}

}  // namespace tenspace::detail
