#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tenspace/core/detail/kokkos.hpp>

namespace tenspace {

/// Names an execution space without making an instance of it.
template <class Exec>
struct Backend {
  using execution_space = Exec;

  /// "serial", "openmp" or "cuda".
  static constexpr std::string_view name() {
    TENSPACE_IF_SERIAL(if (std::is_same_v<Exec, Kokkos::Serial>) return "serial";)
    return detail::is_host<Exec> ? "openmp" : "cuda";
  }

  /// Describes the backend's thread count or GPU. Needs a running Runtime.
  static std::string description();

  /// How many GPUs this process can see, also before the Runtime starts. A host backend has 1.
  static int device_count();

  /// The index of the GPU in use, or 0 on a host backend. Needs a running Runtime.
  static int device();
};

/// Calls `f(Backend<Exec>{})` for each backend in this build:
/// `for_each_backend([]<class Exec>(Backend<Exec>) { ... })`.
template <class F>
void for_each_backend(F&& f){
#define TENSPACE_VISIT(Exec) f(Backend<Exec>{});
    TENSPACE_FOR_EACH_BACKEND(TENSPACE_VISIT)
#undef TENSPACE_VISIT
}

/// The names of the backends in this build.
std::vector<std::string> backend_names();

namespace detail {

/// Throws DeviceError for a backend that was not built, and ValueError for an unknown name.
void require_backend(std::string_view name);

enum class Timing { off, on };

/// What each folder under backends/ supplies. Failures are DeviceErrors.
template <class Exec>
struct Platform {
  /// Throws where Kokkos would abort. Runs before Kokkos starts.
  static void require_usable(std::optional<int> device);

  /// Makes this thread use the device that Kokkos started on.
  static void attach_thread();

  /// An execution space instance on a stream of its own, and the resources that must outlive it.
  static std::pair<Exec, std::shared_ptr<void>> make_instance();

  /// Waits for `exec`, and throws if any of its work failed.
  static void wait(const Exec& exec);

  /// Records an event after all work queued on `exec` so far.
  static std::shared_ptr<void> mark(const Exec& exec, Timing timing = Timing::off);

  /// Makes work queued on `later` from now on wait for `event`.
  static void order(void* event, const Exec& later);

  static bool is_done(void* event);
  static void wait_for(void* event);
  static double seconds_between(void* start, void* end);
};

/// A pitched (2-D) copy of `rows` rows of `row_bytes` each.
struct RowCopy {
  void* to;
  std::size_t to_pitch;
  const void* from;
  std::size_t from_pitch;
  std::size_t row_bytes;
  std::size_t rows;
};

/// The extra calls that an asynchronous (GPU) backend supplies.
template <class Exec>
struct DeviceCalls {
  static void copy(const Exec& exec, const RowCopy& rows);

  /// Whether this host memory is pinned (page-locked), so that the device can copy it by DMA.
  static bool is_pinned(const void* address);
  static bool is_on_device(const void* address);

  /// Runs `function(context)` on another host thread, in queue order. It must not use the device.
  static void call_on_host(const Exec& exec, void (*function)(void*), void* context);

  /// Captures the work that `calls` queues on `exec` as an executable graph.
  static std::shared_ptr<void> capture(const Exec& exec, const std::function<void()>& calls);
  static void launch(void* graph, const Exec& exec);
};

}  // namespace detail

/// Returns `f(Backend<Exec>{})` for the backend called `name`. Throws DeviceError if it was not
/// built, and ValueError for an unknown name.
template <class F>
auto with_backend(std::string_view name, F&& f) {
  detail::require_backend(name);
  using Result = decltype(f(Backend<Kokkos::DefaultExecutionSpace>{}));
  if constexpr (std::is_void_v<Result>) {
    for_each_backend([&](auto backend) {
      if (backend.name() == name) f(backend);
    });
  } else {
    std::optional<Result> result;
    with_backend(name, [&](auto backend) { result.emplace(f(backend)); });
    return *std::move(result);
  }
}

}  // namespace tenspace
