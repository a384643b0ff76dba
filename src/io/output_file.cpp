#include "io/output_file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

using FileStatus = struct stat;

/// Copies the old file's owner and permissions, as far as the system allows. A group that could not
/// be kept gets no more than all others.
void copy_permissions(int file, const FileStatus& old) {
  const bool keeps_group = fchown(file, old.st_uid, old.st_gid) == 0 ||
                           fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
  const mode_t of_group = keeps_group ? S_IRWXG : (old.st_mode & S_IRWXO) << 3U;
  fchmod(file, old.st_mode & (S_IRWXU | of_group | S_IRWXO));
}

}  // namespace

OutputFile::Temporary::~Temporary() {
  if (file && has_its_name()) unlink(path.c_str());
}

bool OutputFile::Temporary::has_its_name() const {
  FileStatus named{};
  FileStatus opened{};
  return lstat(path.c_str(), &named) == 0 && fstat(fileno(file.get()), &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)), target_(resolved()) {
  FileStatus old{};
  const bool exists = stat(target_.c_str(), &old) == 0;
  if (exists) {
    if (!S_ISREG(old.st_mode))
      fail(S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a regular file");
    if (access(target_.c_str(), W_OK) != 0) fail(last_error());  // a rename would not ask
  }

  // Concurrent writers of one target each take a slot.
  constexpr int most_writers = 4096;
  const std::size_t name = std::hash<std::string>{}(target_.filename().string());
  for (int slot = 0; !lock_.file; ++slot) {
    if (slot == most_writers) fail("no lock could be had in its folder");
    const auto stem = target_.parent_path() / message(".tenspace-", std::hex, name, '-', slot);
    if (try_lock(stem.string() + ".lock")) partial_.path = stem.string() + ".part";
  }
  unlink(partial_.path.c_str());
  partial_.file.reset(std::fopen(partial_.path.c_str(), "wbx"));
  if (!partial_.file) fail(last_error());
  if (exists) copy_permissions(fileno(partial_.file.get()), old);
}

std::filesystem::path OutputFile::resolved() const try {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;
  fs::path target = fs::weakly_canonical(fs::absolute(path_));
  for (int links = 0; fs::is_symlink(target); ++links) {  // to a file that does not exist yet
    if (links == most_links) fail("its links form a loop");
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
  }
  return target;
} catch (const std::filesystem::filesystem_error& error) {
  fail(error.code().message());
}

// On a file system without locks, the check in `commit` keeps two writers from mixing their files.
bool OutputFile::try_lock(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (file < 0) {
    const std::string why = last_error();
    if (FileStatus of_another{}; lstat(path.c_str(), &of_another) == 0) return false;
    fail(why);
  }
  lock_.path = path;
  lock_.file.reset(fdopen(file, "r+"));
  if (!lock_.file) {
    close(file);
    fail(last_error());
  }
  const bool is_taken = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_taken || !lock_.has_its_name()) lock_.file.reset();
  return lock_.file != nullptr;
}

void OutputFile::write(const void* from, std::size_t bytes) {
  if (bytes > 0 && std::fwrite(from, 1, bytes, partial_.file.get()) != bytes) fail(last_error());
}

void OutputFile::flush_and_seek_end() {
  if (std::fflush(partial_.file.get()) != 0 || std::fseek(partial_.file.get(), 0, SEEK_END) != 0)
    fail(last_error());
}

void OutputFile::commit() {
  if (std::fflush(partial_.file.get()) != 0 || fsync(fileno(partial_.file.get())) != 0)
    fail(last_error());
  if (!partial_.has_its_name()) fail("another process is writing it too");
  if (std::rename(partial_.path.c_str(), target_.c_str()) != 0) fail(last_error());
}

void OutputFile::fail(const std::string& why) const {
  throw IoError(message("cannot write '", path_.string(), "': ", why));
}

}  // namespace tenspace::detail
