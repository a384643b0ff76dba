#include <cstring>

#include <tenspace/core/memory.hpp>

#include "core/immortal.hpp"
#include "core/message.hpp"
#include "core/pool.hpp"

namespace tenspace {
namespace detail {
namespace {

template <class Memory>
struct PoolOf : Pool {
  PoolOf() : Pool(Memory::name(), allocate_view) {
    Kokkos::push_finalize_hook([this] { close(); });
  }

  static std::unique_ptr<Buffer> allocate_view(std::size_t bytes) {
    auto view = std::make_shared<Kokkos::View<char*, Memory>>(uninitialized("tenspace"), bytes);
    return std::make_unique<Buffer>(view, reinterpret_cast<std::byte*>(view->data()), bytes);
  }
};

template <class Exec>
Pool& pool() {
  require_running();
  return immortal<PoolOf<typename Exec::memory_space>>();
}

template <class Exec, class To, class From>
void transfer(const RawTensor& array, Access access, void* to, const void* from) {
  const auto& queue = current_queue_state<Exec>();
  const auto bytes = static_cast<std::size_t>(array.shape.size()) * array.entry_bytes;
  if (bytes == 0) return;
  if constexpr (is_host<Exec>) {
    std::memcpy(to, from, bytes);
  } else {
    acquire(queue, array.buffer.get(), access);
    Kokkos::deep_copy(queue.exec(), Kokkos::View<char*, To>(static_cast<char*>(to), bytes),
                      Kokkos::View<const char*, From>(static_cast<const char*>(from), bytes));
    queue.wait();
  }
}

}  // namespace

template <class Exec>
RawTensor allocate(const Shape& shape, int entry_bytes) {
  Pool& source = pool<Exec>();
  RawTensor array{nullptr, nullptr, entry_bytes, shape, row_major_strides(shape)};
  Index bytes = 0;
  if (__builtin_mul_overflow(shape.size(), entry_bytes, &bytes)) {
    throw MemoryError(message("an array of shape ", shape, " needs more than 2^63 bytes"));
  }
  if (bytes > 0) {
    array.buffer = source.take(bytes);
    array.data = array.buffer->data();
  }
  return array;
}

std::shared_ptr<Buffer> allocate_pinned(std::size_t bytes) {
  require_running();
  return immortal<PoolOf<PinnedSpace>>().take(bytes);
}

template <class Exec>
void upload(const void* from, const RawTensor& to) {
  transfer<Exec, typename Exec::memory_space, Kokkos::HostSpace>(to, Access::write, to.data, from);
}

template <class Exec>
void download(const RawTensor& from, void* to) {
  transfer<Exec, Kokkos::HostSpace, typename Exec::memory_space>(from, Access::read, to, from.data);
}

}  // namespace detail

template <class Exec>
MemoryUsage memory_usage() {
  return detail::pool<Exec>().usage();
}

template <class Exec>
void reset_peak_memory() {
  detail::pool<Exec>().reset_peak();
}

template <class Exec>
void release_cached_memory() {
  detail::pool<Exec>().release_cached();
}

#define TENSPACE_INSTANTIATE(Exec)                                      \
  template MemoryUsage memory_usage<Exec>();                            \
  template void reset_peak_memory<Exec>();                              \
  template void release_cached_memory<Exec>();                          \
  template detail::RawTensor detail::allocate<Exec>(const Shape&, int); \
  template void detail::upload<Exec>(const void*, const RawTensor&);    \
  template void detail::download<Exec>(const RawTensor&, void*);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace
