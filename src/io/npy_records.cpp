#include "io/npy_records.hpp"

#include <optional>

#include <tenspace/array/transfer/copy.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"

namespace tenspace::detail {
namespace {

/// `write(offset, bytes)` receives this rank's local slabs, in file order. The first rank writes
/// whatever is replicated.
template <class Write>
void write_share(std::string_view preamble, const std::vector<NpyRecord>& records, bool is_first,
                 const Write& write) {
  if (is_first) write(0, preamble);
  Index offset = std::ssize(preamble);
  for (const auto& [type, shape, partition, get_slab] : records) {
    const std::string header = format_npy_header(type, shape);
    if (is_first) write(offset, header);
    offset += std::ssize(header);
    if (is_first || partition != nullptr) {
      const RawTensor slab = get_slab();
      acquire<Host>(slab, Access::read);
      const FileRuns runs(shape, false, box_of(shape, partition));
      const auto bytes = static_cast<std::size_t>(runs.length * type.bytes);
      for (Index run = 0; run < runs.count; ++run)
        write(offset + runs.start(run) * type.bytes, {slab.entries<char>() + run * bytes, bytes});
    }
    offset += shape.size() * type.bytes;
  }
}

}  // namespace

NpyHeader checked_header(InputFile& file) {
  NpyHeader header = read_npy_header(file);
  const auto count = static_cast<std::size_t>(header.shape.size());
  if (count > file.bytes_left() / header.type.bytes) {
    file.fail(message("the file is cut short: shape ", header.shape, " needs ", count,
                      " entries, and it has ", file.bytes_left() / header.type.bytes));
  }
  return header;
}

void write_npy_records(const char* call, const std::filesystem::path& path,
                       std::string_view preamble, const std::vector<NpyRecord>& records,
                       const std::function<void(OutputFile&)>& finish) {
  const Ranks* ranks = nullptr;
  std::string description = message('\'', path.string(), '\'');
  for (const NpyRecord& record : records) {
    if (record.partition == nullptr) continue;
    record.partition->require_slabs(call);
    ranks = record.partition->ranks.get();
    description +=
        message(" of shape ", record.shape, " with ", record.type.bytes, "-byte entries");
  }

  std::optional<OutputFile> output;
  if (ranks == nullptr) {
    output.emplace(path);
    write_share(preamble, records, true, [&](Index /*offset*/, std::string_view bytes) {
      output->write(bytes.data(), bytes.size());
    });
  } else {
    ranks->require_same(call, description);
    if (ranks->rank() == 0) output.emplace(path);
    const std::string partial = ranks->text_of(call, 0, output ? output->partial().string() : "");
    ranks->together(call, [&] {
      const auto shared = ranks->open(partial, Access::write, path);
      write_share(preamble, records, output.has_value(),
                  [&](Index offset, std::string_view bytes) { shared->write(offset, bytes); });
      shared->flush();
    });
  }
  if (!output) return;
  if (finish) finish(*output);
  output->commit();
}

}  // namespace tenspace::detail
