#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include <tenspace/core/queue.hpp>

namespace tenspace::detail {

enum class Access { read, write };

/// A block of memory and the queues that may still be using it. The record stays with the block
/// when the pool hands it out again, so reuse is ordered like any other write.
class Buffer {
 public:
  /// `owner` keeps `data` alive; it holds a Kokkos View.
  Buffer(std::shared_ptr<void> owner, std::byte* data, std::size_t bytes)
      : owner_(std::move(owner)), data_(data), bytes_(bytes) {}

  std::byte* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }

  /// Orders `queue` after the work on other queues that this access conflicts with.
  void acquire(const QueueBase& queue, Access access);

  /// Lets go of the memory, which must not outlive Kokkos even where a tensor does.
  void release() { owner_.reset(); }

 private:
  std::shared_ptr<void> owner_;
  std::byte* data_;
  std::size_t bytes_;

  std::mutex mutex_;
  std::weak_ptr<const QueueBase> writer_;
  std::vector<std::weak_ptr<const QueueBase>> users_;  // all are ordered after the last write
};

/// Call before queueing work that touches `buffer`. Host backends finish each call before it
/// returns, so they have nothing to order.
template <class Exec>
void acquire([[maybe_unused]] const QueueState<Exec>& queue, [[maybe_unused]] Buffer* buffer,
             [[maybe_unused]] Access access) {
  if constexpr (!is_host<Exec>) {
    if (buffer != nullptr) buffer->acquire(queue, access);
  }
}

}  // namespace tenspace::detail
