#pragma once

// Zero-copy exchange of tensors with NumPy, CuPy, PyTorch, JAX and others, through DLPack.

#include <tenspace/array/tensor.hpp>
#include <tenspace/core/backend.hpp>

// From <dlpack/dlpack.h>.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace tenspace {
namespace detail {

/// Without a `receiver`, it waits for the entries.
template <class Managed, class Exec>
Managed* export_dlpack(const RawTensor& array, EntryType type, Access access,
                       const std::optional<Queue<Exec>>& receiver);

template <class Managed, class Exec>
RawTensor import_dlpack(Managed* managed, EntryType type, Access access);

template <class T>
inline constexpr Access access_to = std::is_const_v<T> ? Access::read : Access::write;

}  // namespace detail

/// Exports `tensor` through DLPack, sharing its entries until the receiver calls the deleter, which
/// it must do once, and may do after the Runtime has ended. Waits for the work that is queued on
/// them, so any stream may use them. The receiver may write, so a broadcast view throws ValueError.
template <class T, class Exec>
DLManagedTensor* to_dlpack(const Tensor<T, Exec>& tensor) {
  static_assert(!std::is_const_v<T>,
                "tenspace: this DLPack cannot mark entries read-only; use to_dlpack_versioned");
  return detail::export_dlpack<DLManagedTensor, Exec>(raw_of(tensor), detail::entry_type<T>,
                                                      detail::Access::write, std::nullopt);
}

/// Exports `tensor` through DLPack 1, which marks const entries and broadcast views read-only. The
/// entries are shared until the receiver calls the deleter. If `receiver` is the queue of the
/// consumer's stream, that stream waits for pending work instead of the host. Throws ValueError for
/// a view with a negative stride, on which PyTorch would abort.
template <class T, class Exec>
DLManagedTensorVersioned* to_dlpack_versioned(
    const Tensor<T, Exec>& tensor,
    const std::type_identity_t<std::optional<Queue<Exec>>>& receiver = {}) {
  return detail::export_dlpack<DLManagedTensorVersioned, Exec>(
      raw_of(tensor), detail::entry_type<std::remove_const_t<T>>, detail::access_to<T>, receiver);
}

/// Imports a DLPack tensor without a copy. Takes ownership of `managed`, and calls its deleter once
/// the last handle has gone and the device is idle. Its entries must be ready for the current
/// queue, which other queues then wait for. Throws ValueError for another type or DeviceError for
/// another device, and then `managed` is still the caller's. Entries that are read-only, or overlap
/// as in sliding windows, need a const `T`.
template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> from_dlpack(DLManagedTensor* managed) {
  return Tensor<T, Exec>(detail::import_dlpack<DLManagedTensor, Exec>(
      managed, detail::entry_type<std::remove_const_t<T>>, detail::access_to<T>));
}

template <Entry T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> from_dlpack(DLManagedTensorVersioned* managed) {
  return Tensor<T, Exec>(detail::import_dlpack<DLManagedTensorVersioned, Exec>(
      managed, detail::entry_type<std::remove_const_t<T>>, detail::access_to<T>));
}

}  // namespace tenspace
