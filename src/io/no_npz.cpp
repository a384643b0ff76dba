// What a build without libzip has instead of npz.cpp.

#include "io/npz.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* needs_libzip =
    "a .npz archive needs libzip, and this build has none; install it and configure again, or "
    "unzip the file";

}  // namespace

std::vector<std::string> array_names(const InputFile& archive) { archive.fail(needs_libzip); }

InputFile open_member(const InputFile& archive, std::optional<std::string_view> /*name*/) {
  archive.fail(needs_libzip);
}

}  // namespace tenspace::detail
