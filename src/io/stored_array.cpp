#include <tenspace/core/layout.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"
#include "io/formats.hpp"

namespace tenspace {
namespace detail {
namespace {

RawTensor read_box(const ArraySource& source, const FileBox& box, EntryType type) {
  const Shape shape = shape_of(box);
  if (shape.size() == 0) return allocate<Host>(shape, type.bytes);
  return allocating("StoredArray::read", [&] { return source.read(box, type); });
}

class SwappedSource final : public ArraySource {
 public:
  explicit SwappedSource(SourceHandle inner) : ArraySource(*inner), inner_(std::move(inner)) {
    if (shape.rank() < 2)
      throw ShapeError(message("StoredArray::swapped: needs two axes, got shape ", shape));
    shape = with_extent(with_extent(shape, 0, shape[1]), 1, shape[0]);
    if (channel_axis && *channel_axis < 2) channel_axis = 1 - *channel_axis;
  }

  RawTensor read(const FileBox& box, EntryType wanted) const override {
    FileBox own = box;
    std::swap(own[0], own[1]);
    return move_axis(inner_->read(own, wanted), 1, 0);
  }

 private:
  SourceHandle inner_;
};

class PickedSource final : public ArraySource {
 public:
  PickedSource(SourceHandle inner, std::vector<Index> indices)
      : ArraySource(*inner), inner_(std::move(inner)), indices_(std::move(indices)) {
    if (shape.rank() == 0) throw ShapeError("StoredArray::picked: needs an axis");
    for (Index& index : indices_) index = resolve_index(shape, 0, index);
    shape = with_extent(shape, 0, std::ssize(indices_));
  }

  /// Each run of consecutive indices is one read.
  RawTensor read(const FileBox& box, EntryType wanted) const override {
    const auto own = std::span(indices_).subspan(box[0].start, box[0].count);
    RawTensor all;
    FileBox run = box;
    for (Index done = 0; done < box[0].count; done += run[0].count) {
      run[0] = {own[done], 1};
      while (done + run[0].count < box[0].count &&
             own[done + run[0].count] == own[done] + run[0].count)
        ++run[0].count;
      RawTensor part = inner_->read(run, wanted);
      if (run[0].count == box[0].count) return part;
      if (done == 0) all = allocate<Host>(shape_of(box), wanted.bytes);
      copy_entries<Host>("StoredArray::read", part,
                         all.selected(resolve(all.shape, slice(done, done + run[0].count))));
    }
    return all;
  }

 private:
  SourceHandle inner_;
  std::vector<Index> indices_;
};

}  // namespace

FileBox box_of(const Shape& shape, const Partition* partition) {
  FileBox box;
  for (const Index extent : shape) box.push_back({0, extent});
  if (partition != nullptr) box[partition->axis_in(shape)] = {partition->offset(), partition->rows};
  return box;
}

Shape shape_of(const FileBox& box) {
  std::vector<Index> extents;
  for (const RowRange& side : box) extents.push_back(side.count);
  return Shape(extents);
}

RawTensor read_region(const ArraySource& source, const std::vector<Slice>& region, EntryType type) {
  const std::vector<Subscript> subscripts(region.begin(), region.end());
  const Selection selection = resolve(source.shape, std::span(subscripts)).selection;
  FileBox box;
  for (const AxisSelection& side : std::span(selection).first(source.shape.rank())) {
    if (side.step != 1 && side.count > 1)
      refuse("StoredArray::read", "a slice must have the step 1");
    box.push_back({side.start, side.count});
  }
  return read_box(source, box, type);
}

RawTensor read_slab(const ArraySource& source, const Shape& shape, const Partition* partition,
                    EntryType type) {
  require_one_file("StoredArray::read", source.path, partition);
  require_file_shape("StoredArray::read", source.path, source.shape, shape);
  return read_box(source, box_of(shape, partition), type);
}

}  // namespace detail

std::string StoredArray::attribute(const std::string& name) const {
  const auto found = source_->attributes.find(name);
  return found == source_->attributes.end() ? "" : found->second;
}

StoredArray StoredArray::swapped() const {
  return StoredArray(std::make_shared<detail::SwappedSource>(source_));
}

StoredArray StoredArray::picked(std::vector<Index> indices) const {
  return StoredArray(std::make_shared<detail::PickedSource>(source_, std::move(indices)));
}

StoredArray open_tiff(const std::filesystem::path& path) {
  return StoredArray(detail::tiff_source(path));
}

StoredArray open_hdf5(const std::filesystem::path& path, const std::string& dataset) {
  return StoredArray(detail::hdf5_source(path, dataset));
}

std::vector<std::string> hdf5_datasets(const std::filesystem::path& path) {
  return detail::dataset_paths(path);
}

StoredArray open_array(const std::filesystem::path& path, const std::string& dataset) {
  const FileFormat format = format_of(path);
  if (format == FileFormat::hdf5) return open_hdf5(path, dataset);
  if (!dataset.empty()) detail::cannot_read(path, "only HDF5 files have datasets");
  if (format == FileFormat::png)
    detail::cannot_read(path, "it is a PNG, and not TIFF, HDF5 or .npy");
  return format == FileFormat::tiff ? open_tiff(path) : StoredArray(detail::npy_source(path));
}

}  // namespace tenspace
