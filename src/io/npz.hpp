#pragma once

// NumPy's archives of several arrays. no_npz.cpp stands in for npz.cpp without libzip.

#include <optional>
#include <vector>

#include "io/file.hpp"

namespace tenspace::detail {

std::vector<std::string> array_names(const InputFile& archive);

/// Without a name, the archive must have only one.
InputFile open_member(const InputFile& archive, std::optional<std::string_view> name);

}  // namespace tenspace::detail
