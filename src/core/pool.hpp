#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include <tenspace/core/memory.hpp>

namespace tenspace::detail {

/// Keeps freed blocks of one memory space for reuse, since the system's calls are slow and, on a
/// GPU, wait for the device.
class Pool {
 public:
  using Allocator = std::unique_ptr<Buffer> (*)(std::size_t bytes);

  Pool(const char* name, Allocator allocator) : name_(name), allocator_(allocator) {}

  /// A block of at least `bytes`, which comes back here when its last owner goes.
  std::shared_ptr<Buffer> take(std::size_t bytes);

  MemoryUsage usage();
  void reset_peak();
  void release_cached();

  /// Frees everything, blocks in use too, because Kokkos is stopping.
  void close();

 private:
  std::unique_ptr<Buffer> take_cached(std::size_t bytes);
  std::unique_ptr<Buffer> take_new(std::size_t bytes);
  void shrink_cache_to(std::size_t bytes);
  void give_back(Buffer* block);

  const char* name_;
  Allocator allocator_;
  std::mutex mutex_;
  std::multimap<std::size_t, std::unique_ptr<Buffer>> cached_;
  std::set<Buffer*> in_use_;
  MemoryUsage usage_;
  std::size_t all_time_peak_ = 0;
};

}  // namespace tenspace::detail
