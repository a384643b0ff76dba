#include <chrono>

#include <tenspace/core/backend.hpp>
#include <tenspace/core/runtime.hpp>

#include "core/chunks.hpp"
#include "core/message.hpp"

namespace tenspace {

template <class Exec>
std::string Backend<Exec>::description() {
  detail::require_running();
  const int threads = Exec{}.concurrency();
  return detail::message(threads, threads == 1 ? " thread" : " threads");
}

template <class Exec>
int Backend<Exec>::device_count() {
  return 1;
}

template <class Exec>
int Backend<Exec>::device() {
  return 0;
}

namespace detail {

template <class Exec>
void Platform<Exec>::require_usable(std::optional<int> /*device*/) {}

template <class Exec>
void Platform<Exec>::attach_thread() {}

// Host work is done when its call returns, so all queues can share one instance and none waits.
template <class Exec>
std::pair<Exec, std::shared_ptr<void>> Platform<Exec>::make_instance() {
  return {Exec{}, nullptr};
}

template <class Exec>
void Platform<Exec>::wait(const Exec& /*exec*/) {}

// Host work is synchronous, so an event is only a timestamp.
using Instant = std::chrono::steady_clock::time_point;

template <class Exec>
std::shared_ptr<void> Platform<Exec>::mark(const Exec& /*exec*/, Timing /*timing*/) {
  return std::make_shared<Instant>(std::chrono::steady_clock::now());
}

template <class Exec>
void Platform<Exec>::order(void* /*event*/, const Exec& /*later*/) {}

template <class Exec>
bool Platform<Exec>::is_done(void* /*event*/) {
  return true;
}

template <class Exec>
void Platform<Exec>::wait_for(void* /*event*/) {}

template <class Exec>
double Platform<Exec>::seconds_between(void* start, void* end) {
  return std::chrono::duration<double>(*static_cast<Instant*>(end) - *static_cast<Instant*>(start))
      .count();
}

namespace host {

template <class Exec>
void run_chunks(const char* label, Index count, FunctionRef<Index> work) {
  require_running();
  if (count > 1 && on_starting_thread()) {
    Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>> chunks(0, count);
    chunks.set_chunk_size(1);
    Kokkos::parallel_for(label, chunks, work);
    return;
  }
  const ProfiledRegion region(label);
  for (Index chunk = 0; chunk < count; ++chunk) work(chunk);
}

}  // namespace host
}  // namespace detail

#define TENSPACE_INSTANTIATE(Exec)        \
  template struct Backend<Exec>;          \
  template struct detail::Platform<Exec>; \
  template void detail::host::run_chunks<Exec>(const char*, Index, detail::FunctionRef<Index>);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace
