#pragma once

// The cost model: an analytical estimate of a kernel's run time. It selects the tile size, which
// stages are fused into one kernel, and the depth of temporal blocking (iterations per kernel).

#include "fusion/kernel.hpp"

namespace tenspace::detail::fusion {

/// The kernel's run time in microseconds, with its current tile size. The constants describe an
/// H100 or one CPU core, so only ratios are meaningful on other machines.
double estimated_time(const Kernel& kernel);

}  // namespace tenspace::detail::fusion
