#pragma once

#include "io/file.hpp"

namespace tenspace::detail {

/// Atomic file replacement: writes a temporary beside the target and renames it on `commit`, so a
/// failure leaves an existing file as it was. What a killed process leaves is removed by the next
/// one that writes that target.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);

  void write(const void* from, std::size_t bytes);
  void commit();

  /// Flushes, and seeks past whatever other ranks have written.
  void flush_and_seek_end();

  /// The path of the temporary file, until `commit`.
  const std::filesystem::path& partial() const { return partial_.path; }

  /// The file that `commit` replaces.
  const std::filesystem::path& target() const { return target_; }

  [[noreturn]] void fail(const std::string& why) const;

 private:
  /// An open file that is removed at the end, if its name is still its own.
  struct Temporary {
    Temporary() = default;
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary();

    bool has_its_name() const;

    std::filesystem::path path;
    FileHandle file;
  };

  std::filesystem::path resolved() const;
  bool try_lock(const std::filesystem::path& path);

  std::filesystem::path path_;
  std::filesystem::path target_;  // with links followed
  Temporary lock_;                // a file of its own, since MPI-IO may lock the other
  Temporary partial_;
};

}  // namespace tenspace::detail
