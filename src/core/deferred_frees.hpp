#pragma once

// Kokkos may wait for the whole device when it frees memory of any kind, on any thread. That would
// spoil a graph that is being captured.

#include <functional>

namespace tenspace::detail {

/// While one lives on any thread, `free_or_defer` leaves its work to the last one's destructor.
class DeferredFrees {
 public:
  DeferredFrees();
  DeferredFrees(const DeferredFrees&) = delete;
  DeferredFrees& operator=(const DeferredFrees&) = delete;
  ~DeferredFrees();
};

void free_or_defer(std::function<void()> deallocate);

}  // namespace tenspace::detail
