#include <tenspace/backends/host.hpp>
#include <tenspace/core/backend.hpp>
#include <tenspace/core/runtime.hpp>

#include "core/message.hpp"

namespace tenspace {

template <class Exec>
std::string Backend<Exec>::description() {
  detail::require_running();
  const int threads = Exec{}.concurrency();
  return detail::message(threads, threads == 1 ? " thread" : " threads");
}

namespace detail {

template <class Exec>
void Platform<Exec>::require_usable() {}

// Host work is done when its call returns, so all queues can share one instance and none waits.
template <class Exec>
std::pair<Exec, std::shared_ptr<void>> Platform<Exec>::make_instance() {
  return {Exec{}, nullptr};
}

template <class Exec>
void Platform<Exec>::order(const Exec& /*earlier*/, const Exec& /*later*/) {}

template <class Exec>
void Platform<Exec>::wait(const Exec& /*exec*/) {}

template <class Exec>
int Platform<Exec>::device_number() {
  return 0;
}

namespace host {
namespace {

struct RunChunk {
  ChunkFunction function;
  const void* context;

  void operator()(Index chunk) const { function(context, chunk); }
};

}  // namespace

template <class Exec>
void run_chunks(const char* label, Index count, ChunkFunction function, const void* context) {
  require_running();
  const RunChunk run{function, context};
  if (count > 1 && on_starting_thread()) {
    Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>> chunks(0, count);
    chunks.set_chunk_size(1);
    Kokkos::parallel_for(label, chunks, run);
    return;
  }
  const bool profiled = Kokkos::Profiling::profileLibraryLoaded();
  if (profiled) Kokkos::Profiling::pushRegion(label);
  for (Index chunk = 0; chunk < count; ++chunk) run(chunk);
  if (profiled) Kokkos::Profiling::popRegion();
}

}  // namespace host
}  // namespace detail

#define TENSPACE_INSTANTIATE(Exec)        \
  template struct Backend<Exec>;          \
  template struct detail::Platform<Exec>; \
  template void detail::host::run_chunks<Exec>(const char*, Index, ChunkFunction, const void*);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace
