#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tenspace/core/kokkos.hpp>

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

  /// The threads or the device behind it, in words. Needs a running Runtime.
  static std::string description();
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

/// What each folder under backends/ supplies.
template <class Exec>
struct Platform {
  /// Throws DeviceError where Kokkos would abort. Runs before Kokkos starts.
  static void require_usable();

  /// An instance whose work is independent of the others', and whatever must outlive it.
  static std::pair<Exec, std::shared_ptr<void>> make_instance();

  /// Makes work queued on `later` from now on wait for all that `earlier` holds now.
  static void order(const Exec& earlier, const Exec& later);

  /// Waits for `exec`, and throws DeviceError if any of its work failed.
  static void wait(const Exec& exec);

  /// Which of the machine's devices of this kind is in use.
  static int device_number();
};

}  // namespace detail

/// Returns `f(Backend<Exec>{})` for the backend called `name`.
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
