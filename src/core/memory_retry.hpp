#pragma once

#include <tenspace/core/memory.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

/// Returns `make()`, which takes memory from outside the pool, if need be after freeing the cache.
/// Any failure counts, since vendors have many names for a lack of memory.
template <class Exec, class Make>
auto with_memory_retry(const Make& make) {
  try {
    return make();
  } catch (const Error&) {
    release_cached_memory<Exec>();
  }
  try {
    return make();
  } catch (const MemoryError& error) {
    throw MemoryError(
        message(error.what(), "; ", memory_usage<Exec>().current_bytes, " bytes are in use"));
  }
}

}  // namespace tenspace::detail
