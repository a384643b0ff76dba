#include "core/message.hpp"
#include "io/formats.hpp"
#include "io/tiff_handle.hpp"

namespace tenspace::detail {
namespace {

class TiffSink final : public ArraySink {
 public:
  TiffSink(const OutputFile& file, const ArrayLayout& layout)
      : file_(file),
        layout_(checked(file, layout)),
        page_rank_(layout.options.has_channels ? 3 : 2),
        samples_(layout.options.has_channels ? layout.shape[-1] : 1),
        columns_(layout.shape[1 - page_rank_]),
        rows_(layout.shape.rank() < page_rank_ ? 1 : layout.shape[-page_rank_]),
        tiff_(file.partial(), is_big() ? "w8" : "w") {
    require(tiff_.get() != nullptr);
    if (std::max(rows_, columns_) > std::numeric_limits<std::uint32_t>::max())
      file.fail(message("a TIFF cannot have a side of 2^32, as in shape ", layout.shape));
  }

  Index unit() const override { return rows_ * row_bytes(); }

  void write(std::span<const char> bytes) override {
    const Index strip_rows = std::clamp<Index>((1 << 16) / row_bytes(), 1, rows_);
    for (; !bytes.empty(); is_first_ = false) {
      describe_page(strip_rows);
      for (Index strip = 0; strip * strip_rows < rows_; ++strip) {
        const Index size = std::min(strip_rows, rows_ - strip * strip_rows) * row_bytes();
        require(TIFFWriteRawStrip(tiff_.get(), strip, const_cast<char*>(bytes.data()), size) ==
                size);
        bytes = bytes.subspan(size);
      }
      require(TIFFWriteDirectory(tiff_.get()) == 1);
    }
  }

  void close() override { require(TIFFFlush(tiff_.get()) == 1); }

 private:
  static const ArrayLayout& checked(const OutputFile& file, const ArrayLayout& layout) {
    const Shape& shape = layout.shape;
    if (shape.rank() == 0 || shape.size() == 0)
      file.fail(message("a TIFF cannot hold shape ", shape));
    if (layout.options.has_channels && (shape.rank() < 3 || shape[-1] > 4))
      file.fail(message("shape ", shape, " does not end in rows, columns and 1 to 4 channels"));
    return layout;
  }

  Index row_bytes() const { return columns_ * samples_ * layout_.type.bytes; }

  /// With room for each page's directory and list of strips.
  bool is_big() const {
    const Index bytes = layout_.shape.size() * layout_.type.bytes;
    return bytes + bytes / 1024 + bytes / unit() * 256 > (Index{1} << 32) - (1 << 20);
  }

  void require(bool has_worked) const {
    if (!has_worked)
      file_.fail(errno == ENOSPC || errno == EFBIG || errno == EDQUOT ? last_error()
                                                                      : tiff_.error());
  }

  void describe_page(Index strip_rows) {
    const auto set = [&](std::uint32_t tag, auto... values) {
      require(TIFFSetField(tiff_.get(), tag, values...) == 1);
    };
    const Kind kind = layout_.type.kind;
    set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(columns_));
    set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(rows_));
    set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(strip_rows));
    set(TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(samples_));
    set(TIFFTAG_BITSPERSAMPLE, 8 * layout_.type.bytes);
    set(TIFFTAG_SAMPLEFORMAT, kind == Kind::complex          ? SAMPLEFORMAT_COMPLEXIEEEFP
                              : kind == Kind::real           ? SAMPLEFORMAT_IEEEFP
                              : kind == Kind::signed_integer ? SAMPLEFORMAT_INT
                                                             : SAMPLEFORMAT_UINT);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_PHOTOMETRIC, samples_ >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (samples_ % 2 == 0) set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
    if (is_first_) set(TIFFTAG_IMAGEDESCRIPTION, description().c_str());
  }

  /// The shape, as tifffile notes it. If the other pages would fit before the second directory,
  /// tifffile would take them to lie there, so it must not know the note then.
  std::string description() const {
    const Index others = layout_.shape.size() * layout_.type.bytes - unit();
    const bool is_tiny = others > 0 && others < 1024 + unit() / 1024;
    return message(is_tiny ? "tenspace " : "", "{\"shape\": [", joined(layout_.shape), "]}");
  }

  const OutputFile& file_;
  ArrayLayout layout_;
  int page_rank_;
  Index samples_;
  Index columns_;
  Index rows_;
  TiffHandle tiff_;
  bool is_first_ = true;
};

}  // namespace

std::unique_ptr<ArraySink> tiff_sink(const OutputFile& file, const ArrayLayout& layout) {
  return std::make_unique<TiffSink>(file, layout);
}

}  // namespace tenspace::detail
