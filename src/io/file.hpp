#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace tenspace::detail {

inline constexpr std::string_view npy_signature = "\x93NUMPY";
inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

/// A regular file, whose size is known before anything is allocated for its contents.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  std::size_t bytes_left() const { return bytes_left_; }
  std::ptrdiff_t bytes_read() const { return std::ftell(file_.get()); }

  /// To a position within the file.
  void seek(std::ptrdiff_t position);

  /// Throws if the file ends first.
  void read(void* into, std::size_t bytes);

  /// The next `bytes`, or fewer if the file ends.
  std::string read_up_to(std::size_t bytes);

  /// Throws IoError with the file's name.
  [[noreturn]] void fail(const std::string& why) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, CloseFile> file_;
  std::size_t bytes_left_ = 0;
};

/// Writes beside the target and renames on `commit`, so a failure leaves an existing file as it
/// was.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(const void* from, std::size_t bytes);
  void commit();

  /// Makes what has been written readable, and goes to the end of what others have.
  void catch_up();

  /// The new file until then.
  const std::filesystem::path& partial() const { return partial_; }

  [[noreturn]] void fail(const std::string& why) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;   // with links followed
  std::filesystem::path partial_;  // empty once there is nothing to remove
  std::unique_ptr<std::FILE, CloseFile> file_;
};

}  // namespace tenspace::detail
