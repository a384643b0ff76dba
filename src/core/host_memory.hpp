#pragma once

// What the library asks of the operating system about the host's memory.

#include <cstddef>
#include <span>

namespace tenspace::detail::host {

/// The bytes to skip before a new block of this size. Large arrays would else start at one place in
/// their pages, and a kernel that streams many would have them all contend for the same cache sets.
std::size_t next_stagger(std::size_t bytes);

/// For a large block that has not been touched. It is only advice.
void prefer_huge_pages(std::span<std::byte> block);

/// Returns to the system what `free` has kept.
void trim_heap();

/// Throws MemoryError unless `bytes` can be had, before a library that would abort or hang.
void require_room(const char* library, std::size_t bytes);

}  // namespace tenspace::detail::host
