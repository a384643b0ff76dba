#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

namespace tests {

namespace fs = std::filesystem;

/// A temporary folder for a test's files.
class Folder {
 public:
  Folder() { fs::create_directory(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path_); }

  fs::path operator/(const std::string& name) const { return path_ / name; }
  auto file_count() const { return std::distance(fs::directory_iterator(path_), {}); }

  fs::path with(const std::string& bytes) const {
    std::ofstream(path_ / "input", std::ios::binary) << bytes;
    return path_ / "input";
  }

 private:
  fs::path path_ =
      fs::temp_directory_path() / ("tenspace tést " + std::to_string(std::random_device{}()));
};

/// One that relative paths lead into while it lives.
class WorkingFolder {
 public:
  WorkingFolder() { fs::current_path(folder_ / ""); }
  ~WorkingFolder() {
    std::error_code ignored;
    fs::current_path(previous_, ignored);
  }

 private:
  fs::path previous_ = fs::current_path();
  Folder folder_;
};

inline std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace tests
