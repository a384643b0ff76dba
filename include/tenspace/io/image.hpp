#pragma once

// For programs that take whichever kind of file their user has.

#include <tenspace/io/npy.hpp>
#include <tenspace/io/png.hpp>

namespace tenspace {

/// A signal, a picture or a volume, and what it takes to write it back as it came.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct Image {
  Tensor<T, Exec> values;
  bool has_channels = false;  ///< on the last axis, as `load_png` gives them
  int bit_depth = 16;         ///< when saved as PNG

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

namespace detail {

enum class ImageFormat { png, npy };

ImageFormat format_by_contents(const std::filesystem::path& path);

/// Throws unless the extension names a format that can hold such an image.
ImageFormat format_for_saving(const std::filesystem::path& path, const Shape& shape,
                              bool has_channels);

void require_image_shape(const std::filesystem::path& path, const Shape& shape);
void require_writable(const std::filesystem::path& path);

}  // namespace detail

/// Whether an image file is a `.npy` file rather than a PNG. Throws IoError if it is neither.
inline bool is_npy(const std::filesystem::path& path) {
  return detail::format_by_contents(path) == detail::ImageFormat::npy;
}

/// Reads a PNG, scaled to [0, 1], or a `.npy` file of 1 to 3 axes, as it is. The contents decide
/// which, not the name.
template <std::floating_point T, class Exec = Kokkos::DefaultExecutionSpace>
Image<T, Exec> load_image(const std::filesystem::path& path) {
  if (is_npy(path)) {
    const auto values = load_npy<T, Exec>(path);
    detail::require_image_shape(path, values.shape());
    return {values};
  }
  const auto [array, bit_depth] = detail::read_png<T>(path);
  return {tensor<T, Exec>(array.shape, array.values), array.shape.rank() == 3, bit_depth};
}

/// Throws now what `save_image` would throw after a long computation, and writes nothing.
template <class T, class Exec>
void check_can_save(const std::filesystem::path& path, const Image<T, Exec>& image) {
  detail::format_for_saving(path, image.values.shape(), image.has_channels);
  detail::require_writable(path);
}

/// The same for an image of this shape without channels.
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
    save_npy(path, image.values);
    return 0;
  }
  auto array = detail::to_host("save_image", image.values);
  if (array.shape.rank() == 1) array.shape = {1, array.shape.size()};
  return detail::write_png(path, array, {image.bit_depth});
}

}  // namespace tenspace
