#pragma once

#include <variant>

#include "fusion/kernel.hpp"

namespace tenspace::detail::fusion {

using Step = std::variant<Kernel, Call>;

/// The calls in their order, and between them as few kernels as hold the stages. A kernel computes
/// anew what it does not find in memory. Only stages too large for any tile leave temporaries.
std::vector<Step> schedule(Dataflow& flow);

/// The stages as one kernel for each grid, or else nothing. `flow` has no calls.
std::optional<std::vector<Step>> schedule_in_one_pass(Dataflow& flow);

}  // namespace tenspace::detail::fusion
