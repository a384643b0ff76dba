#include "io/tiff_file.hpp"

#include <charconv>
#include <cstring>

#include "core/message.hpp"
#include "io/decode.hpp"

namespace tenspace::detail {
namespace {

/// The numbers that follow `key` in a description, with commas between them.
std::vector<Index> numbers_after(std::string_view text, std::string_view key) {
  std::vector<Index> numbers;
  const std::size_t place = text.find(key);
  if (place == std::string_view::npos) return numbers;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data() + place + key.size(); numbers.size() <= max_rank; ++next) {
    while (next != end && *next == ' ') ++next;
    std::int32_t number = 0;
    const auto parsed = std::from_chars(next, end, number);
    if (parsed.ec != std::errc() || number < 1) break;
    numbers.push_back(number);
    if (next = parsed.ptr; next == end || *next != ',') break;
  }
  return numbers;
}

double product_of(const std::vector<Index>& extents) {
  double product = 1;
  for (const Index extent : extents) product *= static_cast<double>(extent);
  return product;
}

/// The axes of pages that ImageJ or tifffile has noted in the first one's description.
std::vector<Index> described_stack(std::string_view text, const Shape& page) {
  if (text.starts_with("ImageJ=")) {
    std::vector<Index> stack;
    for (const char* const key : {"\nframes=", "\nslices=", "\nchannels="}) {
      if (const auto count = numbers_after(text, key); !count.empty() && count[0] > 1)
        stack.push_back(count[0]);
    }
    const auto images = numbers_after(text, "\nimages=");
    return images.empty() || product_of(images) == product_of(stack) ? stack : images;
  }
  std::vector<Index> shape = numbers_after(text, "{\"shape\": [");
  if (std::ssize(shape) < page.rank() || shape.size() > max_rank ||
      !std::equal(page.begin(), page.end(), shape.end() - page.rank()))
    return {};
  shape.resize(shape.size() - page.rank());
  return shape;
}

/// Widens samples that do not fill their type. They are packed from the highest bit down, except
/// that libtiff puts those of 24 bits in this machine's order.
void unpack_samples(const PageFormat& format, const char* row, Index first, Index count,
                    char* out) {
  const auto* const bytes = reinterpret_cast<const unsigned char*>(row);
  const bool is_reversed = format.bits == 24 && std::endian::native == std::endian::little;
  for (Index bit = first * format.bits; count > 0;
       --count, bit += format.bits, out += format.type.bytes) {
    const Index last = (bit + format.bits - 1) / 8;
    std::uint64_t word = 0;
    for (Index k = 0; k <= last - bit / 8; ++k)
      word = word << 8 | bytes[is_reversed ? last - k : bit / 8 + k];
    word <<= 64 - 8 * (last + 1) + bit;
    const int shift = 64 - format.bits;
    const auto value = format.type.kind == Kind::signed_integer
                           ? static_cast<std::int64_t>(word) >> shift
                           : static_cast<std::int64_t>(word >> shift);
    with_entry_type(TypeList<std::uint8_t, std::uint16_t, std::uint32_t>{},
                    {Kind::unsigned_integer, format.type.bytes}, [&]<class Bits>(Bits /*type*/) {
                      const auto narrow = static_cast<Bits>(value);
                      std::memcpy(out, &narrow, sizeof narrow);
                    });
  }
}

}  // namespace

Shape PageFormat::shape() const {
  if (samples == 1) return {rows, columns};
  return is_planar ? Shape(samples, rows, columns) : Shape(rows, columns, samples);
}

std::string PageFormat::describe() const {
  return message(shape(), " of ", bits, "-bit ",
                 type.kind >= Kind::real             ? "floats"
                 : type.kind == Kind::signed_integer ? "signed integers"
                                                     : "integers",
                 photometric == PHOTOMETRIC_MINISWHITE ? ", with 0 as white"
                 : photometric == PHOTOMETRIC_PALETTE  ? ", with a palette"
                                                       : "");
}

// Without a memory map, since a file that shrinks would then end the process.
TiffFile::TiffFile(const std::filesystem::path& path)
    : file_(path), size_(file_.bytes_left()), tiff_(path, "rm") {
  require(tiff_.get() != nullptr);
}

void TiffFile::require(bool has_worked) const {
  if (!has_worked) file_.fail("it is no TIFF, or is damaged or cut short: " + tiff_.error());
}

template <class T>
T TiffFile::tag(std::uint32_t name, T absent) const {
  T value = absent;
  return TIFFGetField(tiff_.get(), name, &value) == 1 ? value : absent;
}

PageFormat TiffFile::page_format() const {
  const auto compression = tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0)
    file_.fail(message("this libtiff lacks its compression, number ", compression));
  if (tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
    file_.fail("pages that are volumes are not supported");
  int photometric = tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG) {
    require(TIFFSetField(tiff_.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) == 1);
    photometric = PHOTOMETRIC_RGB;
  } else if (photometric == PHOTOMETRIC_YCBCR || photometric == PHOTOMETRIC_LOGL ||
             photometric == PHOTOMETRIC_LOGLUV) {
    file_.fail("its colours are YCbCr or LogLuv, which are not supported; save it as grey or RGB");
  }

  const int bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  const auto number = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const Kind kind = number == SAMPLEFORMAT_INT             ? Kind::signed_integer
                    : number == SAMPLEFORMAT_IEEEFP        ? Kind::real
                    : number == SAMPLEFORMAT_COMPLEXIEEEFP ? Kind::complex
                                                           : Kind::unsigned_integer;
  const EntryType type{kind, static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits + 7) / 8))};
  const bool is_entry =
      with_entry_type(EntryTypes{}, type, [](auto /*type*/) {}) || type == EntryType{Kind::real, 2};
  const bool may_be_packed = kind < Kind::real && bits > 0 && bits < 32;
  if (number == SAMPLEFORMAT_COMPLEXINT || !is_entry || (bits != 8 * type.bytes && !may_be_packed))
    file_.fail(message("samples of ", bits, " bits in format ", number, " are not supported"));

  const Index samples = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  const PageFormat format{
      tag<std::uint32_t>(TIFFTAG_IMAGELENGTH),
      tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
      samples,
      samples > 1 && tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
      type,
      bits,
      photometric};
  constexpr double most_samples = 0x1p40;
  if (const double size = product_of({format.rows, format.columns, samples});
      size < 1 || size > most_samples)
    file_.fail(message("a page of ", format.rows, " by ", format.columns,
                       " is empty, or beyond the limit of 2^40 samples"));
  return format;
}

void TiffFile::require_whole_page(const PageFormat& format, Index number) const {
  TIFF* const tiff = tiff_.get();
  const std::uint32_t count =
      TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  double stored = 0;
  bool is_whole = true;
  for (std::uint32_t k = 0; k < count && is_whole; ++k) {
    const std::uint64_t bytes = TIFFGetStrileByteCount(tiff, k);
    is_whole = bytes > 0 && bytes <= size_ && TIFFGetStrileOffset(tiff, k) <= size_ - bytes;
    stored += static_cast<double>(bytes);
  }
  if (tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE)
    is_whole = is_whole && 8 * stored >= static_cast<double>(format.shape().size() * format.bits);
  if (!is_whole) file_.fail(message("the file is cut short, in page ", number));
}

auto TiffFile::contents() -> Contents {
  TIFF* const tiff = tiff_.get();
  const std::string description = tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  Contents all{{}, {}, {}, description.starts_with("ImageJ=")};
  for (Index number = 1;; ++number) {
    const bool is_last = TIFFLastDirectory(tiff) != 0;
    const bool is_extra =
        (tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
    if (!is_extra || (is_last && all.pages.empty())) {
      const PageFormat format = page_format();
      if (all.pages.empty()) all.format = format;
      if (format != all.format) {
        file_.fail(message("its pages differ in size or type: page ", number, " is ",
                           format.describe(), ", and the first ", all.format.describe()));
      }
      require_whole_page(format, number);
      all.pages.push_back({TIFFCurrentDirOffset(tiff), false});
    }
    if (is_last) break;
    tiff_.clear();
    require(TIFFReadDirectory(tiff) == 1);
  }

  all.stack = described_stack(description, all.format.shape());
  const double described = product_of(all.stack);
  if (all.pages.size() == 1 && described > 1 && TIFFIsTiled(tiff) == 0 &&
      all.format.bits == 8 * all.format.type.bytes &&
      tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE &&
      (description.find("\"truncated\": true") != std::string::npos || all.is_from_imagej)) {
    // Beyond 4 GiB, ImageJ writes one directory and then all entries.
    const std::uint64_t first = TIFFGetStrileOffset(tiff, 0);
    const auto bytes =
        static_cast<std::uint64_t>(all.format.shape().size() * all.format.type.bytes);
    if (described * static_cast<double>(bytes) > static_cast<double>(size_ - first))
      file_.fail(message("the file is cut short: it has ", (size_ - first) / bytes, " of its ",
                         described, " pages"));
    for (std::uint64_t k = 1; static_cast<double>(k) < described; ++k)
      all.pages.push_back({first + k * bytes, true});
  }
  if (described != static_cast<double>(all.pages.size())) {
    if (all.is_from_imagej && described > static_cast<double>(all.pages.size()))
      file_.fail(message("the file is cut short: it has ", all.pages.size(), " of its ", described,
                         " pages"));
    all.stack.assign(all.pages.size() > 1 ? 1 : 0, std::ssize(all.pages));
  }
  return all;
}

void TiffFile::read(const TiffPage& page, const PageFormat& format, std::span<const RowRange> box,
                    EntryType wanted, char* out) {
  TIFF* const tiff = tiff_.get();
  tiff_.clear();
  if (!page.is_raw) {
    require(TIFFCurrentDirOffset(tiff) == page.offset ||
            TIFFSetSubDirectory(tiff, page.offset) == 1);
    if (page_format() != format) file_.fail("it has changed since it was opened");
  }
  const RowRange planes = format.is_planar ? box[0] : RowRange{0, 1};
  const RowRange rows = box[format.is_planar ? 1 : 0];
  const RowRange columns = box[format.is_planar ? 2 : 1];
  const Index interleaved = format.is_planar ? 1 : format.samples;
  const RowRange samples = interleaved > 1 ? box[2] : RowRange{0, 1};

  // A strip is a tile of the page's width, and a raw page has a strip for each row.
  const bool is_tiled = !page.is_raw && TIFFIsTiled(tiff) != 0;
  const Index width = is_tiled ? tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : format.columns;
  const Index height =
      page.is_raw ? 1
      : is_tiled  ? tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                  : std::min<Index>(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, ~0U), format.rows);
  const Index pitch = divide_up(width * interleaved * format.bits, 8);
  require(pitch > 0 && height > 0 && height <= std::numeric_limits<Index>::max() / pitch);
  file_.require_may_unpack(height * pitch);
  std::vector<char> tile(height * pitch);
  const auto load = [&](Index plane, Index top, Index left) {
    if (page.is_raw) {
      file_.seek(static_cast<Index>(page.offset) + (plane * format.rows + top) * pitch);
      file_.read(tile.data(), tile.size());
      if (TIFFIsByteSwapped(tiff) != 0) swap_bytes(format.type, tile);
      return;
    }
    const Index bytes = is_tiled
                            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane),
                                                  tile.data(), std::ssize(tile))
                            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                                   tile.data(), std::ssize(tile));
    require(bytes >= std::min(height, format.rows - top) * pitch);
  };

  std::vector<char> unpacked;
  const auto convert = [&](const char* row, Index first, Index count, Index place) {
    std::span entries(row + first * format.bits / 8, count * format.type.bytes);
    if (format.bits != 8 * format.type.bytes) {
      unpacked.resize(entries.size());
      unpack_samples(format, row, first, count, unpacked.data());
      entries = unpacked;
    }
    decode_entries(file_.path(), format.type, entries, wanted, out + place * wanted.bytes);
  };
  const auto end_of = [](const RowRange& range) { return range.start + range.count; };
  for (Index plane = planes.start; plane < end_of(planes); ++plane) {
    for (Index top = rows.start / height * height; top < end_of(rows); top += height) {
      for (Index left = columns.start / width * width; left < end_of(columns); left += width) {
        load(plane, top, left);
        const Index begin = std::max(left, columns.start);
        const Index end = std::min(left + width, end_of(columns));
        const Index pixels = samples.count == interleaved ? end - begin : 1;  // that are adjacent
        for (Index row = std::max(top, rows.start); row < std::min(top + height, end_of(rows));
             ++row) {
          const Index line = (plane - planes.start) * rows.count + row - rows.start;
          for (Index column = begin; column < end; column += pixels) {
            convert(&tile[(row - top) * pitch], (column - left) * interleaved + samples.start,
                    pixels * samples.count,
                    (line * columns.count + column - columns.start) * samples.count);
          }
        }
      }
    }
  }
}

}  // namespace tenspace::detail
