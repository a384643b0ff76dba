#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include <tenspace/core/memory.hpp>

namespace tenspace::detail {

/// A caching allocator for one memory space, since the system's calls are slow and, on a GPU,
/// synchronise the device.
class Pool {
 public:
  using Allocator = std::unique_ptr<Buffer> (*)(std::size_t bytes);

  /// The queue that a block was allocated for. Reuse is stream-ordered: while that queue lives, no
  /// other gets the block, since it would have to wait. Host blocks have none.
  using Home = std::weak_ptr<const QueueBase>;

  Pool(const char* name, Allocator allocator) : name_(name), allocator_(allocator) {}

  /// A block of at least `bytes`, which comes back here when its last owner goes.
  std::shared_ptr<Buffer> take(std::size_t bytes, const Home& home = {});

  MemoryUsage usage();
  void reset_peak();
  void set_limit(std::optional<std::size_t> bytes);
  void release_cached();

  /// Frees everything, blocks in use too, because Kokkos is stopping.
  void close();

 private:
  struct Cached;
  using BySize = std::multimap<std::size_t, std::list<Cached>::iterator>;

  struct Cached {
    std::unique_ptr<Buffer> block;
    Home home;
    BySize::iterator place;

    bool serves(const Home& queue) const;
  };

  static constexpr std::size_t least_spare_bytes = std::size_t{64} << 20;

  std::size_t room() const;
  std::unique_ptr<Buffer> take_cached(std::size_t bytes, const Home& home);
  std::unique_ptr<Buffer> take_new(std::size_t bytes);
  std::unique_ptr<Buffer> remove(std::list<Cached>::iterator entry);
  std::size_t cache_budget_beside(std::size_t bytes);
  void shrink_cache_to(std::size_t bytes);
  void give_back(Buffer* block);

  const char* name_;
  Allocator allocator_;
  std::mutex mutex_;
  std::list<Cached> cached_;  // the oldest first
  BySize by_size_;
  std::map<Buffer*, Home> in_use_;
  MemoryUsage usage_;
  std::size_t high_water_ = 0;                   // of the bytes in use, since the last release
  std::size_t spare_bytes_ = least_spare_bytes;  // what the pool may hold beyond that
  std::set<std::size_t> evicted_sizes_;
};

}  // namespace tenspace::detail
