#include <tenspace/io/npy.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"
#include "io/decode.hpp"
#include "io/npy_records.hpp"
#include "io/npz.hpp"

namespace tenspace::detail {
namespace {

/// `ranks`, if there are any, read through MPI-IO.
RawTensor read_entries(InputFile& file, const NpyHeader& header, EntryType type, const FileBox& box,
                       const Ranks* ranks = nullptr) {
  decode_entries(file.path(), header.type, {}, type,
                 nullptr);  // refuses a kind before any memory is taken
  RawTensor array = allocate<Host>(shape_of(box), type.bytes,
                                   header.is_fortran_order ? Order::fortran : Order::c);
  acquire<Host>(array, Access::write);
  const auto shared = ranks != nullptr && !file.is_member()
                          ? ranks->open(file.path(), Access::read, file.path())
                          : nullptr;
  const FileRuns runs(header.shape, header.is_fortran_order, box);
  constexpr Index batch = 1 << 18;
  const Index start = file.bytes_read();
  std::vector<char> bytes;
  for (Index run = 0; run < runs.count; ++run) {
    if (!shared) file.seek(start + runs.start(run) * header.type.bytes);
    for (Index done = 0; done < runs.length; done += batch) {
      bytes.resize(std::min(batch, runs.length - done) * header.type.bytes);
      shared ? shared->read(start + (runs.start(run) + done) * header.type.bytes, bytes)
             : file.read(bytes.data(), bytes.size());
      if (header.is_byte_swapped) swap_bytes(header.type, bytes);
      decode_entries(file.path(), header.type, bytes, type,
                     array.data + (run * runs.length + done) * type.bytes);
    }
  }
  // Its checksum is compared at the end.
  if (file.is_member()) file.seek(file.bytes_read() + static_cast<Index>(file.bytes_left()));
  return array;
}

RawTensor read_whole(InputFile& file, EntryType type) {
  const NpyHeader header = checked_header(file);
  return read_entries(file, header, type, box_of(header.shape, nullptr));
}

class NpySource final : public ArraySource {
 public:
  explicit NpySource(const std::filesystem::path& name) {
    InputFile file = open_npy(path = name);
    const NpyHeader header = checked_header(file);
    shape = header.shape, type = header.type, bits = 8 * type.bytes;
  }

  RawTensor read(const FileBox& box, EntryType wanted) const override {
    InputFile file = open_npy(path);
    const NpyHeader header = checked_header(file);
    if (header.shape != shape) file.fail("it has changed since it was opened");
    return read_entries(file, header, wanted, box);
  }
};

}  // namespace

SourceHandle npy_source(const std::filesystem::path& path) {
  return std::make_shared<const NpySource>(path);
}

void require_one_file(const char* call, const std::filesystem::path& path,
                      const Partition* partition) {
  if (partition == nullptr) return;
  partition->require_slabs(call);
  partition->ranks->require_same(call, message('\'', path.string(), '\''));
}

void require_file_shape(const char* call, const std::filesystem::path& path, const Shape& stored,
                        const Shape& shape) {
  if (stored != shape)
    throw ShapeError(
        message(call, ": '", path.string(), "' has shape ", stored, ", and the space ", shape));
}

RawTensor read_npy(const std::filesystem::path& path, EntryType type) {
  InputFile file = open_npy(path);
  return read_whole(file, type);
}

RawTensor read_npz(const std::filesystem::path& path, std::string_view name, EntryType type) {
  InputFile file = open_member(InputFile(path), name);
  return read_whole(file, type);
}

RawTensor read_npy(const std::filesystem::path& path, EntryType type, const Shape& shape,
                   const Partition* partition) {
  require_one_file("load_npy", path, partition);
  InputFile file = open_npy(path);
  const NpyHeader header = checked_header(file);
  require_file_shape("load_npy", path, header.shape, shape);
  return read_entries(file, header, type, box_of(shape, partition),
                      partition != nullptr ? partition->ranks.get() : nullptr);
}

void write_npy(const std::filesystem::path& path, const RawTensor& held, EntryType type,
               const Shape& shape, const Partition* partition) {
  write_npy_records("save_npy", path, "", {{type, shape, partition, [&] { return held; }}});
}

}  // namespace tenspace::detail

tenspace::Shape tenspace::npy_shape(const std::filesystem::path& path) {
  detail::InputFile file = detail::open_npy(path);
  return detail::checked_header(file).shape;
}

std::vector<std::string> tenspace::npz_names(const std::filesystem::path& path) {
  return detail::array_names(detail::InputFile(path));
}
