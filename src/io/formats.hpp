#pragma once

// What each format supplies to StoredArray and ArrayWriter. A build without its library has
// functions that throw.

#include <tenspace/io/array_writer.hpp>
#include <tenspace/io/stored_array.hpp>

#include "io/output_file.hpp"

namespace tenspace::detail {

/// The box of this rank's slab.
FileBox box_of(const Shape& shape, const Partition* partition);
Shape shape_of(const FileBox& box);

// What a file must be to fill a space: the same on all ranks, and of its shape.
void require_one_file(const char* call, const std::filesystem::path& path,
                      const Partition* partition);
void require_file_shape(const char* call, const std::filesystem::path& path, const Shape& stored,
                        const Shape& shape);

struct ArrayLayout {
  Shape shape;
  EntryType type;
  WriterOptions options;
};

/// Takes an array in row-major order, in whole multiples of its `unit`.
class ArraySink {
 public:
  virtual ~ArraySink() = default;
  virtual Index unit() const = 0;  ///< in bytes
  virtual void write(std::span<const char> bytes) = 0;
  virtual void close() = 0;
};

SourceHandle npy_source(const std::filesystem::path& path);
SourceHandle tiff_source(const std::filesystem::path& path);
std::unique_ptr<ArraySink> tiff_sink(const OutputFile& file, const ArrayLayout& layout);
SourceHandle hdf5_source(const std::filesystem::path& path, const std::string& dataset);
std::unique_ptr<ArraySink> hdf5_sink(const OutputFile& file, const ArrayLayout& layout);

/// The paths of all links to datasets, also through groups that are themselves links.
std::vector<std::string> dataset_paths(const std::filesystem::path& path);

}  // namespace tenspace::detail
