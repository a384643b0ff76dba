#pragma once

#include <array>
#include <cstdarg>
#include <filesystem>
#include <memory>

#include <tiffio.h>

namespace tenspace::detail {

/// An open TIFF, or null, and the first error that libtiff has reported for it. Nothing is printed.
class TiffHandle {
 public:
  TiffHandle(const std::filesystem::path& path, const char* mode) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), record, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), record, &warning_);
    tiff_.reset(TIFFOpenExt(path.c_str(), mode, options.get()));
  }

  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle() = default;

  TIFF* get() const { return tiff_.get(); }
  std::string error() const { return error_[0] != 0 ? error_.data() : warning_.data(); }

  /// Forgets what libtiff has recovered from.
  void clear() { error_[0] = warning_[0] = 0; }

 private:
  using Text = std::array<char, 256>;

  static int record(TIFF* /*tiff*/, void* target, const char* /*module*/, const char* format,
                    va_list arguments) {
    Text& text = *static_cast<Text*>(target);
    if (text[0] == 0)
      static_cast<void>(std::vsnprintf(text.data(), text.size(), format, arguments));
    return 1;
  }

  Text error_{};
  Text warning_{};
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace tenspace::detail
