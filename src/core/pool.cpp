#include "core/pool.hpp"

#include <algorithm>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

constexpr std::size_t granule = 256;
constexpr std::size_t smallest_cache_limit = std::size_t{64} << 20;

}  // namespace

std::shared_ptr<Buffer> Pool::take(std::size_t bytes) {
  const std::size_t rounded = (bytes + granule - 1) / granule * granule;
  std::unique_lock lock(mutex_);
  auto block = take_cached(rounded);
  if (!block) block = take_new(rounded);
  in_use_.insert(block.get());
  usage_.current_bytes += block->bytes();
  usage_.peak_bytes = std::max(usage_.peak_bytes, usage_.current_bytes);
  all_time_peak_ = std::max(all_time_peak_, usage_.current_bytes);
  lock.unlock();
  return {block.release(), [this](Buffer* done) { give_back(done); }};
}

std::unique_ptr<Buffer> Pool::take_cached(std::size_t bytes) {
  const auto best = cached_.lower_bound(bytes);
  if (best == cached_.end() || best->first - bytes > bytes / 8) return nullptr;
  usage_.cached_bytes -= best->first;
  return std::move(cached_.extract(best).mapped());
}

std::unique_ptr<Buffer> Pool::take_new(std::size_t bytes) {
  // Without a limit, a program whose sizes keep changing would cache them all.
  shrink_cache_to(std::max(all_time_peak_, smallest_cache_limit));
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

void Pool::shrink_cache_to(std::size_t bytes) {
  while (usage_.cached_bytes > bytes) {
    const auto largest = std::prev(cached_.end());
    usage_.cached_bytes -= largest->first;
    cached_.erase(largest);  // freeing device memory waits for the work that uses it
  }
}

void Pool::give_back(Buffer* block) {
  std::unique_ptr<Buffer> owned(block);
  const std::lock_guard lock(mutex_);
  if (in_use_.erase(block) == 0) return;  // the pool has closed
  usage_.current_bytes -= block->bytes();
  usage_.cached_bytes += block->bytes();
  // The most recently used block of a size goes first: it may still be in the caches.
  cached_.emplace_hint(cached_.lower_bound(block->bytes()), block->bytes(), std::move(owned));
}

MemoryUsage Pool::usage() {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Pool::reset_peak() {
  const std::lock_guard lock(mutex_);
  usage_.peak_bytes = usage_.current_bytes;
}

void Pool::release_cached() {
  const std::lock_guard lock(mutex_);
  shrink_cache_to(0);
}

void Pool::close() {
  const std::lock_guard lock(mutex_);
  shrink_cache_to(0);
  for (Buffer* block : in_use_) block->release();
  in_use_.clear();
  usage_.current_bytes = 0;
}

}  // namespace tenspace::detail
