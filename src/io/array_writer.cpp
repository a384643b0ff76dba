#include "core/message.hpp"
#include "io/formats.hpp"
#include "io/npy_records.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* writer_call = "ArrayWriter";

class NpySink final : public ArraySink {
 public:
  NpySink(OutputFile& file, const ArrayLayout& layout) : file_(file) {
    const std::string header = format_npy_header(layout.type, layout.shape);
    file.write(header.data(), header.size());
  }

  Index unit() const override { return 1; }
  void write(std::span<const char> bytes) override { file_.write(bytes.data(), bytes.size()); }
  void close() override {}

 private:
  OutputFile& file_;
};

}  // namespace

/// The libraries write from one process, so the first rank gets all slabs in the file's order. It
/// is known only from the first slab, so the file is opened then.
class ErasedWriter {
 public:
  ErasedWriter(std::filesystem::path path, ArrayLayout layout)
      : path_(std::move(path)),
        layout_(std::move(layout)),
        format_(layout_.options.format ? *layout_.options.format : format_named(path_)) {
    if (format_ == FileFormat::png)
      throw IoError(message("cannot write '", path_.string(),
                            "': a PNG takes only pictures; use .tif, .h5 or .npy"));
  }

  void append(const RawTensor& held, const Shape& shape, const Partition* partition) {
    const Shape& all = layout_.shape;
    const Index rows = shape.rank() == 0 ? 1 : shape[0];
    if (shape.rank() != all.rank() || rows > extent() - rows_ ||
        (all.rank() > 0 && with_extent(shape, 0, all[0]) != all)) {
      throw ShapeError(message(writer_call, ": a slab of shape ", shape, " does not fit after ",
                               rows_, " rows of shape ", all));
    }
    const auto ranks = partition != nullptr ? partition->ranks : nullptr;
    if (state_ == State::closed) refuse(writer_call, "it has failed, or its file is complete");
    if (state_ == State::open && ranks != ranks_)
      refuse(writer_call, "all slabs must be partitioned alike, or none");
    const bool is_new = std::exchange(state_, State::closed) == State::unopened;
    ranks_ = ranks;
    acquire<Host>(held, Access::read);
    const std::span bytes(held.entries<const char>(), held.shape.size() * held.entry_bytes);
    if (partition != nullptr) {
      partition->require_slabs(writer_call);
      ranks_->require_same(
          writer_call, message('\'', path_.string(), "' of shape ", all, ", and a slab of shape ",
                               shape, " with ", held.entry_bytes, "-byte entries"));
    }
    together([&] {
      if (is_new && (!ranks_ || ranks_->rank() == 0)) open();
      partition != nullptr ? gather(bytes, shape, *partition) : take(bytes);
    });
    rows_ += rows, state_ = State::open;
  }

  void commit() {
    if (state_ == State::closed) refuse(writer_call, "it has failed, or its file is complete");
    if (rows_ != extent())
      throw ShapeError(message(writer_call, ": only ", rows_, " rows of shape ", layout_.shape,
                               " were written"));
    if (std::exchange(state_, State::closed) == State::unopened) open();
    together([&] {
      if (!sink_) return;
      sink_->close();
      file_->commit();
    });
  }

 private:
  enum class State { unopened, open, closed };

  Index extent() const { return layout_.shape.rank() == 0 ? 1 : layout_.shape[0]; }
  void together(const std::function<void()>& work) const {
    ranks_ ? ranks_->together(writer_call, work) : work();
  }

  void open() {
    file_ = std::make_unique<OutputFile>(path_);
    sink_ = format_ == FileFormat::tiff   ? tiff_sink(*file_, layout_)
            : format_ == FileFormat::hdf5 ? hdf5_sink(*file_, layout_)
                                          : std::make_unique<NpySink>(*file_, layout_);
  }

  void gather(std::span<const char> own, const Shape& shape, const Partition& partition) {
    constexpr Index most_bytes = Index{1} << 24;
    if (shape.size() == 0) return;
    const auto axes = std::span(shape.begin(), shape.end()).subspan(partition.axis_in(shape) + 1);
    const Index row = Shape(axes).size() * layout_.type.bytes;
    for (Index run = shape.size() * layout_.type.bytes / row / partition.extent; run > 0; --run) {
      for (int rank = 0; rank < ranks_->size(); ++rank) {
        for (Index left = (partition.starts[rank + 1] - partition.starts[rank]) * row; left > 0;
             left -= most_bytes) {
          const auto mine = own.first(rank == ranks_->rank() ? std::min(left, most_bytes) : 0);
          own = own.subspan(mine.size());
          rank == 0 ? take(mine)
                    : take(ranks_->text_of(writer_call, rank, {mine.begin(), mine.end()}));
        }
      }
    }
  }

  /// Passes whole units on, and keeps the rest.
  void take(std::span<const char> bytes) {
    while (sink_ && !bytes.empty()) {
      const auto unit = static_cast<std::size_t>(sink_->unit());
      const bool is_direct = pending_.empty() && bytes.size() >= unit;
      const auto part = bytes.first(is_direct ? bytes.size() / unit * unit
                                              : std::min(bytes.size(), unit - pending_.size()));
      bytes = bytes.subspan(part.size());
      is_direct ? sink_->write(part) : void(pending_.append(part.data(), part.size()));
      if (pending_.size() == unit) sink_->write(std::exchange(pending_, {}));
    }
  }

  std::filesystem::path path_;
  ArrayLayout layout_;
  FileFormat format_;
  State state_ = State::unopened;
  Index rows_ = 0;  // so far
  std::shared_ptr<const Ranks> ranks_;
  std::unique_ptr<OutputFile> file_;
  std::unique_ptr<ArraySink> sink_;
  std::string pending_;
};

std::shared_ptr<ErasedWriter> new_writer(const std::filesystem::path& path, const Shape& shape,
                                         EntryType type, const WriterOptions& options) {
  return std::make_shared<ErasedWriter>(path, ArrayLayout{shape, type, options});
}

void append_to(ErasedWriter& writer, const RawTensor& held, const Shape& shape,
               const Partition* partition) {
  writer.append(held, shape, partition);
}

void commit(ErasedWriter& writer) { writer.commit(); }

}  // namespace tenspace::detail
