#include "io/file_series.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fnmatch.h>

#include "core/message.hpp"
#include "io/file.hpp"

namespace tenspace::detail {
namespace {

namespace fs = std::filesystem;

struct NumberedFile {
  explicit NumberedFile(fs::path own) : path(std::move(own)) {
    constexpr const char* digits = "0123456789";
    constexpr std::size_t longest = 32;
    const std::string name = path.stem().string();
    for (std::size_t at = 0; at < name.size();) {
      const std::size_t begin = std::min(name.find_first_of(digits, at), name.size());
      const std::size_t end = std::min(name.find_first_not_of(digits, begin), name.size());
      const std::string letters = name.substr(at, begin - at);
      pattern += letters, key += letters, at = end;
      if (begin == end) break;
      numbers.push_back(name.substr(begin, end - begin));
      pattern += '*';
      key += std::string(longest - std::min(end - begin, longest), '0') + numbers.back();
      has_minus = has_minus || letters.ends_with("_-") || (letters == "-" && begin == 1);
    }
  }

  fs::path path;
  std::string pattern;  ///< with * for each number
  std::string key;      ///< to sort by
  std::vector<std::string> numbers;
  bool has_minus = false;
};

std::vector<NumberedFile> files_named(const fs::path& path, bool is_folder) {
  std::vector<NumberedFile> files;
  for (const auto& entry : fs::directory_iterator(is_folder                ? path
                                                  : path.has_parent_path() ? path.parent_path()
                                                                           : ".")) {
    const fs::path name = entry.path().filename();
    const bool is_wanted = is_folder ? extension_of(name) == ".tif" || extension_of(name) == ".tiff"
                                     : fnmatch(path.filename().c_str(), name.c_str(), 0) == 0;
    if (is_wanted && !name.string().starts_with('.'))
      files.emplace_back(entry.path());  // not macOS's ._ files
  }
  if (files.empty())
    cannot_read(path, is_folder ? "the folder has no .tif or .tiff file" : "no file matches it");
  std::ranges::sort(files, {}, &NumberedFile::key);
  return files;
}

void require_clear_order(const fs::path& path, const std::vector<NumberedFile>& files) {
  if (const auto twin = std::ranges::adjacent_find(files, {}, &NumberedFile::key);
      twin != files.end())
    cannot_read(path, message(twin[0].path.filename(), " and ", twin[1].path.filename(),
                              " have the same number"));
  const auto negative = std::ranges::find(files, true, &NumberedFile::has_minus);
  if (negative != files.end() &&
      std::ranges::find(files, false, &NumberedFile::has_minus) != files.end())
    cannot_read(path, message("the order of negative numbers, as in ", negative->path.filename(),
                              ", is unclear; number the files from 0"));
}

/// Which of the numbers in names of one pattern differ.
std::vector<std::size_t> counters_of(const std::vector<NumberedFile>& files) {
  std::vector<std::size_t> counters;
  for (std::size_t k = 0; k < files[0].numbers.size(); ++k) {
    if (std::ranges::any_of(files, [&](const NumberedFile& file) {
          return file.numbers[k] != files[0].numbers[k];
        }))
      counters.push_back(k);
  }
  return counters;
}

[[noreturn]] void refuse_mixture(const fs::path& folder, const std::string& example) {
  cannot_read(folder, message("the folder has several series; name one, as in '",
                              (folder / example).string(), ".tif*'"));
}

std::string first_gap(const std::vector<NumberedFile>& files, std::size_t counter) {
  const auto step_to = [&](std::size_t k) {
    return std::stold(files[k].numbers[counter]) - std::stold(files[k - 1].numbers[counter]);
  };
  long double least = HUGE_VALL;
  for (std::size_t k = 1; k < files.size(); ++k) least = std::min(least, step_to(k));
  for (std::size_t k = 1; k < files.size(); ++k) {
    if (step_to(k) >= 2 * least) return files[k].path.filename().string();
  }
  return "";
}

}  // namespace

FileSeries tiff_series(const fs::path& path) try {
  const bool is_folder = fs::is_directory(path);
  const std::vector<NumberedFile> files = files_named(path, is_folder);
  require_clear_order(path, files);
  FileSeries series;
  std::map<std::string, std::size_t> patterns;
  for (const NumberedFile& file : files)
    series.files.push_back(file.path), ++patterns[file.pattern];
  if (patterns.size() > 1) {
    if (is_folder)
      refuse_mixture(path, std::ranges::max_element(patterns, {}, [](const auto& own) {
                             return own.second;
                           })->first);
    return series;
  }

  const auto counters = counters_of(files);
  if (counters.size() == 1) series.gap = first_gap(files, counters[0]);
  if (is_folder && counters.size() > 1 &&
      files[0].numbers[counters[0]] == files[1].numbers[counters[0]]) {
    std::string example = files[0].pattern;  // with the numbers of the first run
    for (std::size_t k = 0; k <= counters[0]; ++k)
      example.replace(example.find('*'), 1, files[0].numbers[k]);
    refuse_mixture(path, example);
  }
  return series;
} catch (const fs::filesystem_error& error) {
  cannot_read(path, error.code().message());
}

}  // namespace tenspace::detail
