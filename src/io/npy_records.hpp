#pragma once

// Arrays in NumPy's format, one after another in a file, of which each rank has a slab.

#include <functional>

#include "core/partition.hpp"
#include "io/npy_header.hpp"
#include "io/output_file.hpp"

namespace tenspace::detail {

/// The local slab's place among the entries of a file: `count` contiguous runs of one length.
struct FileRuns {
  FileRuns(const Shape& shape, bool is_fortran_order, const Partition* partition)
      : length(shape.size()) {
    if (partition == nullptr || length == 0) return;
    const int axis = partition->axis_in(shape);
    Index row = 1;
    for (int other = 0; other < shape.rank(); ++other) {
      if (other != axis) ((other > axis) != is_fortran_order ? row : count) *= shape[other];
    }
    length = partition->rows * row;
    first_ = partition->offset() * row;
    stride_ = partition->extent * row;
  }

  Index start(Index run) const { return first_ + run * stride_; }

  Index count = 1;
  Index length;

 private:
  Index first_ = 0;
  Index stride_ = 0;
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
