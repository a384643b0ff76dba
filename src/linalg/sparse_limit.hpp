#pragma once

#include <limits>

#include <tenspace/core/shape.hpp>

namespace tenspace::detail {

/// The most rows, columns or stored entries of a sparse matrix, whose row starts are one more.
inline constexpr Index sparse_limit = std::numeric_limits<std::int32_t>::max() - 1;

}  // namespace tenspace::detail
