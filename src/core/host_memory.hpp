#pragma once

// What the library asks of the operating system about the host's memory.

#include <cstddef>
#include <span>

namespace tenspace::detail::host {

/// Cache colouring: the bytes to skip before a new block of this size. Otherwise large arrays would
/// all start at one page offset, and a kernel that streams many would suffer conflict misses.
std::size_t next_stagger(std::size_t bytes);

/// Advises transparent huge pages for a large block that has not been touched.
void prefer_huge_pages(std::span<std::byte> block);

/// Returns to the system what `free` has kept.
void trim_heap();

/// Throws MemoryError unless `bytes` can be had, before a library that would abort or hang.
void require_room(const char* library, std::size_t bytes);

}  // namespace tenspace::detail::host
