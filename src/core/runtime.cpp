#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

#include <tenspace/core/backend.hpp>
#include <tenspace/core/runtime.hpp>

#include "core/message.hpp"
#include "core/version.hpp"

namespace tenspace {
namespace {

std::atomic<bool> has_stopped = false;

// Where the host program starts Kokkos, it is taken to do so on the main thread.
std::thread::id starting_thread = std::this_thread::get_id();

}  // namespace

Runtime::Runtime() {
  std::string program = "tenspace";
  std::array<char*, 2> argv{program.data(), nullptr};
  int argc = 1;
  start(argc, argv.data());
}

Runtime::Runtime(int& argc, char** argv) { start(argc, argv); }

void Runtime::start(int& argc, char** argv) {
  if (has_stopped || detail::kokkos_was_finalized()) {
    throw Error("Runtime: Kokkos has already been stopped, and cannot start a second time");
  }
  if (Kokkos::is_initialized()) return;
  for_each_backend([]<class Exec>(Backend<Exec>) { detail::Platform<Exec>::require_usable(); });

  // Kokkos would open every run with advice on thread binding.
  std::string quiet = "--kokkos-disable-warnings";
  std::vector<char*> arguments(argv, argv + argc);
  if (argc > 0 && std::getenv("KOKKOS_DISABLE_WARNINGS") == nullptr) {
    arguments.insert(arguments.begin() + 1, quiet.data());
  }
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  try {
    Kokkos::initialize(count, arguments.data());
  } catch (const std::exception& error) {
    throw DeviceError(detail::message("Runtime: Kokkos could not start: ", error.what()));
  }
  char** const end =
      std::remove_copy(arguments.data(), arguments.data() + count, argv, quiet.data());
  if (end - argv < argc) *end = nullptr;
  argc = static_cast<int>(end - argv);

  starting_thread = std::this_thread::get_id();
  owns_kokkos_ = true;
}

Runtime::~Runtime() {
  if (!owns_kokkos_) return;
  has_stopped = true;
  if (Kokkos::is_initialized()) Kokkos::finalize();
}

std::string version() { return TENSPACE_VERSION; }

std::string kokkos_version() { return detail::dotted_version(KOKKOS_VERSION); }

void detail::require_running() {
  if (!Kokkos::is_initialized()) {
    throw Error("tenspace is not running: a tenspace::Runtime must be alive during every call");
  }
}

bool detail::on_starting_thread() { return std::this_thread::get_id() == starting_thread; }

}  // namespace tenspace
