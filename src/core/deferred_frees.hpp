#pragma once

// Kokkos may wait for the whole device when it frees memory of any kind, on any thread. That would
// invalidate a graph that is being captured.

#include <memory>

namespace tenspace::detail {

/// While it lives, `retire_view` leaves its work to this destructor. At most one exists at a time.
class DeferredFrees {
 public:
  DeferredFrees();
  DeferredFrees(const DeferredFrees&) = delete;
  DeferredFrees& operator=(const DeferredFrees&) = delete;
  ~DeferredFrees();
};

/// Destroys a View as soon as Kokkos may free its memory. After `Kokkos::finalize` or a sticky CUDA
/// error, Kokkos would abort instead, so the View then stays until the process ends.
void retire_view(std::shared_ptr<void> view);

}  // namespace tenspace::detail
