#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tenspace::detail {

inline constexpr std::string_view npy_signature = "\x93NUMPY";
inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";
inline constexpr std::string_view zip_signature = "PK";

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

/// A regular file or a member of an archive, whose size is known before anything is allocated for
/// its contents.
class InputFile {
 public:
  /// Gives the next bytes of a member, or throws.
  using Unpack = std::function<void(void* into, std::size_t bytes)>;

  explicit InputFile(std::filesystem::path path);
  InputFile(std::filesystem::path archive, std::size_t bytes, Unpack unpack);

  const std::filesystem::path& path() const { return path_; }
  bool is_member() const { return !file_; }
  std::size_t bytes_left() const { return size_ - position_; }
  std::ptrdiff_t bytes_read() const { return static_cast<std::ptrdiff_t>(position_); }

  /// Seeks to a position within the file. A member can only go forward.
  void seek(std::ptrdiff_t position);

  /// Throws if the file ends first.
  void read(void* into, std::size_t bytes);

  /// The next `bytes`, or fewer if the file ends.
  std::string read_up_to(std::size_t bytes);

  /// Throws if `bytes` are more than a compressed file of this size may unpack to.
  void require_may_unpack(std::size_t bytes) const;

  /// Throws IoError with the file's name.
  [[noreturn]] void fail(const std::string& why) const;

 private:
  std::filesystem::path path_;
  FileHandle file_;
  Unpack unpack_;
  std::size_t size_ = 0;
  std::size_t position_ = 0;
};

/// Throws the IoError of a reader.
[[noreturn]] void cannot_read(const std::filesystem::path& path, const std::string& why);

/// Throws if `bytes` are more than compressed files of `size` may unpack to.
void require_may_unpack(const std::filesystem::path& path, std::size_t size, std::size_t bytes);

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

/// Whether it is a folder, or a pattern with `*` that is not itself a file.
bool names_several_files(const std::filesystem::path& path);

/// The text of `errno`.
std::string last_error();

}  // namespace tenspace::detail
