#pragma once

// An estimate of a kernel's time. It chooses tiles, which stages share a kernel, and how many
// iterations do.

#include "fusion/kernel.hpp"

namespace tenspace::detail::fusion {

/// In microseconds, for the tiles that the kernel's program has now. The figures are those of an
/// H100 or of one core, so only ratios mean anything on other machines.
double estimated_time(const Kernel& kernel);

}  // namespace tenspace::detail::fusion
