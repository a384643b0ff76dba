#include <algorithm>
#include <cctype>

#include <tenspace/io/image.hpp>

#include "core/message.hpp"
#include "io/npy_header.hpp"
#include "io/output_file.hpp"

namespace tenspace::detail {

ImageFormat format_by_contents(const std::filesystem::path& path) {
  InputFile file(path);
  const std::string start = file.read_up_to(4);
  if (png_signature.starts_with(start)) return ImageFormat::png;
  if (npy_signature.starts_with(start) || start.starts_with(zip_signature)) return ImageFormat::npy;
  file.fail("it is neither a PNG nor a .npy file");
}

ImageFormat format_for_saving(const std::filesystem::path& path, const Shape& shape,
                              bool has_channels) {
  std::string extension = path.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  if (extension == ".npy") return ImageFormat::npy;
  if (extension != ".png") {
    throw IoError(message("cannot write '", path.string(), "': the name must end in .png or .npy"));
  }
  if (shape.rank() > 2 && !has_channels) {
    throw IoError(message("cannot write '", path.string(),
                          "': a PNG cannot hold a volume of shape ", shape, "; use .npy"));
  }
  return ImageFormat::png;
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

double white_of_npy(const std::filesystem::path& path) {
  InputFile file = open_npy(path);
  const EntryType type = read_npy_header(file).type;
  return type.kind == Kind::unsigned_integer && type.bytes <= 2 ? (1 << 8 * type.bytes) - 1 : 1;
}

void require_mostly_below_white(const std::filesystem::path& path, double white, Index above_black,
                                Index above_white) {
  if (2 * above_white > above_black) {
    throw IoError(message("cannot write '", path.string(), "': most values lie above ", white,
                          ", which a PNG shows as white; scale them, or use .npy"));
  }
}

void require_writable(const std::filesystem::path& path) { const OutputFile never_committed(path); }

}  // namespace tenspace::detail
