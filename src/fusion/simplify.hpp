#pragma once

#include "fusion/dataflow.hpp"

namespace tenspace::detail::fusion {

/// Brings stages on a few channels down to the grid of one, where others are already, so that they
/// can share a kernel. Then lets each stage write directly what would only be copied from it.
void simplify(Dataflow& flow);

}  // namespace tenspace::detail::fusion
