#pragma once

// Arrays in TIFF, HDF5 and `.npy` files, which may be larger than memory.

#include <map>

#include <tenspace/io/npy.hpp>

namespace tenspace {
namespace detail {

/// A range of indices for each axis.
using FileBox = std::vector<RowRange>;

/// How a TIFF's values are to be shown.
enum class Shading { plain, negative, coded };

/// What a format's reader supplies.
class ArraySource {
 public:
  virtual ~ArraySource() = default;

  /// The entries of a box that is not empty, on the host, with any strides.
  virtual RawTensor read(const FileBox& box, EntryType wanted) const = 0;

  std::filesystem::path path;
  Shape shape;
  EntryType type{};
  int bits = 0;                     ///< of an entry in the file
  std::optional<int> channel_axis;  ///< of a colour picture
  Shading shading = Shading::plain;
  std::string dataset;
  std::map<std::string, std::string> attributes;
};

using SourceHandle = std::shared_ptr<const ArraySource>;

RawTensor read_region(const ArraySource& source, const std::vector<Slice>& region, EntryType type);
RawTensor read_slab(const ArraySource& source, const Shape& shape, const Partition* partition,
                    EntryType type);

}  // namespace detail

/// A handle on an array in a file, of which only the parts that are read take memory. Values are
/// converted as by `load_npy`, and never scaled. Reading throws IoError.
class StoredArray {
 public:
  explicit StoredArray(detail::SourceHandle source) : source_(std::move(source)) {}

  /// The shape of all of it.
  const Shape& shape() const { return source_->shape; }

  /// The axis of a TIFF's colour channels, if it has several.
  std::optional<int> channel_axis() const { return source_->channel_axis; }

  /// False for a TIFF whose values are no brightnesses: a negative, a palette's indices or inks.
  bool is_plain() const { return source_->shading == detail::Shading::plain; }

  /// The path of an HDF5 dataset, or else "".
  const std::string& dataset() const { return source_->dataset; }

  /// An HDF5 attribute that is text, or else "". A series of TIFFs has "gap": the first file before
  /// which its numbers skip some.
  std::string attribute(const std::string& name) const;

  /// The same entries, with the first two axes exchanged.
  StoredArray swapped() const;

  /// The entries at some `indices` of the first axis. Throws IndexError.
  StoredArray picked(std::vector<Index> indices) const;

  /// Reads a row-major tensor of the slices in `region`, whose steps must be 1. Further axes are
  /// taken whole.
  template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
  Tensor<T, Exec> read(const std::vector<Slice>& region = {}) const {
    const Tensor<T, Host> stored(detail::read_region(*source_, region, detail::entry_type<T>));
    return Tensor<T, Exec>(detail::row_major_on<Exec>(stored));
  }

  /// Reads an element of `space`, which must have this shape. In a partitioned space it is
  /// collective, and each rank reads only its slab.
  template <detail::AnySpace Space>
  auto read(const Space& space) const {
    return detail::element_from_file(
        "StoredArray::read", space, [&](const auto* partition, auto type) {
          return detail::read_slab(*source_, space.shape(), partition, type);
        });
  }

 private:
  friend const detail::ArraySource& source_of(const StoredArray& array) { return *array.source_; }

  detail::SourceHandle source_;
};

/// Opens a TIFF file, a folder of them, or those that a name with `*` matches. Pages and files,
/// in natural order, are the first axis. Throws IoError.
StoredArray open_tiff(const std::filesystem::path& path);

/// Opens the dataset at a path such as "/exchange/data" in an HDF5 file, or without one the only
/// dataset of numbers that has axes. Throws IoError.
StoredArray open_hdf5(const std::filesystem::path& path, const std::string& dataset = "");

/// The paths of the datasets in an HDF5 file. Throws IoError.
std::vector<std::string> hdf5_datasets(const std::filesystem::path& path);

/// Opens TIFF, HDF5 or `.npy`, by the contents. Throws IoError, also for a `dataset` of a file that
/// is not HDF5.
StoredArray open_array(const std::filesystem::path& path, const std::string& dataset = "");

/// Reads all of `open_tiff(path)`.
template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> load_tiff(const std::filesystem::path& path) {
  return open_tiff(path).read<T, Exec>();
}

/// Reads all of `open_hdf5(path, dataset)`.
template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> load_hdf5(const std::filesystem::path& path, const std::string& dataset = "") {
  return open_hdf5(path, dataset).read<T, Exec>();
}

}  // namespace tenspace
