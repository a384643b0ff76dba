#include <algorithm>
#include <cctype>

#include <tenspace/io/image.hpp>

#include "core/message.hpp"
#include "io/file.hpp"

namespace tenspace::detail {

ImageFormat format_by_contents(const std::filesystem::path& path) {
  InputFile file(path);
  const std::string start = file.read_up_to(4);
  if (png_signature.starts_with(start)) return ImageFormat::png;
  if (npy_signature.starts_with(start)) return ImageFormat::npy;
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

void require_image_shape(const std::filesystem::path& path, const Shape& shape) {
  if (shape.rank() < 1 || shape.rank() > 3 || shape.size() == 0) {
    throw ShapeError(message("'", path.string(), "' has shape ", shape,
                             "; an image has 1 to 3 axes and at least one entry"));
  }
}

void require_writable(const std::filesystem::path& path) { const OutputFile never_committed(path); }

}  // namespace tenspace::detail
