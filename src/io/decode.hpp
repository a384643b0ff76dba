#pragma once

#include <filesystem>
#include <span>

#include <tenspace/core/entry_type.hpp>

namespace tenspace::detail {

/// Converts entries of the type `stored`, which may be float16, in this machine's byte order.
/// Throws the IoError of `path` for complex values and a real `type`, for a value that overflows
/// it, and for one that an integral type cannot hold exactly.
void decode_entries(const std::filesystem::path& path, EntryType stored,
                    std::span<const char> bytes, EntryType type, void* entries);

void swap_bytes(EntryType type, std::span<char> bytes);

}  // namespace tenspace::detail
