#pragma once

// A Snapshot on disk. docs/files.md describes the format.

#include "io/npy_header.hpp"
#include "solvers/snapshot.hpp"

namespace tenspace::detail {

/// An open checkpoint. Arrays are read lazily, since only a solver knows how most of them are
/// partitioned over the ranks.
class CheckpointFile {
 public:
  /// Validates the file's structure, and fills in all of `snapshot` but the entries of the arrays.
  CheckpointFile(const std::filesystem::path& path, Snapshot& snapshot);

  void verify_checksum();
  ErasedElement read(Index array, const ErasedSpace::Handle& space);
  void copy_to(const std::filesystem::path& path);

 private:
  struct Record {
    NpyHeader header;
    std::ptrdiff_t start;  ///< of the entries
  };

  void read_signature();
  Record next_record();

  template <class T>
  std::vector<T> next_list();

  InputFile file_;
  std::vector<std::vector<Record>> arrays_;
};

void write_checkpoint(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace tenspace::detail
