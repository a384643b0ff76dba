#pragma once

// Kernel fusion: partitions the dataflow graph into kernels, guided by the cost model. Only stages
// that a stored result or a total depends on are emitted, which eliminates dead code.

#include <variant>

#include "fusion/kernel.hpp"

namespace tenspace::detail::fusion {

using Step = std::variant<Kernel, Call>;

/// Returns the calls in order, and between them the stages fused into as few kernels as fit. A
/// kernel recomputes whatever is not in memory. Only stages too large for any tile spill to
/// temporaries.
std::vector<Step> schedule(Dataflow& flow);

/// Fuses the stages into one kernel per grid, or returns nothing. `flow` must have no calls.
std::optional<std::vector<Step>> schedule_in_one_pass(Dataflow& flow);

}  // namespace tenspace::detail::fusion
