#pragma once

#include <span>
#include <string>
#include <vector>

#include <tenspace/core/entry_type.hpp>

namespace tenspace::detail {

/// The entries in `bytes` as NumPy prints them side by side: equally wide, with their decimal
/// points aligned.
std::vector<std::string> aligned_numbers(std::span<const std::byte> bytes, EntryType type);

}  // namespace tenspace::detail
