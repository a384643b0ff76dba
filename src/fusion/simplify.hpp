#pragma once

// Rewrites of the dataflow graph that run before scheduling.

#include "fusion/dataflow.hpp"

namespace tenspace::detail::fusion {

/// Unrolls stages over a few channels onto the grid of one channel, if other stages use that grid,
/// so that they can be fused. Then coalesces copies: a producer writes directly to a copy's target.
void simplify(Dataflow& flow);

}  // namespace tenspace::detail::fusion
