#pragma once

// Arrays in NumPy's format, one after another in a file, of which each rank has a slab.

#include <functional>

#include "core/partition.hpp"
#include "io/formats.hpp"
#include "io/npy_header.hpp"

namespace tenspace::detail {

/// A box's place among the entries of a file: `count` contiguous runs of one length.
struct FileRuns {
  FileRuns(const Shape& shape, bool is_fortran_order, const FileBox& box) {
    Index stride = 1;
    for (int k = 0; k < shape.rank(); ++k) {
      const int axis = is_fortran_order ? k : shape.rank() - 1 - k;
      first_ += box[axis].start * stride;
      if (length == stride && outer_.empty()) {
        length *= box[axis].count;
      } else {
        count *= box[axis].count;
        outer_.emplace_back(box[axis].count, stride);
      }
      stride *= shape[axis];
    }
    if (length == 0) count = 0;
  }

  Index start(Index run) const {
    Index place = first_;
    for (const auto& [extent, stride] : outer_) place += run % extent * stride, run /= extent;
    return place;
  }

  Index count = 1;
  Index length = 1;

 private:
  Index first_ = 0;
  std::vector<std::pair<Index, Index>> outer_;  // the extents and strides of the axes beyond a run
};

/// Reads a record's header, and throws unless the file is long enough for its entries.
NpyHeader checked_header(InputFile& file);

struct NpyRecord {
  EntryType type;
  Shape shape;
  const Partition* partition;
  std::function<RawTensor()> slab;  ///< on the host, and contiguous
};

/// Collective if any record is partitioned. An existing file is replaced only once the new one is
/// complete, which `finish` may see to on one rank.
void write_npy_records(const char* call, const std::filesystem::path& path,
                       std::string_view preamble, const std::vector<NpyRecord>& records,
                       const std::function<void(OutputFile&)>& finish = {});

}  // namespace tenspace::detail
