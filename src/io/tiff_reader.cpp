// The pages of one TIFF file or of a series, as an array.

#include "core/message.hpp"
#include "io/file_series.hpp"
#include "io/tiff_file.hpp"

namespace tenspace::detail {
namespace {

class TiffSource final : public ArraySource {
 public:
  explicit TiffSource(const std::filesystem::path& name) {
    path = name;
    const bool is_series = names_several_files(path);
    const FileSeries series = is_series ? tiff_series(path) : FileSeries{{path}, ""};
    files_ = series.files, attributes["gap"] = series.gap;
    std::vector<Index> extents;
    for (const std::filesystem::path& own : files_) {
      TiffFile file(own);
      const TiffFile::Contents contents = file.contents();
      if (pages_.empty()) format_ = contents.format;
      if (contents.format != format_) {
        cannot_read(own,
                    message("the files differ in size or type: it is ", contents.format.describe(),
                            ", and ", files_[0].filename(), ' ', format_.describe()));
      }
      for (const TiffPage& page : contents.pages) pages_.emplace_back(&own, page);
      stored_bytes_ += file.file().bytes_left();
      extents = is_series ? std::vector{std::ssize(pages_)} : contents.stack;
      // ImageJ's lookup tables are only for the display.
      if (format_.photometric == PHOTOMETRIC_MINISWHITE && !contents.is_from_imagej)
        shading = Shading::negative;
      if (format_.photometric >= PHOTOMETRIC_PALETTE && !contents.is_from_imagej)
        shading = Shading::coded;
    }

    stack_rank_ = static_cast<int>(extents.size());
    for (const Index extent : format_.shape()) extents.push_back(extent);
    shape = Shape(extents);
    type = format_.type, bits = format_.bits;
    if (format_.samples > 1) channel_axis = format_.is_planar ? stack_rank_ : shape.rank() - 1;
  }

  RawTensor read(const FileBox& box, EntryType wanted) const override {
    const Shape own = shape_of(box);
    require_may_unpack(path, stored_bytes_, static_cast<std::size_t>(own.size() / 8 * bits));
    RawTensor array = allocate<Host>(own, wanted.bytes);
    acquire<Host>(array, Access::write);
    const auto in_page = std::span(box).subspan(stack_rank_);
    const Index page_size = shape_of({in_page.begin(), in_page.end()}).size();
    std::optional<TiffFile> open;
    for (Index done = 0; done < own.size() / page_size; ++done) {
      Index number = 0;
      for (Index axis = stack_rank_ - 1, rest = done, stride = 1; axis >= 0;
           rest /= box[axis].count, stride *= shape[static_cast<int>(axis--)])
        number += (box[axis].start + rest % box[axis].count) * stride;
      const auto& [file, page] = pages_[number];
      if (!open || open->file().path() != *file) open.emplace(*file);
      open->read(page, format_, in_page, wanted,
                 array.entries<char>() + done * page_size * wanted.bytes);
    }
    return array;
  }

 private:
  std::vector<std::filesystem::path> files_;
  std::vector<std::pair<const std::filesystem::path*, TiffPage>> pages_;
  PageFormat format_{};
  int stack_rank_ = 0;
  std::size_t stored_bytes_ = 0;
};

}  // namespace

SourceHandle tiff_source(const std::filesystem::path& path) {
  return allocating("open_tiff", [&] { return std::make_shared<const TiffSource>(path); });
}

}  // namespace tenspace::detail
