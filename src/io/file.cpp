#include "io/file.hpp"

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include <unistd.h>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

InputFile::InputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (error) fail(error.message());
  if (!fs::is_regular_file(status))
    fail(fs::is_directory(status) ? "it is a folder" : "it is not a regular file");
  file_.reset(std::fopen(path_.c_str(), "rb"));
  if (!file_) fail(last_error());
  bytes_left_ = fs::file_size(path_, error);
  if (error) fail(error.message());
  if (bytes_left_ == 0) fail("the file is empty");
}

void InputFile::seek(std::ptrdiff_t position) {
  bytes_left_ += bytes_read() - position;
  if (std::fseek(file_.get(), position, SEEK_SET) != 0) fail(last_error());
}

void InputFile::read(void* into, std::size_t bytes) {
  if (bytes > bytes_left_ || std::fread(into, 1, bytes, file_.get()) != bytes) {
    fail(std::ferror(file_.get()) != 0 ? last_error() : "the file is cut short");
  }
  bytes_left_ -= bytes;
}

std::string InputFile::read_up_to(std::size_t bytes) {
  std::string text(std::min(bytes, bytes_left_), '\0');
  read(text.data(), text.size());
  return text;
}

void InputFile::fail(const std::string& why) const {
  throw IoError(message("cannot read '", path_.string(), "': ", why));
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  target_ = fs::weakly_canonical(path_, error);
  if (error) fail(error.message());
  const fs::file_status status = fs::status(target_, error);
  if (fs::exists(status)) {
    if (!fs::is_regular_file(status))
      fail(fs::is_directory(status) ? "it is a folder" : "it is not a regular file");
    if (access(target_.c_str(), W_OK) != 0) fail(last_error());  // a rename would not ask
  }
  const fs::path partial =
      target_.parent_path() / message(".tenspace-", std::hex, std::random_device{}(), ".part");
  file_.reset(std::fopen(partial.c_str(), "wbx"));
  if (!file_) fail(last_error());
  partial_ = partial;
  if (fs::exists(status)) fs::permissions(partial_, status.permissions(), error);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!partial_.empty()) fs::remove(partial_, ignored);
}

void OutputFile::write(const void* from, std::size_t bytes) {
  if (bytes > 0 && std::fwrite(from, 1, bytes, file_.get()) != bytes) fail(last_error());
}

void OutputFile::catch_up() {
  if (std::fflush(file_.get()) != 0 || std::fseek(file_.get(), 0, SEEK_END) != 0)
    fail(last_error());
}

void OutputFile::commit() {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 ||
      std::fclose(file_.release()) != 0 || std::rename(partial_.c_str(), target_.c_str()) != 0) {
    fail(last_error());
  }
  partial_.clear();
}

void OutputFile::fail(const std::string& why) const {
  throw IoError(message("cannot write '", path_.string(), "': ", why));
}

}  // namespace tenspace::detail
