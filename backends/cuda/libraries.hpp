#pragma once

// What the calls to NVIDIA's libraries share.

#include <cuComplex.h>
#include <cublas_v2.h>

#include <tenspace/core/memory.hpp>

#include "core/memory_retry.hpp"
#include "core/message.hpp"
#include "linalg/vendor_blas.hpp"

namespace tenspace::detail::gpu {

using CudaQueue = QueueState<Kokkos::Cuda>;

template <class T>
using Native = std::remove_pointer_t<decltype(routine_for<T>(
    std::declval<float*>(), std::declval<double*>(), std::declval<cuFloatComplex*>(),
    std::declval<cuDoubleComplex*>()))>;

/// Casts to the CUDA libraries' type for `T`. Tensors are aligned as that type needs, even where
/// Kokkos::complex asks for less.
template <class T>
auto native(T* entries) {
  using Entry = std::conditional_t<std::is_const_v<T>, const Native<T>, Native<T>>;
  return reinterpret_cast<Entry*>(entries);
}

/// Pool memory for work on the current queue.
template <class T = std::byte>
class Scratch {
 public:
  explicit Scratch(std::size_t count) : array_(allocate<Kokkos::Cuda>(count, sizeof(T))) {
    acquire<Kokkos::Cuda>(array_, Access::write);
  }

  T* data() const { return array_.entries<T>(); }

 private:
  RawTensor array_;
};

/// The current queue's handle of one library.
template <class Handle>
Locked<Handle> own_handle() {
  return with_memory_retry<Kokkos::Cuda>(
      [] { return current_queue_state<Kokkos::Cuda>().own<Handle>(); });
}

/// Throws MemoryError or DeviceError for a status of `library` that is no success.
[[noreturn]] inline void fail(const char* library, const char* routine, const std::string& status,
                              bool is_out_of_memory) {
  cudaGetLastError();  // or the next wait would report it again
  const std::string text = message(library, " failed in ", routine, ": ", status);
  if (is_out_of_memory) throw MemoryError(text);
  throw DeviceError(text);
}

inline void check(cublasStatus_t status, const char* routine) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fail("cuBLAS", routine, cublasGetStatusString(status), status == CUBLAS_STATUS_ALLOC_FAILED);
}

inline cublasHandle_t handle_of(const Locked<void*>& blas) {
  return static_cast<cublasHandle_t>(blas.object);
}

}  // namespace tenspace::detail::gpu
