#pragma once

// Image I/O that accepts PNG, TIFF, HDF5 and `.npy`, for programs that take any of them.

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/array/views.hpp>
#include <tenspace/io/array_writer.hpp>
#include <tenspace/io/png.hpp>
#include <tenspace/io/stored_array.hpp>

namespace tenspace {

/// A signal, a picture or a volume, with the metadata to save it as it was loaded.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct Image {
  Tensor<T, Exec> values;
  bool has_channels = false;             ///< on the last axis, as `load_png` gives them
  int bit_depth = 16;                    ///< when saved as PNG
  double white = 1;                      ///< the value that a PNG shows as white
  std::optional<Shape> file_shape = {};  ///< of any but a PNG, with its singleton axes
  detail::PngChunks chunks = {};  ///< a PNG's orientation, colour profile, resolution and text
  std::string dataset = WriterOptions().dataset;  ///< in an HDF5 file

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
  /// Whether the last axis lists 1 to 4 channels. By default only a PNG or a colour TIFF has those.
  std::optional<bool> has_channels = {};

  std::string dataset = {};  ///< in an HDF5 file that has several
};

namespace detail {

/// Throws unless the extension names a format that can hold such an image.
FileFormat format_for_saving(const std::filesystem::path& path, const Shape& shape,
                             bool has_channels);

/// The `stored` shape, less singleton axes if it has over two. Throws unless an image can have it.
Shape image_shape(const std::filesystem::path& path, const Shape& stored, bool has_channels);

/// The largest value of unsigned entries of up to 16 bits, and else 1.
double white_of(const ArraySource& source);

/// Whether 0 is white. Throws unless the values are brightnesses.
bool is_negative(const ArraySource& source);

void require_mostly_below_white(const std::filesystem::path& path, double white, Index above_black,
                                Index above_white);
void require_writable(const std::filesystem::path& path, FileFormat format,
                      const std::string& dataset);

}  // namespace detail

/// Whether an image file is a `.npy` file. Throws IoError if it has no known format.
inline bool is_npy(const std::filesystem::path& path) { return format_of(path) == FileFormat::npy; }

/// Reads a PNG, scaled to [0, 1], or 1 to 3 axes of another format, as they are. Beyond two axes,
/// singleton axes are dropped. The contents decide which format it is, not the name.
template <std::floating_point T, class Exec = Kokkos::DefaultExecutionSpace>
Image<T, Exec> load_image(const std::filesystem::path& path, const ImageOptions& options = {}) {
  if (format_of(path) != FileFormat::png || !options.dataset.empty()) {
    const StoredArray array = open_array(path, options.dataset);
    const bool has_channels = options.has_channels.value_or(array.channel_axis().has_value());
    const double white = detail::white_of(source_of(array));
    const bool is_negative = detail::is_negative(source_of(array));
    auto values = array.read<T, Exec>();
    if (has_channels && array.channel_axis().value_or(values.rank() - 1) != values.rank() - 1)
      values = moveaxis(values, array.channel_axis().value_or(0), -1).copy();
    Image<T, Exec> image{
        .values = values.reshape(detail::image_shape(path, values.shape(), has_channels)),
        .has_channels = has_channels,
        .white = white,
        .file_shape = values.shape()};
    for (const auto& plane : image.planes()) {
      if (is_negative) plane.assign(static_cast<T>(white) - plane);
    }
    if (!array.dataset().empty()) image.dataset = array.dataset();
    return image;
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
  detail::require_writable(path, format, image.dataset);
  if (format == FileFormat::png) {
    const auto above = [&](double level) {
      return count_nonzero(image.values > static_cast<T>(level));
    };
    detail::require_mostly_below_white(path, image.white, above(0), above(image.white));
  }
}

/// Throws now what `save_image` would throw for an image of this shape without channels, and writes
/// nothing.
inline void check_can_save(const std::filesystem::path& path, const Shape& shape,
                           const std::string& dataset = WriterOptions().dataset) {
  detail::require_writable(path, detail::format_for_saving(path, shape, false), dataset);
}

/// Writes the format of the extension, and returns how many values had to be clipped. As a PNG,
/// a signal is one row, and a volume is an error.
template <class T, class Exec>
Index save_image(const std::filesystem::path& path, const Image<T, Exec>& image) {
  const auto format = detail::format_for_saving(path, image.values.shape(), image.has_channels);
  if (format != FileFormat::png) {
    const Shape shape = format == FileFormat::tiff
                            ? image.values.shape()
                            : image.file_shape.value_or(image.values.shape());
    save_array(path,
               shape.size() == image.values.size()
                   ? Tensor<T, Exec>(detail::row_major_on<Exec>(image.values)).reshape(shape)
                   : image.values,
               {image.dataset, image.has_channels});
    return 0;
  }
  auto array = detail::to_host("save_image", image.values);
  if (array.shape.rank() == 1) array.shape = {1, array.shape.size()};
  for (auto& value : array.values) value /= static_cast<T>(image.white);
  return detail::write_png(path, array, {image.bit_depth}, image.chunks);
}

}  // namespace tenspace
