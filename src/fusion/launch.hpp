#pragma once

// Kernel launches, with the halo exchange between ranks on a partitioned grid.

#include "fusion/kernel.hpp"

namespace tenspace::detail::fusion {

/// Runs a kernel on this rank's part of its grid. `memory` has an array for each Storage. On a
/// partitioned grid, the halo exchange overlaps with the computation of the slab's interior.
double launch(const char* call, const Kernel& kernel, std::span<const RawTensor> memory,
              std::span<const double> variables);

}  // namespace tenspace::detail::fusion
