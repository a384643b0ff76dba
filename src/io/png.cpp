#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <cstring>

#include <png.h>

#include <tenspace/io/png.hpp>

#include "core/message.hpp"
#include "io/output_file.hpp"

namespace tenspace::detail {
namespace {

/// Owns libpng's state and turns its longjmp errors into exceptions. Files are held in memory, so
/// that no exception has to cross libpng.
template <class File>
class Codec {
  static constexpr bool is_reading = std::same_as<File, InputFile>;

 public:
  explicit Codec(const File& file)
      : png((is_reading ? png_create_read_struct : png_create_write_struct)(
            PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {})),
        info(png_create_info_struct(png)),
        file_(file) {
    if (info == nullptr) file.fail("libpng could not start");
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }

  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  ~Codec() {
    if constexpr (is_reading) {
      png_destroy_read_struct(&png, &info, nullptr);
    } else {
      png_destroy_write_struct(&png, &info);
    }
  }

  /// A failure jumps out of `calls`, so they must hold nothing that has a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(png_jmpbuf(png)) != 0) {  // NOLINT(cert-err52-cpp)
      if (std::strstr(error_.data(), "of memory") != nullptr) throw std::bad_alloc();
      file_.fail(error_.data());
    }
    calls();
  }

  png_structp png;
  png_infop info;

 private:
  static void on_error(png_structp png, png_const_charp text) {
    auto& error = static_cast<Codec*>(png_get_error_ptr(png))->error_;
    static_cast<void>(
        std::snprintf(error.data(), error.size(), "%s%s", is_reading ? "damaged PNG: " : "", text));
    png_longjmp(png, 1);
  }

  const File& file_;
  std::array<char, 256> error_{};
};

void read_from_memory(png_structp png, png_bytep into, std::size_t bytes) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (bytes > rest.size()) png_error(png, "the file is cut short");
  std::memcpy(into, rest.data(), bytes);
  rest.remove_prefix(bytes);
}

void write_to_memory(png_structp png, png_bytep from, std::size_t bytes) {
  try {
    static_cast<std::string*>(png_get_io_ptr(png))->append(from, from + bytes);
    return;
  } catch (const std::bad_alloc&) {
    // The jump below must not start inside a handler.
  }
  png_error(png, "out of memory");
}

std::vector<png_bytep> row_starts(std::vector<png_byte>& pixels, std::size_t rows) {
  std::vector<png_bytep> starts(rows);
  for (std::size_t row = 0; row < rows; ++row)
    starts[row] = pixels.data() + row * (pixels.size() / rows);
  return starts;
}

/// Makes libpng pass on, without reading them, the chunks of orientation, colour, resolution and
/// text, and the header of an animation.
void keep_chunks_as_bytes(png_structp png) {
  using namespace std::string_view_literals;
  constexpr auto names = "eXIf\0iCCP\0sRGB\0gAMA\0cHRM\0cICP\0pHYs\0tEXt\0zTXt\0iTXt\0acTL\0"sv;
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS,
                              reinterpret_cast<png_const_bytep>(names.data()), names.size() / 5);
}

PngChunks kept_chunks(const InputFile& file, png_structp png, png_infop info) {
  png_unknown_chunkp first = nullptr;
  const int count = png_get_unknown_chunks(png, info, &first);
  PngChunks chunks;
  for (const png_unknown_chunk& chunk : std::span(first, count)) {
    const std::string name(chunk.name, chunk.name + 4);
    if (name != "acTL") {
      chunks.emplace_back(name, std::string(chunk.data, chunk.data + chunk.size));
    } else if (const png_uint_32 frames = chunk.size < 4 ? 1 : png_get_uint_32(chunk.data);
               frames > 1) {
      file.fail(message("it is an animation of ", frames, " frames; save them one by one"));
    }
  }
  return chunks;
}

/// The results point into `chunks`, which libpng copies.
std::vector<png_unknown_chunk> for_libpng(const PngChunks& chunks) {
  std::vector<png_unknown_chunk> list;
  for (const auto& [name, bytes] : chunks) {
    list.push_back({{},
                    reinterpret_cast<png_bytep>(const_cast<char*>(bytes.data())),
                    bytes.size(),
                    PNG_HAVE_IHDR});
    name.copy(reinterpret_cast<char*>(list.back().name), 4);
  }
  return list;
}

}  // namespace

template <class Real>
PngContents<Real> read_png(const std::filesystem::path& path) try {
  InputFile file(path);
  const std::string bytes = file.read_up_to(file.bytes_left());
  if (!png_signature.starts_with(bytes.substr(0, png_signature.size())))
    file.fail("it is not a PNG file");

  Codec codec(file);
  std::string_view rest = bytes;
  codec.run([&] {
    png_set_read_fn(codec.png, &rest, read_from_memory);
    keep_chunks_as_bytes(codec.png);
    png_read_info(codec.png, codec.info);
  });
  const std::size_t rows = png_get_image_height(codec.png, codec.info);
  const std::size_t columns = png_get_image_width(codec.png, codec.info);
  constexpr std::size_t best_deflate_ratio = 1032;
  if (png_get_rowbytes(codec.png, codec.info) > best_deflate_ratio * bytes.size() / rows) {
    file.fail(message("the file is cut short: ", bytes.size(), " bytes cannot hold ", columns,
                      " x ", rows, " pixels"));
  }
  codec.run([&] {
    png_set_expand(codec.png);  // palettes, transparency and depths below 8
    png_set_interlace_handling(codec.png);
    png_read_update_info(codec.png, codec.info);
  });
  std::vector<png_byte> pixels(rows * png_get_rowbytes(codec.png, codec.info));
  auto starts = row_starts(pixels, rows);
  codec.run([&] {
    png_read_image(codec.png, starts.data());
    png_read_end(codec.png, codec.info);
  });

  const int channels = png_get_channels(codec.png, codec.info);
  const int depth = png_get_bit_depth(codec.png, codec.info);
  const Shape shape = channels == 1 ? Shape(rows, columns) : Shape(rows, columns, channels);
  std::vector<Real> values(shape.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = depth == 8 ? static_cast<Real>(pixels[k]) / 255
                           : static_cast<Real>(pixels[2 * k] << 8 | pixels[2 * k + 1]) / 65535;
  }
  return {{shape, std::move(values)}, depth, kept_chunks(file, codec.png, codec.info)};
} catch (const std::bad_alloc&) {
  out_of_host_memory("load_png");
}

template <class Real>
Index write_png(const std::filesystem::path& path, const HostArray<Real>& array,
                const PngOptions& options, const PngChunks& chunks) try {
  const Shape& shape = array.shape;
  const Index channels = shape.rank() == 2 ? 1 : shape.rank() == 3 ? shape[2] : 0;
  if (channels < 1 || channels > 4 || shape.size() == 0 ||
      std::max(shape[0], shape[1]) > PNG_UINT_31_MAX) {
    throw ShapeError(message(
        "save_png: needs (rows, columns) or (rows, columns, 1 to 4 channels), got shape ", shape));
  }
  const int depth = options.bit_depth;
  if (depth != 8 && depth != 16)
    throw ValueError(message("save_png: the bit depth must be 8 or 16, got ", depth));

  const double white = (1 << depth) - 1;
  Index clipped = 0;
  std::vector<png_byte> pixels;
  pixels.reserve(array.values.size() * depth / 8);
  for (const Real value : array.values) {
    if (std::isnan(value))
      throw ValueError(
          "save_png: the values include NaN, which a PNG cannot hold; replace it with "
          "where(isnan(x), 0, x), or use save_npy");
    const double level = std::round(value * white);
    const auto kept = static_cast<int>(std::clamp(level, 0.0, white));
    clipped += static_cast<Index>(kept != level);
    if (depth == 16) pixels.push_back(kept >> 8);
    pixels.push_back(kept & 255);
  }

  OutputFile file(path);
  Codec codec(file);
  std::string bytes;
  auto starts = row_starts(pixels, shape[0]);
  const auto kept = for_libpng(chunks);
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  codec.run([&] {
    png_set_write_fn(codec.png, &bytes, write_to_memory, [](png_structp) {});
    png_set_IHDR(codec.png, codec.info, shape[1], shape[0], depth, colour_types[channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    keep_chunks_as_bytes(codec.png);
    png_set_unknown_chunks(codec.png, codec.info, kept.data(), static_cast<int>(kept.size()));
    png_write_info(codec.png, codec.info);
    png_write_image(codec.png, starts.data());
    png_write_end(codec.png, nullptr);
  });
  file.write(bytes.data(), bytes.size());
  file.commit();
  return clipped;
} catch (const std::bad_alloc&) {
  out_of_host_memory("save_png");
}

template PngContents<float> read_png(const std::filesystem::path&);
template PngContents<double> read_png(const std::filesystem::path&);
template Index write_png(const std::filesystem::path&, const HostArray<float>&, const PngOptions&,
                         const PngChunks&);
template Index write_png(const std::filesystem::path&, const HostArray<double>&, const PngOptions&,
                         const PngChunks&);

}  // namespace tenspace::detail
