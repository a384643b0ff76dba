#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include <tenspace/core/detail/raw_tensor.hpp>
#include <tenspace/core/queue.hpp>

namespace tenspace::detail {

enum class Access { read, write };

/// A block of memory, with the queues that may still be reading or writing each byte range, for
/// dependency tracking between streams. That record stays with the block when the pool reuses it,
/// so reuse is ordered like any other write.
class Buffer {
 public:
  /// `owner` keeps `data` alive.
  Buffer(std::shared_ptr<void> owner, std::byte* data, std::size_t bytes)
      : owner_(std::move(owner)), data_(data), bytes_(bytes) {}

  std::byte* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }

  /// Keeps the memory alive even after `release`.
  std::shared_ptr<void> owner() const { return owner_; }

  /// Orders `queue` after the work on other queues that this access conflicts with.
  void acquire(const QueueBase& queue, ByteRange range, Access access);

  /// Blocks the host until the device work that this access conflicts with is done.
  void acquire_on_host(ByteRange range, Access access);

  bool has_users() const { return has_users_.load(std::memory_order_relaxed); }

  /// Drops the memory, which must not outlive Kokkos even where a tensor does.
  void release() { owner_.reset(); }

 private:
  struct Users {
    std::weak_ptr<const QueueBase> writer;
    std::vector<std::weak_ptr<const QueueBase>> all;  // ordered after the writer, which is one

    bool operator==(const Users& other) const;
  };

  template <class Change>
  void change_users(ByteRange range, const Change& change);

  std::shared_ptr<void> owner_;
  std::byte* data_;
  std::size_t bytes_;

  std::mutex mutex_;
  std::map<Index, Users> users_from_;  // an interval map, keyed by start address
  std::atomic<bool> has_users_ = false;
};

/// Whether work stays within an array's own entries, or may touch any part of its buffer.
enum class Extent { array, buffer };

void acquire_on_device(const QueueBase& queue, const RawTensor& array, Access access,
                       Extent extent = Extent::array);
void acquire_on_host(const RawTensor& array, Access access, Extent extent = Extent::array);

/// Call before work on the current queue touches `array`. Host backends finish each call before it
/// returns, so all that they can have to wait for is a transfer.
template <class Exec>
void acquire(const RawTensor& array, Access access, Extent extent = Extent::array) {
  if (!array.buffer) return;
  if constexpr (!is_host<Exec>) {
    acquire_on_device(current_queue_state<Exec>(), array, access, extent);
  } else {
    TENSPACE_IF_CUDA(require_host_work_allowed();)
    if (array.buffer->has_users()) acquire_on_host(array, access, extent);
  }
}

}  // namespace tenspace::detail
