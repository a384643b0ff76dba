#pragma once

#include <string>

#include <tenspace/core/entry_type.hpp>
#include <tenspace/core/shape.hpp>

#include "io/file.hpp"

namespace tenspace::detail {

struct NpyHeader {
  EntryType type{};
  bool is_byte_swapped = false;
  bool is_fortran_order = false;
  Shape shape;
};

/// A `.npy` file, or the one array of a `.npz` archive, at its start.
InputFile open_npy(const std::filesystem::path& path);

/// Reads everything before the entries, in format versions 1 to 3.
NpyHeader read_npy_header(InputFile& file);

/// Everything before the entries of a row-major array in this machine's byte order.
std::string format_npy_header(EntryType type, const Shape& shape);

}  // namespace tenspace::detail
