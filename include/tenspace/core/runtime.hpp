#pragma once

#include <optional>
#include <string>

namespace tenspace {

/// How a Runtime starts Kokkos.
struct RuntimeOptions {
  /// Which GPU this process uses, below `Backend<Exec>::device_count()`. By default, the ranks on
  /// one node take its GPUs round-robin, by their local rank.
  std::optional<int> device{};
};

/// Starts Kokkos and stops it again, unless the host program has already started it. Make one at
/// the top of `main`. Throws DeviceError if the build needs a GPU and none is usable.
class Runtime {
 public:
  Runtime() : Runtime(RuntimeOptions{}) {}
  explicit Runtime(const RuntimeOptions& options);

  /// Starts Kokkos with the program's command line, and removes Kokkos's own arguments from it.
  Runtime(int& argc, char** argv, const RuntimeOptions& options = {});

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

 private:
  void start(int& argc, char** argv, const RuntimeOptions& options);

  bool owns_kokkos_ = false;
};

/// The version of tenspace, such as "1.2.3".
std::string version();

/// The version of the Kokkos that tenspace was built with.
std::string kokkos_version();

namespace detail {

/// Throws Error before Kokkos has started and after it has stopped.
void require_running();

/// Whether this thread started Kokkos, whose OpenMP backend serves no other.
bool on_starting_thread();

}  // namespace detail
}  // namespace tenspace
