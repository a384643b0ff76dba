#pragma once

// Asynchronous copies between the host and a device.

#include <tenspace/array/tensor.hpp>

namespace tenspace {

/// The default backend.
using Device = Kokkos::DefaultExecutionSpace;
/// The backend for data in the host's memory. Without a GPU it is `Device`.
using Host = Kokkos::DefaultHostExecutionSpace;

namespace detail {

enum class Direction { to_device, to_host };

/// Queues a copy between arrays of one shape, with any strides.
template <class Exec>
void transfer(const char* call, Direction direction, const RawTensor& host,
              const RawTensor& device);

template <class From, class To, class HostExec>
constexpr void require_transferable() {
  static_assert(!std::is_const_v<To>, "tenspace: a Tensor<const T> is read-only");
  static_assert(std::same_as<std::remove_const_t<From>, std::remove_const_t<To>>,
                "tenspace: a transfer needs the same entry type at both ends; convert with "
                "astype<T>() first");
  static_assert(is_host<HostExec>,
                "tenspace: upload(host, device) and download(device, host) need a host tensor "
                "in that place");
}

}  // namespace detail

/// An uninitialised host tensor in pinned (page-locked) memory, which a GPU copies at full speed.
/// Without a GPU it is an ordinary one.
template <class T, class HostExec = Host>
Tensor<T, HostExec> empty_pinned(const Shape& shape) {
  static_assert(detail::is_host<HostExec>, "tenspace: pinned memory belongs to a host backend");
  return Tensor<T, HostExec>(detail::allocate_pinned(shape, sizeof(T)));
}

/// Queues a host-to-device copy on the current queue of `Exec`, and keeps both ends alive until it
/// is done. Any later call that would change `host` waits for that queue first.
template <class From, class HostExec, class T, class Exec>
void upload(const Tensor<From, HostExec>& host, const Tensor<T, Exec>& device) {
  detail::require_transferable<From, T, HostExec>();
  detail::transfer<Exec>("upload", detail::Direction::to_device, raw_of(host), raw_of(device));
}

/// Queues a device-to-host copy on the current queue of `Exec`, and keeps both ends alive until it
/// is done. Any later call that reads or changes `host` waits for that queue first.
template <class From, class Exec, class T, class HostExec>
void download(const Tensor<From, Exec>& device, const Tensor<T, HostExec>& host) {
  detail::require_transferable<From, T, HostExec>();
  detail::transfer<Exec>("download", detail::Direction::to_host, raw_of(host), raw_of(device));
}

}  // namespace tenspace
