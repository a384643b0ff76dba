#pragma once

// How the processes that a launcher starts on one node share its GPUs and cores. This reads the
// launcher's environment, so it needs no MPI.

#include <optional>
#include <span>

namespace tenspace::detail {

/// This process's GPU among `device_count`, unless it is alone or Kokkos has been told which.
std::optional<int> device_of_local_rank(int device_count, std::span<char* const> arguments);

/// Gives this process its share of the cores, unless it is alone or OMP_NUM_THREADS is set.
void share_cores();

}  // namespace tenspace::detail
