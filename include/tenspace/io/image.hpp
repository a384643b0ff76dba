#pragma once

// Image I/O that accepts both PNG and `.npy`, for programs that take either.

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/io/npy.hpp>
#include <tenspace/io/png.hpp>

namespace tenspace {

/// A signal, a picture or a volume, with the metadata to save it as it was loaded.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct Image {
  Tensor<T, Exec> values;
  bool has_channels = false;             ///< on the last axis, as `load_png` gives them
  int bit_depth = 16;                    ///< when saved as PNG
  double white = 1;                      ///< the value that a PNG shows as white
  std::optional<Shape> file_shape = {};  ///< of a `.npy` file, with its singleton axes
  detail::PngChunks chunks = {};  ///< a PNG's orientation, colour profile, resolution and text

  /// Views of the colour channels without alpha, or else the one plane that is all the values.
  std::vector<Tensor<T, Exec>> planes() const {
    if (!has_channels) return {values};
    std::vector<Tensor<T, Exec>> colours;
    for (int channel = 0; channel < (values.shape()[-1] >= 3 ? 3 : 1); ++channel) {
      colours.push_back(values(whole, whole, channel));
    }
    return colours;
  }
};

/// Options of `load_image`.
struct ImageOptions {
  bool has_channels = false;  ///< whether the last axis of a `.npy` file lists 1 to 4 channels
};

namespace detail {

enum class ImageFormat { png, npy };

ImageFormat format_by_contents(const std::filesystem::path& path);

/// Throws unless the extension names a format that can hold such an image.
ImageFormat format_for_saving(const std::filesystem::path& path, const Shape& shape,
                              bool has_channels);

/// The `stored` shape, less singleton axes if it has over two. Throws unless an image can have it.
Shape image_shape(const std::filesystem::path& path, const Shape& stored, bool has_channels);

/// The largest value of 8 or 16 unsigned bits if a `.npy` file has those, and else 1.
double white_of_npy(const std::filesystem::path& path);

void require_mostly_below_white(const std::filesystem::path& path, double white, Index above_black,
                                Index above_white);
void require_writable(const std::filesystem::path& path);

}  // namespace detail

/// Whether an image file is a `.npy` file rather than a PNG. Throws IoError if it is neither.
inline bool is_npy(const std::filesystem::path& path) {
  return detail::format_by_contents(path) == detail::ImageFormat::npy;
}

/// Reads a PNG, scaled to [0, 1], or a `.npy` file of 1 to 3 axes, as it is. Beyond two axes,
/// singleton axes are dropped. The contents decide which format it is, not the name.
template <std::floating_point T, class Exec = Kokkos::DefaultExecutionSpace>
Image<T, Exec> load_image(const std::filesystem::path& path, const ImageOptions& options = {}) {
  if (is_npy(path)) {
    const auto values = load_npy<T, Exec>(path);
    return {
        .values = values.reshape(detail::image_shape(path, values.shape(), options.has_channels)),
        .has_channels = options.has_channels,
        .white = detail::white_of_npy(path),
        .file_shape = values.shape()};
  }
  const auto contents = detail::read_png<T>(path);
  return {.values = tensor<T, Exec>(contents.array.shape, contents.array.values),
          .has_channels = contents.array.shape.rank() == 3,
          .bit_depth = contents.bit_depth,
          .chunks = contents.chunks};
}

/// Throws now what `save_image` would throw after a long computation, and writes nothing. It also
/// refuses a PNG in which most positive values would be clipped.
template <class T, class Exec>
void check_can_save(const std::filesystem::path& path, const Image<T, Exec>& image) {
  const auto format = detail::format_for_saving(path, image.values.shape(), image.has_channels);
  detail::require_writable(path);
  if (format == detail::ImageFormat::png) {
    const auto above = [&](double level) {
      return count_nonzero(image.values > static_cast<T>(level));
    };
    detail::require_mostly_below_white(path, image.white, above(0), above(image.white));
  }
}

/// Throws now what `save_image` would throw for an image of this shape without channels, and writes
/// nothing.
inline void check_can_save(const std::filesystem::path& path, const Shape& shape) {
  detail::format_for_saving(path, shape, false);
  detail::require_writable(path);
}

/// Writes PNG or `.npy`, by the extension, and returns how many values had to be clipped. As a PNG,
/// a signal is one row, and a volume is an error.
template <class T, class Exec>
Index save_image(const std::filesystem::path& path, const Image<T, Exec>& image) {
  const auto format = detail::format_for_saving(path, image.values.shape(), image.has_channels);
  if (format == detail::ImageFormat::npy) {
    const Shape shape = image.file_shape.value_or(image.values.shape());
    save_npy(path, shape.size() == image.values.size()
                       ? Tensor<T, Exec>(detail::row_major_on<Exec>(image.values)).reshape(shape)
                       : image.values);
    return 0;
  }
  auto array = detail::to_host("save_image", image.values);
  if (array.shape.rank() == 1) array.shape = {1, array.shape.size()};
  for (auto& value : array.values) value /= static_cast<T>(image.white);
  return detail::write_png(path, array, {image.bit_depth}, image.chunks);
}

}  // namespace tenspace
