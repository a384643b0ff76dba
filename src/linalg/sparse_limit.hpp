#pragma once

#include <limits>

#include <tenspace/core/shape.hpp>

namespace tenspace::detail {

/// The most rows, columns or stored entries of a sparse matrix, which has one more row pointer than
/// rows.
inline constexpr Index sparse_limit = std::numeric_limits<std::int32_t>::max() - 1;

}  // namespace tenspace::detail
