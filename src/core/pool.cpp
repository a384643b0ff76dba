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
constexpr std::size_t most_evicted_sizes = 1024;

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
                              usage_.limit_bytes.value_or(no_limit),
                              "; free some tensors, or raise it with set_memory_limit"));
  }
  auto block = take_cached(rounded, home);
  if (!block) block = take_new(rounded);
  allow_access(*block, bytes);
  in_use_.emplace(block.get(), home);
  usage_.current_bytes += block->bytes();
  usage_.peak_bytes = std::max(usage_.peak_bytes, usage_.current_bytes);
  high_water_ = std::max(high_water_, usage_.current_bytes);
  lock.unlock();
  return {block.release(), [this](Buffer* done) { give_back(done); }};
}

/// What the limit leaves beside the blocks in use.
std::size_t Pool::room() const {
  const std::size_t limit = usage_.limit_bytes.value_or(no_limit);
  return limit - std::min(limit, usage_.current_bytes);
}

std::unique_ptr<Buffer> Pool::take_cached(std::size_t bytes, const Home& home) {
  const auto end = by_size_.upper_bound(std::min(bytes + bytes / 8, room()));
  const auto best = std::find_if(by_size_.lower_bound(bytes), end,
                                 [&](const auto& entry) { return entry.second->serves(home); });
  return best == end ? nullptr : remove(best->second);
}

std::unique_ptr<Buffer> Pool::remove(std::list<Cached>::iterator entry) {
  auto block = std::move(entry->block);
  usage_.cached_bytes -= block->bytes();
  by_size_.erase(entry->place);
  cached_.erase(entry);
  return block;
}

/// The pool holds little more than was ever in use at once. A size that is asked for again after
/// its eviction shows a loop that needs more, and the pool may then grow to twice that.
std::size_t Pool::cache_budget_beside(std::size_t bytes) {
  const auto evicted = evicted_sizes_.lower_bound(bytes);
  if (evicted != evicted_sizes_.end() && *evicted <= bytes + bytes / 8) {
    spare_bytes_ = std::min(spare_bytes_ + bytes, std::max(high_water_, least_spare_bytes));
  }
  const std::size_t in_use = usage_.current_bytes + bytes;
  return std::min(std::max(high_water_, in_use) - in_use + spare_bytes_, room() - bytes);
}

std::unique_ptr<Buffer> Pool::take_new(std::size_t bytes) {
  shrink_cache_to(cache_budget_beside(bytes));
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

/// Evicts the oldest blocks. Freeing device memory waits for the work that uses it.
void Pool::shrink_cache_to(std::size_t bytes) {
  while (usage_.cached_bytes > bytes) {
    if (evicted_sizes_.size() == most_evicted_sizes) evicted_sizes_.clear();
    evicted_sizes_.insert(remove(cached_.begin())->bytes());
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
  const auto entry =
      cached_.insert(cached_.end(), {std::move(owned), std::move(taken.mapped()), {}});
  // The most recently used block of a size goes first: it may still be in the caches.
  entry->place = by_size_.emplace_hint(by_size_.lower_bound(block->bytes()), block->bytes(), entry);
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
  high_water_ = usage_.current_bytes;
  spare_bytes_ = least_spare_bytes;
  evicted_sizes_.clear();
}

void Pool::close() {
  const std::lock_guard lock(mutex_);
  shrink_cache_to(0);
  for (const auto& [block, home] : in_use_) block->release();
  in_use_.clear();
  usage_.current_bytes = 0;
}

}  // namespace tenspace::detail
