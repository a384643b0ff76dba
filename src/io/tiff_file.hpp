#pragma once

// The pages of one TIFF file.

#include "io/formats.hpp"
#include "io/tiff_handle.hpp"

namespace tenspace::detail {

/// What all pages of an array have in common.
struct PageFormat {
  Index rows;
  Index columns;
  Index samples;
  bool is_planar;  ///< whether each sample has a plane of its own
  EntryType type;  ///< that holds a sample
  int bits;
  int photometric;

  bool operator==(const PageFormat&) const = default;

  /// As in the file, and without an axis for a single sample.
  Shape shape() const;
  std::string describe() const;
};

/// Where a page's directory is, or for a page that has none, its entries.
struct TiffPage {
  std::uint64_t offset;
  bool is_raw;
};

class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& path);

  struct Contents {
    PageFormat format;
    std::vector<TiffPage> pages;
    std::vector<Index> stack;  ///< the extents of the axes along which the pages lie
    bool is_from_imagej;
  };

  /// Checks all pages but thumbnails and masks.
  Contents contents();

  /// Sets `out` to the entries in a box of `format.shape()`, in the `wanted` type.
  void read(const TiffPage& page, const PageFormat& format, std::span<const RowRange> box,
            EntryType wanted, char* out);

  const InputFile& file() const { return file_; }

 private:
  template <class T>
  T tag(std::uint32_t name, T absent = {}) const;

  PageFormat page_format() const;
  void require_whole_page(const PageFormat& format, Index number) const;
  void require(bool has_worked) const;

  InputFile file_;
  std::uint64_t size_;
  TiffHandle tiff_;
};

}  // namespace tenspace::detail
