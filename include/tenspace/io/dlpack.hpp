#pragma once

// Exchanging tensors with NumPy, CuPy, PyTorch, JAX and others, without a copy.

#include <tenspace/array/tensor.hpp>
#include <tenspace/core/backend.hpp>

struct DLManagedTensor;  // from <dlpack/dlpack.h>

namespace tenspace {
namespace detail {

template <class Exec>
DLManagedTensor* export_dlpack(const RawTensor& array, EntryType type);

template <class Exec>
RawTensor import_dlpack(DLManagedTensor* managed, EntryType type, Access access);

}  // namespace detail

/// Shares the entries of `tensor` until the receiver calls the deleter, which it must do once.
/// Waits for the work that is queued on them, so any stream may use them. The receiver may write,
/// so a broadcast view throws ValueError.
template <class T, class Exec>
DLManagedTensor* to_dlpack(const Tensor<T, Exec>& tensor) {
  static_assert(!std::is_const_v<T>,
                "tenspace: DLPack cannot mark entries read-only; export a copy()");
  return detail::export_dlpack<Exec>(raw_of(tensor), detail::entry_type<T>);
}

/// Takes `managed` over, and calls its deleter once the last handle has gone and the device is
/// idle. Its entries must be ready for the current queue. Throws ValueError for another type or
/// DeviceError for another device, and then `managed` is still the caller's. Entries that overlap
/// each other, as in sliding windows, need a const `T`.
template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> from_dlpack(DLManagedTensor* managed) {
  return Tensor<T, Exec>(detail::import_dlpack<Exec>(
      managed, detail::entry_type<std::remove_const_t<T>>,
      std::is_const_v<T> ? detail::Access::read : detail::Access::write));
}

}  // namespace tenspace
