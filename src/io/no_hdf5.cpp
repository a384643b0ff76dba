// What a build without HDF5 has instead of hdf5_reader.cpp and hdf5_writer.cpp.

#include "io/formats.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* needs_hdf5 = "this build has no HDF5 library; install it and configure again";

}  // namespace

SourceHandle hdf5_source(const std::filesystem::path& path, const std::string& /*dataset*/) {
  cannot_read(path, needs_hdf5);
}

std::vector<std::string> dataset_paths(const std::filesystem::path& path) {
  cannot_read(path, needs_hdf5);
}

std::unique_ptr<ArraySink> hdf5_sink(const OutputFile& file, const ArrayLayout& /*layout*/) {
  file.fail(needs_hdf5);
}

}  // namespace tenspace::detail
