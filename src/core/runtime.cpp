#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

#include <pthread.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include <tenspace/core/backend.hpp>
#include <tenspace/core/runtime.hpp>

#include "core/message.hpp"
#include "core/node_share.hpp"
#include "core/open_queues.hpp"
#include "core/sticky_error.hpp"
#include "core/version.hpp"

namespace tenspace {
namespace {

std::atomic<bool> has_stopped = false;
bool is_forked_child = false;

// Where the host program starts Kokkos, it is taken to do so on the main thread.
std::thread::id starting_thread = std::this_thread::get_id();

// A forked child has none of OpenMP's threads, and would wait for them for ever. It has no CUDA
// context either. So it computes on the calling thread alone, and leaves Kokkos as it is.
void continue_in_forked_child() {
  starting_thread = {};
  is_forked_child = true;
  TENSPACE_IF_CUDA(detail::has_sticky_error = true;)
#ifdef _OPENMP
  omp_set_num_threads(1);
#endif
}

void require_device(int device) {
  using Default = Backend<Kokkos::DefaultExecutionSpace>;
  if (device < 0 || device >= Default::device_count()) {
    throw DeviceError(detail::message("Runtime: there is no device ", device, "; the backend '",
                                      Default::name(), "' has ", Default::device_count()));
  }
  if (Kokkos::is_initialized() && device != Default::device()) {
    throw DeviceError(detail::message("Runtime: device ", device,
                                      " was asked for, but Kokkos already runs on device ",
                                      Default::device()));
  }
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options) {
  int argc = 0;
  start(argc, nullptr, options);
}

Runtime::Runtime(int& argc, char** argv, const RuntimeOptions& options) {
  start(argc, argv, options);
}

void Runtime::start(int& argc, char** argv, const RuntimeOptions& options) {
  if (has_stopped || detail::kokkos_was_finalized()) {
    throw Error(
        "Runtime: Kokkos has already been stopped, and cannot start a second time; "
        "keep one Runtime alive for the whole program");
  }
  if (options.device) require_device(*options.device);
  if (Kokkos::is_initialized()) return;
  const std::optional<int> device =
      options.device
          ? options.device
          : detail::device_of_local_rank(Backend<Kokkos::DefaultExecutionSpace>::device_count(),
                                         {argv, argv + argc});
  detail::share_cores();
  for_each_backend(
      [&]<class Exec>(Backend<Exec>) { detail::Platform<Exec>::require_usable(device); });

  std::vector<std::string> extras;
  // Kokkos would open every run with advice on thread binding.
  if (std::getenv("KOKKOS_DISABLE_WARNINGS") == nullptr) {
    extras.emplace_back("--kokkos-disable-warnings");
  }
  if (device) extras.push_back(detail::message("--kokkos-device-id=", *device));
  std::string program = "tenspace";
  std::vector<char*> arguments(argv, argv + argc);
  if (argc == 0) arguments.push_back(program.data());
  for (std::string& extra : extras) arguments.insert(arguments.begin() + 1, extra.data());
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  try {
    Kokkos::initialize(count, arguments.data());
  } catch (const std::exception& error) {
    throw DeviceError(detail::message("Runtime: Kokkos could not start: ", error.what()));
  }
  const auto is_ours = [&](const char* argument) {
    return argument == program.data() ||
           std::ranges::any_of(extras, [&](const auto& extra) { return argument == extra.data(); });
  };
  char** const end = std::remove_copy_if(arguments.data(), arguments.data() + count, argv, is_ours);
  if (end - argv < argc) *end = nullptr;
  argc = static_cast<int>(end - argv);

  starting_thread = std::this_thread::get_id();
  pthread_atfork(nullptr, nullptr, continue_in_forked_child);
  owns_kokkos_ = true;
}

Runtime::~Runtime() {
  if (!owns_kokkos_ || is_forked_child) return;
  detail::finish_open_queues();  // which detects a sticky CUDA error
  if (Kokkos::is_initialized() && !detail::has_sticky_error) Kokkos::finalize();
  has_stopped = true;
}

std::string version() { return TENSPACE_VERSION; }

std::string kokkos_version() { return detail::dotted_version(KOKKOS_VERSION); }

void detail::require_running() {
  if (has_stopped || !Kokkos::is_initialized()) {
    throw Error("tenspace is not running: a tenspace::Runtime must be alive during every call");
  }
}

bool detail::on_starting_thread() { return std::this_thread::get_id() == starting_thread; }

}  // namespace tenspace
