#include "io/file.hpp"

#include "core/message.hpp"
#include "ranks.hpp"

namespace tenspace::detail {
namespace {

/// Each rank opens the file by itself. In a collective open or write, one rank's failure could
/// leave the others waiting.
class MpiFile final : public SharedFile {
 public:
  MpiFile(const std::filesystem::path& path, Access access, const std::filesystem::path& name)
      : context_(message(access == Access::read ? "cannot read '" : "cannot write '", name.string(),
                         "': ")) {
    const int mode = access == Access::read ? MPI_MODE_RDONLY : MPI_MODE_WRONLY;
    std::string address = path.string();
#ifdef ROMIO_VERSION  // takes all before a colon for the name of a file system
    if (address.find(':') != std::string::npos) {
      alias_.reset(std::fopen(path.c_str(), "rb"));
      if (alias_) address = message("/dev/fd/", fileno(alias_.get()));
    }
#endif
    check(MPI_File_open(MPI_COMM_SELF, address.c_str(), mode, MPI_INFO_NULL, &file_));
    MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
  }

  MpiFile(const MpiFile&) = delete;
  MpiFile& operator=(const MpiFile&) = delete;
  ~MpiFile() override { MPI_File_close(&file_); }

  void read(Index offset, std::span<char> bytes) override {
    transfer_all(MPI_File_read_at, offset, bytes, "the file is cut short");
  }

  void write(Index offset, std::span<const char> bytes) override {
    transfer_all(MPI_File_write_at, offset, bytes, "not all of it was written; is the disk full?");
  }

  void flush() override { check(MPI_File_sync(file_)); }

 private:
  void check(int status) const {
    if (status != MPI_SUCCESS) throw IoError(context_ + mpi_error_text(status));
  }

  // Open MPI reports a failed transfer as a short one.
  template <class Transfer, class Char>
  void transfer_all(Transfer transfer, Index offset, std::span<Char> bytes, const char* if_short) {
    for_each_mpi_piece<char>(bytes.size(), [&](std::size_t start, int count) {
      MPI_Status status{};
      check(transfer(file_, offset + static_cast<Index>(start), bytes.data() + start, count,
                     MPI_BYTE, &status));
      int done = 0;
      check(MPI_Get_count(&status, MPI_BYTE, &done));
      if (done != count) throw IoError(context_ + if_short);
    });
  }

  std::string context_;
  FileHandle alias_;
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace

std::unique_ptr<SharedFile> MpiRanks::open(const std::filesystem::path& path, Access access,
                                           const std::filesystem::path& name) const {
  comm();  // throws once MPI has stopped
  return std::make_unique<MpiFile>(path, access, name);
}

}  // namespace tenspace::detail
