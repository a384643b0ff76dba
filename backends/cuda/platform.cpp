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

bool runs_this_build(const cudaDeviceProp& device) {
  return kokkos_runs_on(10 * device.major + device.minor, TENSPACE_COMPILED_CAPABILITY);
}

cudaEvent_t as_event(void* event) { return static_cast<cudaEvent_t>(event); }

}  // namespace

template <>
void Platform<Kokkos::Cuda>::require_usable(std::optional<int> chosen) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    throw DeviceError(message("no usable GPU is present (", cudaGetErrorString(status),
                              "). A build with CUDA needs one for every backend; on this machine "
                              "use a build without CUDA"));
  }
  for (int device = 0; device < count; ++device) {
    if (chosen.value_or(device) == device && runs_this_build(properties_of(device))) return;
  }
  const cudaDeviceProp found = properties_of(chosen.value_or(0));
  throw DeviceError(message("this build is for sm_", TENSPACE_COMPILED_CAPABILITY,
                            ", but the GPU (", found.name, ") needs sm_", found.major, found.minor,
                            "; rebuild Kokkos and tenspace for that architecture"));
}

template <>
void Platform<Kokkos::Cuda>::attach_thread() {
  static const int ours = Kokkos::Cuda{}.cuda_device();
  int current = 0;
  check(cudaGetDevice(&current), "asking for the device");
  if (current != ours) check(cudaSetDevice(ours), "choosing the device");
}

template <>
std::pair<Kokkos::Cuda, std::shared_ptr<void>> Platform<Kokkos::Cuda>::make_instance() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  const std::shared_ptr<void> owner(stream, cudaStreamDestroy);
  try {
    return {Kokkos::Cuda(stream), owner};
  } catch (const std::runtime_error& error) {
    throw DeviceError(message("Kokkos could not make a queue: ", error.what()));
  }
}

template <>
void Platform<Kokkos::Cuda>::wait(const Kokkos::Cuda& exec) {
  attach_thread();  // the default stream is that of the thread's device
  check(cudaStreamSynchronize(exec.cuda_stream()), "running queued work");
  check(cudaGetLastError(), "launching a kernel");  // Kokkos does not look in release builds
}

template <>
std::shared_ptr<void> Platform<Kokkos::Cuda>::mark(const Kokkos::Cuda& exec, Timing timing) {
  attach_thread();
  cudaEvent_t event = nullptr;
  const unsigned flags = timing == Timing::on ? cudaEventDefault : cudaEventDisableTiming;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  const std::shared_ptr<void> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event, exec.cuda_stream()), "recording an event");
  return owner;
}

template <>
void Platform<Kokkos::Cuda>::order(void* event, const Kokkos::Cuda& later) {
  attach_thread();
  check(cudaStreamWaitEvent(later.cuda_stream(), as_event(event)), "ordering two queues");
}

template <>
bool Platform<Kokkos::Cuda>::is_done(void* event) {
  const cudaError_t status = cudaEventQuery(as_event(event));
  if (status == cudaErrorNotReady) return false;
  check(status, "running queued work");
  return true;
}

template <>
void Platform<Kokkos::Cuda>::wait_for(void* event) {
  check(cudaEventSynchronize(as_event(event)), "running queued work");
}

template <>
double Platform<Kokkos::Cuda>::seconds_between(void* start, void* end) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, as_event(start), as_event(end)), "timing events");
  return milliseconds / 1e3;
}

template <>
void DeviceCalls<Kokkos::Cuda>::copy(const Kokkos::Cuda& exec, const RowCopy& rows) {
  const cudaStream_t stream = exec.cuda_stream();
  check(rows.rows == 1
            ? cudaMemcpyAsync(rows.to, rows.from, rows.row_bytes, cudaMemcpyDefault, stream)
            : cudaMemcpy2DAsync(rows.to, rows.to_pitch, rows.from, rows.from_pitch, rows.row_bytes,
                                rows.rows, cudaMemcpyDefault, stream),
        "copying between the host and the device");
}

template <>
bool DeviceCalls<Kokkos::Cuda>::is_pinned(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "looking up an address");
  return attributes.type == cudaMemoryTypeHost;
}

template <>
bool DeviceCalls<Kokkos::Cuda>::is_on_device(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "looking up an address");
  return attributes.type != cudaMemoryTypeUnregistered;  // pinned memory is mapped
}

template <>
void DeviceCalls<Kokkos::Cuda>::call_on_host(const Kokkos::Cuda& exec, void (*function)(void*),
                                             void* context) {
  check(cudaLaunchHostFunc(exec.cuda_stream(), function, context), "queueing work for the host");
}

template <>
std::shared_ptr<void> DeviceCalls<Kokkos::Cuda>::capture(const Kokkos::Cuda& exec,
                                                         const std::function<void()>& calls) {
  const cudaStream_t stream = exec.cuda_stream();
  // The relaxed mode lets the calls allocate, and make handles and plans.
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "starting to record");
  std::exception_ptr failure;
  try {
    calls();
    check(cudaGetLastError(), "recording a kernel");
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  cudaGetLastError();  // an invalidated capture must not be blamed on the next call
  if (status != cudaSuccess && failure) std::rethrow_exception(failure);
  check(status, "recording a graph, during which nothing may wait for the whole device");
  const std::shared_ptr<void> owner(graph, cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);

  cudaGraphExec_t runnable = nullptr;
  check(cudaGraphInstantiateWithFlags(&runnable, graph, 0), "preparing a graph");
  return {runnable, cudaGraphExecDestroy};
}

template <>
void DeviceCalls<Kokkos::Cuda>::launch(void* graph, const Kokkos::Cuda& exec) {
  check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), exec.cuda_stream()),
        "replaying a graph");
}

}  // namespace detail

template <>
int Backend<Kokkos::Cuda>::device_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

template <>
int Backend<Kokkos::Cuda>::device() {
  detail::require_running();
  return Kokkos::Cuda{}.cuda_device();
}

template <>
std::string Backend<Kokkos::Cuda>::description() {
  const cudaDeviceProp device = detail::properties_of(Backend::device());
  return detail::message(device.name, ", sm_", device.major, device.minor, ", ",
                         device.totalGlobalMem >> 20, " MiB, CUDA ", CUDART_VERSION / 1000, '.',
                         CUDART_VERSION % 1000 / 10);
}

}  // namespace tenspace
