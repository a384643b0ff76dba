#include <mutex>

#include <cuda_runtime.h>

#include <tenspace/core/backend.hpp>
#include <tenspace/core/runtime.hpp>

#include "status.hpp"

namespace tenspace {
namespace detail {
namespace {

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "reading the device's properties");
  return properties;
}

// Kokkos aborts unless the device has the major version that was compiled for.
bool runs_this_build(const cudaDeviceProp& device) {
  constexpr int compiled = std::max({__CUDA_ARCH_LIST__});
  return device.major == compiled / 100 && device.minor >= compiled % 100 / 10;
}

}  // namespace

template <>
void Platform<Kokkos::Cuda>::require_usable() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    throw DeviceError(message("no usable GPU is present (", cudaGetErrorString(status),
                              "). A build with CUDA needs one for every backend; on this machine "
                              "use a build without CUDA"));
  }
  for (int device = 0; device < count; ++device) {
    if (runs_this_build(properties_of(device))) return;
  }
  const cudaDeviceProp first = properties_of(0);
  throw DeviceError(message("this build is for sm_", std::max({__CUDA_ARCH_LIST__}) / 10,
                            ", but the GPU (", first.name, ") needs sm_", first.major,
                            first.minor));
}

template <>
std::pair<Kokkos::Cuda, std::shared_ptr<void>> Platform<Kokkos::Cuda>::make_instance() {
  check(cudaSetDevice(Kokkos::Cuda{}.cuda_device()), "choosing the device");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  const std::shared_ptr<void> owner(stream, cudaStreamDestroy);
  static std::mutex mutex;  // Kokkos sets instances up without a lock of its own
  const std::lock_guard lock(mutex);
  try {
    return {Kokkos::Cuda(stream), owner};
  } catch (const std::runtime_error& error) {
    throw DeviceError(message("Kokkos could not make a queue: ", error.what()));
  }
}

template <>
void Platform<Kokkos::Cuda>::order(const Kokkos::Cuda& earlier, const Kokkos::Cuda& later) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  const std::shared_ptr<void> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event, earlier.cuda_stream()), "recording an event");
  check(cudaStreamWaitEvent(later.cuda_stream(), event), "ordering two queues");
}

template <>
void Platform<Kokkos::Cuda>::wait(const Kokkos::Cuda& exec) {
  check(cudaStreamSynchronize(exec.cuda_stream()), "running queued work");
  check(cudaGetLastError(), "launching a kernel");  // Kokkos does not look in release builds
}

template <>
int Platform<Kokkos::Cuda>::device_number() {
  return Kokkos::Cuda{}.cuda_device();
}

}  // namespace detail

template <>
std::string Backend<Kokkos::Cuda>::description() {
  detail::require_running();
  const cudaDeviceProp device = detail::properties_of(Kokkos::Cuda{}.cuda_device());
  return detail::message(device.name, ", sm_", device.major, device.minor, ", ",
                         device.totalGlobalMem >> 20, " MiB, CUDA ", CUDART_VERSION / 1000, '.',
                         CUDART_VERSION % 1000 / 10);
}

}  // namespace tenspace
