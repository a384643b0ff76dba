#pragma once

#include "fusion/kernel.hpp"

namespace tenspace::detail::fusion {

/// Runs a kernel on this rank's share of its grid. `memory` has an array for each Storage. On a
/// partition, the rows inside a slab are computed while the halos of the others travel.
Totals launch(const char* call, const Kernel& kernel, std::span<const RawTensor> memory,
              std::span<const double> variables);

}  // namespace tenspace::detail::fusion
