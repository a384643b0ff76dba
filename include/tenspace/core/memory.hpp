#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <tenspace/core/detail/buffer.hpp>
#include <tenspace/core/detail/raw_tensor.hpp>

namespace tenspace {

/// The state of one memory pool. Serial and OpenMP share theirs.
struct MemoryUsage {
  std::size_t current_bytes = 0;  ///< held by live tensors and scratch
  std::size_t peak_bytes = 0;     ///< the most that `current_bytes` has been
  std::size_t cached_bytes = 0;   ///< freed, and kept for reuse
  std::size_t allocations = 0;    ///< how often the pool has had to ask the system
  std::optional<std::size_t> limit_bytes;
};

/// The state of the pool of `Exec`, now.
template <class Exec = Kokkos::DefaultExecutionSpace>
MemoryUsage memory_usage();

/// The state of the pool of pinned (page-locked) host memory, which is separate and has no limit.
MemoryUsage pinned_memory_usage();

/// Resets `MemoryUsage::peak_bytes` of the pool of `Exec` to the bytes now in use.
template <class Exec = Kokkos::DefaultExecutionSpace>
void reset_peak_memory();

/// Caps the pool of `Exec`, counting both used and cached bytes. An allocation that would pass the
/// cap throws MemoryError, and `std::nullopt` lifts it.
template <class Exec = Kokkos::DefaultExecutionSpace>
void set_memory_limit(std::optional<std::size_t> bytes);

/// Returns the cached memory to the system, with cached pinned memory and the plans of FFTs.
template <class Exec = Kokkos::DefaultExecutionSpace>
void release_cached_memory();

namespace detail {

/// An uninitialised row-major array from the pool. Throws MemoryError.
template <class Exec>
RawTensor allocate(const Shape& shape, int entry_bytes);

template <class Exec>
RawTensor allocate(const Shape& shape, int entry_bytes, Order order) {
  if (order == Order::c) return allocate<Exec>(shape, entry_bytes);
  return allocate<Exec>(reversed(shape), entry_bytes).transposed();
}

/// An uninitialised row-major array in pinned host memory. Keep it until the work that uses it is
/// done.
RawTensor allocate_pinned(const Shape& shape, int entry_bytes);

/// Copy a contiguous array from or to host memory, on the current queue, and wait.
template <class Exec>
void copy_from_host(const char* call, const void* from, const RawTensor& to);

template <class Exec>
void copy_to_host(const char* call, const RawTensor& from, void* to);

}  // namespace detail
}  // namespace tenspace
