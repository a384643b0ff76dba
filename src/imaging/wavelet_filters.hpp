#pragma once

#include <string_view>
#include <vector>

namespace tenspace::detail {

inline constexpr int most_vanishing_moments = 20;

/// The taps of a named wavelet's scaling filter, which add up to √2. Throws ValueError.
std::vector<double> scaling_filter(std::string_view name);

}  // namespace tenspace::detail
