// What a build without libtiff has instead of tiff_reader.cpp and tiff_writer.cpp.

#include "io/formats.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* needs_libtiff =
    "TIFF needs libtiff 4.5 or later, and this build has none; install it and configure again";

}  // namespace

SourceHandle tiff_source(const std::filesystem::path& path) { cannot_read(path, needs_libtiff); }

std::unique_ptr<ArraySink> tiff_sink(const OutputFile& file, const ArrayLayout& /*layout*/) {
  file.fail(needs_libtiff);
}

}  // namespace tenspace::detail
