#include <cstring>

#include <tenspace/core/backend.hpp>
#include <tenspace/core/memory.hpp>

#include "core/deferred_frees.hpp"
#include "core/host_memory.hpp"
#include "core/immortal.hpp"
#include "core/message.hpp"
#include "core/open_queues.hpp"
#include "core/pool.hpp"

namespace tenspace {
namespace detail {
namespace {

/// What the device allocator gives and DLPack asks for. A View's header would halve it.
constexpr std::size_t device_alignment = 256;

template <class Memory, bool IsPinned = false>
struct PoolOf : Pool {
  PoolOf() : Pool(IsPinned ? "pinned" : Memory::name(), allocate_block) {
    Kokkos::push_finalize_hook([this] {
      Kokkos::fence();  // a transfer may still be writing to host memory
      close();
    });
  }

  static std::unique_ptr<Buffer> allocate_block(std::size_t bytes) {
    constexpr bool is_host_memory = std::same_as<Memory, Kokkos::HostSpace>;
    const std::size_t stagger = is_host_memory ? host::next_stagger(bytes) : 0;
    const std::size_t alignment = is_host_memory ? 1 : device_alignment;
    std::size_t room = stagger + bytes + alignment - 1;
    // Without an instance, a Kokkos that allocates asynchronously waits for the whole device.
    auto view = std::make_shared<Kokkos::View<std::byte*, Memory>>(
        Kokkos::view_alloc(typename Memory::execution_space{}, Kokkos::WithoutInitializing,
                           std::string(IsPinned ? "tenspace::pinned_pool" : "tenspace::pool")),
        room);
    void* start = view->data();
    auto* const data = static_cast<std::byte*>(std::align(alignment, bytes, start, room)) + stagger;
    if constexpr (is_host_memory) host::prefer_huge_pages({data, bytes});
    std::shared_ptr<void> owner(
        data, [view = std::move(view)](void* /*data*/) mutable { retire_view(std::move(view)); });
    return std::make_unique<Buffer>(std::move(owner), data, bytes);
  }
};

template <class Exec>
Pool& pool() {
  require_running();
  return immortal<PoolOf<typename Exec::memory_space>>();
}

/// Separate from the host's pool even without a GPU, so that limits mean the same in every build.
Pool& pinned_pool() {
  require_running();
  Platform<Kokkos::DefaultExecutionSpace>::attach_thread();
  return immortal<PoolOf<PinnedSpace, true>>();
}

RawTensor allocate_from(Pool& pool, const Pool::Home& home, const Shape& shape, int entry_bytes) {
  RawTensor array{nullptr, nullptr, entry_bytes, shape, row_major_strides(shape)};
  Index bytes = 0;
  if (__builtin_mul_overflow(shape.size(), entry_bytes, &bytes)) {
    throw MemoryError(message("an array of shape ", shape, " needs more than 2^63 bytes"));
  }
  if (bytes > 0) {
    try {
      array.buffer = pool.take(bytes, home);
    } catch (const MemoryError&) {
      drop_finished_transfers();
      array.buffer = pool.take(bytes, home);
    }
    array.data = array.buffer->data();
  }
  return array;
}

template <class Exec>
void copy_and_wait(const char* call, const RawTensor& array, Access access, void* to,
                   const void* from) {
  require_may_wait<Exec>(call);
  const auto bytes = static_cast<std::size_t>(array.shape.size()) * array.entry_bytes;
  if (bytes == 0) return;
  acquire<Exec>(array, access);
  if constexpr (is_host<Exec>) {
    std::memcpy(to, from, bytes);
  } else {
    const auto& queue = current_queue_state<Exec>();
    DeviceCalls<Exec>::copy(queue.exec(), {to, bytes, from, bytes, bytes, 1});
    queue.wait();
  }
}

/// The host's backends share their memory, and so release together.
void release_plans(bool on_host) {
  for_each_backend([&]<class Exec>(Backend<Exec>) {
    if (is_host<Exec> == on_host) release_caches_of_queues<Exec>();
  });
}

}  // namespace

template <class Exec>
RawTensor allocate(const Shape& shape, int entry_bytes) {
  const auto home = is_host<Exec> ? Pool::Home() : current_queue_state<Exec>().weak_from_this();
  return allocate_from(pool<Exec>(), home, shape, entry_bytes);
}

RawTensor allocate_pinned(const Shape& shape, int entry_bytes) {
  return allocate_from(pinned_pool(), {}, shape, entry_bytes);
}

template <class Exec>
void copy_from_host(const char* call, const void* from, const RawTensor& to) {
  copy_and_wait<Exec>(call, to, Access::write, to.data, from);
}

template <class Exec>
void copy_to_host(const char* call, const RawTensor& from, void* to) {
  const ProfiledRegion region("tenspace::copy_to_host");
  copy_and_wait<Exec>(call, from, Access::read, to, from.data);
}

}  // namespace detail

template <class Exec>
MemoryUsage memory_usage() {
  return detail::pool<Exec>().usage();
}

MemoryUsage pinned_memory_usage() { return detail::pinned_pool().usage(); }

template <class Exec>
void reset_peak_memory() {
  detail::pool<Exec>().reset_peak();
}

template <class Exec>
void set_memory_limit(std::optional<std::size_t> bytes) {
  detail::pool<Exec>().set_limit(bytes);
}

template <class Exec>
void release_cached_memory() {
  detail::require_running();
  detail::release_plans(detail::is_host<Exec>);
  detail::drop_finished_transfers();
  detail::pinned_pool().release_cached();
  detail::pool<Exec>().release_cached();
  if constexpr (detail::is_host<Exec>) detail::host::trim_heap();
}

#define TENSPACE_INSTANTIATE(Exec)                                                        \
  template MemoryUsage memory_usage<Exec>();                                              \
  template void reset_peak_memory<Exec>();                                                \
  template void release_cached_memory<Exec>();                                            \
  template detail::RawTensor detail::allocate<Exec>(const Shape&, int);                   \
  template void set_memory_limit<Exec>(std::optional<std::size_t>);                       \
  template void detail::copy_from_host<Exec>(const char*, const void*, const RawTensor&); \
  template void detail::copy_to_host<Exec>(const char*, const RawTensor&, void*);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace
