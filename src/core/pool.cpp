#include "core/pool.hpp"

#include <algorithm>
#include <limits>

#if defined(TENSPACE_SANITIZE) && !defined(KOKKOS_ENABLE_CUDA)
#define TENSPACE_POISONS_BLOCKS
#include <sanitizer/asan_interface.h>
#endif

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

constexpr std::size_t granule = 256;
constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
constexpr std::size_t smallest_cache_limit = std::size_t{64} << 20;

/// AddressSanitizer would take all of a block for being in use, even while it is cached.
void allow_access([[maybe_unused]] const Buffer& block, [[maybe_unused]] std::size_t bytes) {
#ifdef TENSPACE_POISONS_BLOCKS
  ASAN_POISON_MEMORY_REGION(block.data(), block.bytes());
  ASAN_UNPOISON_MEMORY_REGION(block.data(), bytes);
#endif
}

}  // namespace

bool Pool::Cached::serves(const Home& queue) const {
  return home.expired() || (!home.owner_before(queue) && !queue.owner_before(home));
}

std::shared_ptr<Buffer> Pool::take(std::size_t bytes, const Home& home) {
  const std::size_t rounded = (bytes + granule - 1) / granule * granule;
  std::unique_lock lock(mutex_);
  if (rounded > room()) {
    throw MemoryError(message("cannot allocate ", rounded, " bytes of ", name_, " memory; ",
                              usage_.current_bytes, " bytes are in use, and the limit is ",
                              usage_.limit_bytes.value_or(no_limit)));
  }
  auto block = take_cached(rounded, home);
  if (!block) block = take_new(rounded, home);
  allow_access(*block, bytes);
  in_use_.emplace(block.get(), home);
  usage_.current_bytes += block->bytes();
  usage_.peak_bytes = std::max(usage_.peak_bytes, usage_.current_bytes);
  all_time_peak_ = std::max(all_time_peak_, usage_.current_bytes);
  lock.unlock();
  return {block.release(), [this](Buffer* done) { give_back(done); }};
}

/// What the limit leaves beside the blocks in use.
std::size_t Pool::room() const {
  const std::size_t limit = usage_.limit_bytes.value_or(no_limit);
  return limit - std::min(limit, usage_.current_bytes);
}

std::unique_ptr<Buffer> Pool::take_cached(std::size_t bytes, const Home& home) {
  const auto end = cached_.upper_bound(std::min(bytes + bytes / 8, room()));
  const auto best = std::find_if(cached_.lower_bound(bytes), end,
                                 [&](const auto& entry) { return entry.second.serves(home); });
  if (best == end) return nullptr;
  usage_.cached_bytes -= best->first;
  return std::move(cached_.extract(best).mapped().block);
}

std::unique_ptr<Buffer> Pool::take_new(std::size_t bytes, const Home& home) {
  // Without this, a program whose sizes keep changing would cache them all.
  shrink_cache_to(std::max(all_time_peak_, smallest_cache_limit), home);
  shrink_cache_to(room() - bytes);
  while (true) {
    try {
      auto block = allocator_(bytes);
      ++usage_.allocations;
      return block;
    } catch (const std::exception&) {
      if (cached_.empty()) {
        throw MemoryError(message("cannot allocate ", bytes, " bytes of ", name_, " memory; ",
                                  usage_.current_bytes, " bytes are in use"));
      }
      shrink_cache_to(0);
    }
  }
}

/// Frees the largest blocks first: of all, or of those that serve `for_home`.
void Pool::shrink_cache_to(std::size_t bytes, const std::optional<Home>& for_home) {
  std::size_t kept = 0;
  for (auto entry = cached_.begin(); entry != cached_.end();) {
    const bool counts = !for_home || entry->second.serves(*for_home);
    if (counts) kept += entry->first;
    if (counts && kept > bytes) {
      usage_.cached_bytes -= entry->first;
      entry = cached_.erase(entry);  // freeing device memory waits for the work that uses it
    } else {
      ++entry;
    }
  }
}

void Pool::give_back(Buffer* block) {
  std::unique_ptr<Buffer> owned(block);
  const std::lock_guard lock(mutex_);
  auto taken = in_use_.extract(block);
  if (!taken) return;  // the pool has closed
  usage_.current_bytes -= block->bytes();
  if (usage_.cached_bytes + block->bytes() > room()) return;
  allow_access(*block, 0);
  usage_.cached_bytes += block->bytes();
  // The most recently used block of a size goes first: it may still be in the caches.
  cached_.emplace_hint(cached_.lower_bound(block->bytes()), block->bytes(),
                       Cached{std::move(owned), std::move(taken.mapped())});
}

MemoryUsage Pool::usage() {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Pool::reset_peak() {
  const std::lock_guard lock(mutex_);
  usage_.peak_bytes = usage_.current_bytes;
}

void Pool::set_limit(std::optional<std::size_t> bytes) {
  const std::lock_guard lock(mutex_);
  usage_.limit_bytes = bytes;
  shrink_cache_to(room());
}

void Pool::release_cached() {
  const std::lock_guard lock(mutex_);
  shrink_cache_to(0);
}

void Pool::close() {
  const std::lock_guard lock(mutex_);
  shrink_cache_to(0);
  for (const auto& [block, home] : in_use_) block->release();
  in_use_.clear();
  usage_.current_bytes = 0;
}

}  // namespace tenspace::detail
