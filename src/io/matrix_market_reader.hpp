#pragma once

#include <complex>
#include <vector>

#include <tenspace/core/entry_type.hpp>
#include <tenspace/core/shape.hpp>

#include "io/file.hpp"

namespace tenspace::detail {

/// A file's entries, counted from 0, with those that its symmetry implies.
struct Triplets {
  Shape shape;
  std::vector<Index> rows;
  std::vector<Index> columns;
  std::vector<std::complex<double>> values;
};

/// The values are rounded to `type`. Throws IoError, also for one that does not fit it.
Triplets read_matrix_market(const std::filesystem::path& path, EntryType type,
                            Index max_empty_rows);

}  // namespace tenspace::detail
