#include <tenspace/io/array_writer.hpp>

#include "core/message.hpp"
#include "io/file.hpp"

namespace tenspace {

FileFormat format_of(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  if (detail::names_several_files(path)) return FileFormat::tiff;
  detail::InputFile file(path);
  const std::string start = file.read_up_to(4);
  if (detail::png_signature.starts_with(start)) return FileFormat::png;
  if (detail::npy_signature.starts_with(start) || start.starts_with(detail::zip_signature))
    return FileFormat::npy;
  for (const std::string_view signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start == signature) return FileFormat::tiff;
  }
  // A user block, as in MATLAB's files, puts the signature at a power of two.
  const auto size = file.bytes_read() + static_cast<Index>(file.bytes_left());
  for (Index at = 0; at < size; at = std::max<Index>(2 * at, 512)) {
    file.seek(at);
    if (file.read_up_to(8) == "\x89HDF\r\n\x1a\n") return FileFormat::hdf5;
  }
  file.fail("it is neither a PNG nor a TIFF, HDF5 or .npy file");
}

FileFormat format_named(const std::filesystem::path& path) {
  const std::string extension = detail::extension_of(path);
  if (extension == ".npy") return FileFormat::npy;
  if (extension == ".png") return FileFormat::png;
  if (extension == ".tif" || extension == ".tiff") return FileFormat::tiff;
  for (const char* const own : {".h5", ".hdf5", ".hdf", ".nxs", ".nx"}) {
    if (extension == own) return FileFormat::hdf5;
  }
  throw IoError(detail::message("cannot write '", path.string(),
                                "': the name must end in .tif, .h5, .png or .npy"));
}

}  // namespace tenspace
