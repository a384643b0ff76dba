#include "solvers/checkpoint.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <zlib.h>

#include <tenspace/array/transfer/copy.hpp>

#include "core/message.hpp"
#include "io/npy_records.hpp"

namespace tenspace::detail {
namespace {

constexpr std::string_view checkpoint_signature = "tenspace checkpoint ";
constexpr int checkpoint_version = 1;
constexpr std::size_t checksum_bytes = 4;
constexpr std::size_t block_bytes = 1 << 20;

/// The little-endian CRC-32 of all but the last `spared` bytes.
std::string checksum_of(InputFile& file, std::size_t spared) {
  file.seek(0);
  uLong crc = 0;
  while (file.bytes_left() > spared) {
    const std::string block = file.read_up_to(std::min(block_bytes, file.bytes_left() - spared));
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(block.data()), block.size());
  }
  std::string bytes;
  for (; bytes.size() < checksum_bytes; crc >>= 8U) bytes += static_cast<char>(crc & 255U);
  return bytes;
}

/// The element itself, or the parts of a product of unequal spaces, whose layout depends on the
/// ranks.
std::vector<ErasedElement> pieces_of(const ErasedElement& element) {
  if (!element.space->is_ragged) return {element};
  std::vector<ErasedElement> pieces;
  for (Index k = 0; k < element.space->part_count; ++k)
    std::ranges::copy(pieces_of(element.part(k)), std::back_inserter(pieces));
  return pieces;
}

template <class T>
NpyRecord record_of(const std::vector<T>& list) {
  return {entry_type<T>, Shape(std::ssize(list)), nullptr, [&list] {
            RawTensor values = allocate<Host>(Shape(std::ssize(list)), sizeof(T));
            acquire<Host>(values, Access::write);
            std::ranges::copy(list, values.entries<T>());
            return values;
          }};
}

}  // namespace

CheckpointFile::CheckpointFile(const std::filesystem::path& path, Snapshot& snapshot)
    : file_(path) {
  read_signature();
  const auto name = next_list<std::uint8_t>();
  const auto counts = next_list<std::int64_t>();
  snapshot.numbers = next_list<double>();
  const Index array_count = std::ssize(counts) - 2;
  if (name.empty() || array_count < 1 || counts[0] < 0 || counts[0] > Index{1} << 53 ||
      counts[1] < 0 || counts[1] >= array_count) {
    file_.fail("the checkpoint is damaged: its counts do not fit together");
  }
  for (const std::int64_t pieces : std::span(counts).subspan(2)) {
    for (auto& records = arrays_.emplace_back(); std::ssize(records) < pieces;)
      records.push_back(next_record());
  }
  if (file_.bytes_left() != checksum_bytes) {
    file_.fail(file_.bytes_left() < checksum_bytes ? "the file is cut short"
                                                   : "the checkpoint is damaged: it is too long");
  }
  snapshot.solver.assign(name.begin(), name.end());
  snapshot.iterations = counts[0];
  snapshot.dual_count = counts[1];
  snapshot.arrays.resize(array_count);
}

void CheckpointFile::read_signature() {
  if (!checkpoint_signature.starts_with(file_.read_up_to(checkpoint_signature.size())))
    file_.fail("it is not a tenspace checkpoint");
  std::string digits;
  for (char next = 0; file_.read(&next, 1), next != '\n' && digits.size() < 9;) digits += next;
  int version = 0;
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, version).ptr != end || version < 1)
    file_.fail("the checkpoint is damaged: it has no version");
  if (version > checkpoint_version) {
    file_.fail(message("it is from a newer tenspace: its format has version ", version,
                       ", and this one reads up to ", checkpoint_version));
  }
}

auto CheckpointFile::next_record() -> Record {
  // NumPy's shortest header has 16 bytes; without this, truncation would be reported as not .npy.
  if (file_.bytes_left() < 16) file_.fail("the file is cut short");
  const NpyHeader header = checked_header(file_);
  if (header.is_byte_swapped || header.is_fortran_order)
    file_.fail("its arrays are not row-major in this machine's byte order");
  const std::ptrdiff_t start = file_.bytes_read();
  file_.seek(start + header.shape.size() * header.type.bytes);
  return {header, start};
}

template <class T>
std::vector<T> CheckpointFile::next_list() {
  const auto [header, start] = next_record();
  if (header.type != entry_type<T>)
    file_.fail("the checkpoint is damaged: a list has another type");
  std::vector<T> list(header.shape.size());
  file_.seek(start);
  if (!list.empty()) file_.read(list.data(), list.size() * sizeof(T));
  return list;
}

void CheckpointFile::verify_checksum() {
  const std::string expected = checksum_of(file_, checksum_bytes);
  if (file_.read_up_to(checksum_bytes) != expected)
    file_.fail("the checkpoint is damaged: its checksum is wrong");
}

ErasedElement CheckpointFile::read(Index array, const ErasedSpace::Handle& space) {
  const std::string subject = message("the checkpoint '", file_.path().string(), "' has ",
                                      array == 0 ? "an x" : "a variable");
  ErasedElement element = ErasedElement::empty(space);
  const std::vector<ErasedElement> pieces = pieces_of(element);
  if (pieces.size() != arrays_[array].size()) {
    throw ShapeError(message(subject, " of ", arrays_[array].size(),
                             " parts, and the problem one of ", pieces.size()));
  }
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    const auto& [header, start] = arrays_[array][k];
    const ErasedSpace& own = *pieces[k].space;
    if (header.shape != own.shape) {
      throw ShapeError(
          message(subject, " of shape ", header.shape, ", and the problem one of ", own.shape));
    }
    if (header.type != own.type) {
      throw ValueError(message(subject, " in ", to_string(header.type), ", and the problem one in ",
                               to_string(own.type)));
    }
    const RawTensor slab = allocate<Host>(own.held, own.type.bytes);
    acquire<Host>(slab, Access::write);
    const FileRuns runs(own.shape, false, box_of(own.shape, own.partition.get()));
    const Index bytes = runs.length * own.type.bytes;
    for (Index run = 0; run < runs.count && bytes > 0; ++run) {
      file_.seek(start + runs.start(run) * own.type.bytes);
      file_.read(slab.data + run * bytes, bytes);
    }
    pieces[k].assign({pieces[k].space, own.from_host(slab)});
  }
  return element;
}

void CheckpointFile::copy_to(const std::filesystem::path& path) {
  OutputFile output(path);
  for (file_.seek(0); file_.bytes_left() > 0;) {
    const std::string block = file_.read_up_to(block_bytes);
    output.write(block.data(), block.size());
  }
  output.commit();
}

void write_checkpoint(const std::filesystem::path& path, const Snapshot& snapshot) {
  const std::vector<std::uint8_t> name(snapshot.solver.begin(), snapshot.solver.end());
  std::vector<std::int64_t> counts{snapshot.iterations, snapshot.dual_count};
  std::vector<NpyRecord> arrays;
  const Partition* ranks = nullptr;
  for (const ErasedElement& element : snapshot.arrays) {
    const std::vector<ErasedElement> pieces = pieces_of(element);
    counts.push_back(std::ssize(pieces));
    for (const ErasedElement& piece : pieces) {
      const ErasedSpace& own = *piece.space;
      if (own.partition) ranks = own.partition.get();
      arrays.push_back({own.type, own.shape, own.partition.get(),
                        [piece] { return piece.space->to_host(piece.values); }});
    }
  }
  arrays.insert(arrays.begin(), {record_of(name), record_of(counts), record_of(snapshot.numbers)});

  const auto append_checksum = [](OutputFile& output) {
    output.flush_and_seek_end();
    InputFile written(output.partial());
    output.write(checksum_of(written, 0).data(), checksum_bytes);
  };
  const char* const call = "saving a checkpoint";
  together(call, ranks, [&] {
    write_npy_records(call, path, message(checkpoint_signature, checkpoint_version, '\n'), arrays,
                      append_checksum);
  });
}

}  // namespace tenspace::detail
