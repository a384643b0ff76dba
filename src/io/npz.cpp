#include "io/npz.hpp"

#include <algorithm>

#include <zip.h>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

constexpr std::string_view member_suffix = ".npy";

std::shared_ptr<zip_t> open_zip(const InputFile& archive) {
  int code = 0;
  zip_t* const zip = zip_open(archive.path().c_str(), ZIP_RDONLY, &code);
  if (zip == nullptr) {
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string why = zip_error_strerror(&error);
    zip_error_fini(&error);
    archive.fail("it is not a whole .npz archive: " + why);
  }
  return {zip, zip_discard};
}

std::vector<std::string> names_in(zip_t* zip) {
  std::vector<std::string> names;
  for (zip_int64_t k = 0; k < zip_get_num_entries(zip, 0); ++k) {
    const char* const text = zip_get_name(zip, k, 0);
    const std::string_view name = text != nullptr ? text : "";
    if (name.ends_with(member_suffix))
      names.emplace_back(name.substr(0, name.size() - member_suffix.size()));
  }
  return names;
}

struct MemberReader {
  std::filesystem::path path;
  std::shared_ptr<zip_t> zip;
  std::shared_ptr<zip_file_t> member;
  std::size_t bytes_left;

  void operator()(void* into, std::size_t bytes) {
    bytes_left -= bytes;
    char beyond = 0;  // libzip compares the checksum when it meets the end
    if (zip_fread(member.get(), into, bytes) != static_cast<zip_int64_t>(bytes) ||
        (bytes_left == 0 && zip_fread(member.get(), &beyond, 1) != 0)) {
      cannot_read(path, message("the archive is damaged: ", zip_file_strerror(member.get())));
    }
  }
};

}  // namespace

std::vector<std::string> array_names(const InputFile& archive) {
  return names_in(open_zip(archive).get());
}

InputFile open_member(const InputFile& archive, std::optional<std::string_view> name) {
  const auto zip = open_zip(archive);
  const std::vector<std::string> names = names_in(zip.get());
  if (names.empty()) archive.fail("the archive has no array");
  if (name ? std::ranges::count(names, *name) == 0 : names.size() > 1) {
    archive.fail(message(name ? message("it has no array '", *name, '\'') : "it has several arrays",
                         "; load_npz takes one of ", joined(names)));
  }
  const std::string entry = message(name.value_or(names[0]), member_suffix);
  zip_stat_t status{};
  if (zip_stat(zip.get(), entry.c_str(), 0, &status) != 0) archive.fail(zip_strerror(zip.get()));
  archive.require_may_unpack(status.size);
  zip_file_t* const member = zip_fopen(zip.get(), entry.c_str(), 0);
  if (member == nullptr) archive.fail(zip_strerror(zip.get()));
  return {archive.path(), status.size,
          MemberReader{archive.path(), zip, {member, zip_fclose}, status.size}};
}

}  // namespace tenspace::detail
