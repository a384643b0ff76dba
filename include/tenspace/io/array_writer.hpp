#pragma once

// Writes TIFF, HDF5 and `.npy` files, whole or slab by slab.

#include <tenspace/io/npy.hpp>

namespace tenspace {

/// The formats of files with arrays.
enum class FileFormat { npy, png, tiff, hdf5 };

/// The format of an existing file by its contents. A folder, and a name with `*`, are TIFF. Throws
/// IoError.
FileFormat format_of(const std::filesystem::path& path);

/// The format that the extension names. Throws IoError for any other.
FileFormat format_named(const std::filesystem::path& path);

/// Options of `ArrayWriter` and `save_tiff`.
struct WriterOptions {
  std::string dataset = "/data";  ///< in an HDF5 file
  bool has_channels = false;      ///< whether a TIFF's last axis lists 1 to 4 colour channels
  std::optional<FileFormat> format = {};  ///< by default that of the extension
};

namespace detail {

class ErasedWriter;

std::shared_ptr<ErasedWriter> new_writer(const std::filesystem::path& path, const Shape& shape,
                                         EntryType type, const WriterOptions& options);

/// `held` is on the host, and contiguous: the local slab of an array of `shape`.
void append_to(ErasedWriter& writer, const RawTensor& held, const Shape& shape,
               const Partition* partition);
void commit(ErasedWriter& writer);

}  // namespace detail

/// Writes an array of `T` in slabs along its first axis. An existing file is replaced only by
/// `commit`, and if it is HDF5 it keeps all but that dataset. With slabs of partitioned spaces the
/// calls are collective. They throw IoError.
template <Entry T>
class ArrayWriter {
 public:
  ArrayWriter(const std::filesystem::path& path, const Shape& shape,
              const WriterOptions& options = {})
      : writer_(detail::new_writer(path, shape, detail::entry_type<T>, options)) {}

  /// Writes the next slab. Throws ShapeError unless it fits.
  template <Expression X>
    requires std::same_as<value_t<X>, T>
  void append(const X& slab) {
    const auto& node = detail::node_of(slab);
    const detail::Partition* const partition = node.domain().partition();
    detail::together("ArrayWriter", partition, [&] {
      const auto held = detail::stored_in("ArrayWriter", node.domain(), slab);
      detail::append_to(*writer_, detail::row_major_on<Host>(held), slab.shape(), partition);
    });
  }

  /// Gives the file its name. Throws ShapeError if slabs are missing.
  void commit() { detail::commit(*writer_); }

 private:
  std::shared_ptr<detail::ErasedWriter> writer_;
};

/// Writes `values` in their own type, through an ArrayWriter.
template <Expression X>
void save_array(const std::filesystem::path& path, const X& values,
                const WriterOptions& options = {}) {
  ArrayWriter<value_t<X>> writer(path, values.shape(), options);
  writer.append(values);
  writer.commit();
}

/// Writes an uncompressed TIFF with a page for each plane of the last two axes, and BigTIFF where
/// that is needed.
template <Expression X>
void save_tiff(const std::filesystem::path& path, const X& values, WriterOptions options = {}) {
  options.format = FileFormat::tiff;
  save_array(path, values, options);
}

/// Writes a dataset of an HDF5 file, with any groups on its path.
template <Expression X>
void save_hdf5(const std::filesystem::path& path, const std::string& dataset, const X& values) {
  save_array(path, values, {.dataset = dataset, .format = FileFormat::hdf5});
}

}  // namespace tenspace
