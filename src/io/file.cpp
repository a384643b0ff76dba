#include "io/file.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/message.hpp"

namespace tenspace::detail {

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (error) fail(error.message());
  if (!fs::is_regular_file(status))
    fail(fs::is_directory(status) ? "it is a folder" : "it is not a regular file");
  file_.reset(std::fopen(path_.c_str(), "rb"));
  if (!file_) fail(last_error());
  size_ = fs::file_size(path_, error);
  if (error) fail(error.message());
  if (size_ == 0) fail("the file is empty");
}

InputFile::InputFile(std::filesystem::path archive, std::size_t bytes, Unpack unpack)
    : path_(std::move(archive)), unpack_(std::move(unpack)), size_(bytes) {}

void InputFile::seek(std::ptrdiff_t position) {
  if (is_member()) {
    constexpr std::ptrdiff_t block = 1 << 20;
    for (std::string skipped; bytes_read() < position; read(skipped.data(), skipped.size()))
      skipped.resize(std::min(block, position - bytes_read()));
  } else {
    if (std::fseek(file_.get(), position, SEEK_SET) != 0) fail(last_error());
    position_ = position;
  }
}

void InputFile::read(void* into, std::size_t bytes) {
  if (bytes > bytes_left()) fail("the file is cut short");
  if (is_member()) {
    unpack_(into, bytes);
  } else if (std::fread(into, 1, bytes, file_.get()) != bytes) {
    fail(std::ferror(file_.get()) != 0 ? last_error() : "the file is cut short");
  }
  position_ += bytes;
}

std::string InputFile::read_up_to(std::size_t bytes) {
  std::string text(std::min(bytes, bytes_left()), '\0');
  read(text.data(), text.size());
  return text;
}

void InputFile::require_may_unpack(std::size_t bytes) const {
  detail::require_may_unpack(path_, size_, bytes);
}

void require_may_unpack(const std::filesystem::path& path, std::size_t size, std::size_t bytes) {
  constexpr std::size_t always_allowed = std::size_t{1} << 30;
  constexpr std::size_t most_ratio = 100;
  if (bytes > std::max(always_allowed, most_ratio * size)) {
    cannot_read(path,
                message("it unpacks to more than the limit of 1 GiB or ", most_ratio,
                        " times its size, or it is cut short; if it is whole, unpack it first"));
  }
}

void InputFile::fail(const std::string& why) const { cannot_read(path_, why); }

void cannot_read(const std::filesystem::path& path, const std::string& why) {
  throw IoError(message("cannot read '", path.string(), "': ", why));
}

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return extension;
}

bool names_several_files(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_directory(path, ignored) ||
         (path.filename().string().find('*') != std::string::npos && !exists(path, ignored));
}

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace tenspace::detail
