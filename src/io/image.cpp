#include <tenspace/io/image.hpp>

#include "core/message.hpp"
#include "io/formats.hpp"

namespace tenspace::detail {

FileFormat format_for_saving(const std::filesystem::path& path, const Shape& shape,
                             bool has_channels) {
  const FileFormat format = format_named(path);
  if (format == FileFormat::png && shape.rank() > 2 && !has_channels) {
    throw IoError(message("cannot write '", path.string(),
                          "': a PNG cannot hold a volume of shape ", shape,
                          "; use .tif, .h5 or .npy"));
  }
  return format;
}

Shape image_shape(const std::filesystem::path& path, const Shape& stored, bool has_channels) {
  std::vector<Index> extents(stored.begin(), stored.end());
  const int channel_axes = has_channels ? 1 : 0;
  for (int axis = stored.rank() - 1 - channel_axes; axis >= 0; --axis) {
    if (extents[axis] == 1 && std::ssize(extents) > 2 + channel_axes)
      extents.erase(extents.begin() + axis);
  }
  const Shape shape(extents);
  if (shape.rank() < 1 || shape.rank() > 3 || shape.size() == 0) {
    throw ShapeError(message("'", path.string(), "' has shape ", stored,
                             "; an image has 1 to 3 axes and at least one entry"));
  }
  if (has_channels && (shape.rank() != 3 || shape[2] > 4)) {
    throw ShapeError(message("'", path.string(), "' has shape ", stored,
                             ", which is not (rows, columns, 1 to 4 channels)"));
  }
  return shape;
}

double white_of(const ArraySource& source) {
  return source.type.kind == Kind::unsigned_integer && source.bits <= 16 ? (1 << source.bits) - 1
                                                                         : 1;
}

bool is_negative(const ArraySource& source) {
  if (source.shading == Shading::plain) return false;
  if (source.shading == Shading::coded || source.type.kind != Kind::unsigned_integer ||
      source.bits > 16) {
    cannot_read(source.path,
                "its values are a palette's indices, inks, or a negative without a black level; "
                "save it as grey or RGB");
  }
  return true;
}

void require_mostly_below_white(const std::filesystem::path& path, double white, Index above_black,
                                Index above_white) {
  if (2 * above_white > above_black) {
    throw IoError(message("cannot write '", path.string(), "': most values lie above ", white,
                          ", which a PNG shows as white; scale them, or use .npy"));
  }
}

// A trial of one entry also finds a library that is missing, and a group in the dataset's place.
void require_writable(const std::filesystem::path& path, FileFormat format,
                      const std::string& dataset) {
  const OutputFile never_committed(path);
  const ArrayLayout layout{Shape(1), entry_type<float>, {dataset}};
  if (format == FileFormat::tiff) tiff_sink(never_committed, layout);
  if (format == FileFormat::hdf5) hdf5_sink(never_committed, layout);
}

}  // namespace tenspace::detail
