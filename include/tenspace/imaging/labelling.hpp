#pragma once

#include <tenspace/array/indexing/indices.hpp>

namespace tenspace {

/// Which entries touch.
enum class Connectivity {
  faces,    ///< those one step apart along one axis: 4 in an image
  corners,  ///< also diagonal ones: 8 in an image
};

namespace detail {

/// Compiled once.
template <class Exec>
Tensor<Index, Exec> component_labels(const Tensor<const bool, Exec>& mask,
                                     Connectivity connectivity);

}  // namespace detail

/// Labels each entry that is not 0 with the least row-major position in its connected set of such
/// entries, and the others with -1.
template <Expression X>
auto connected_components(const X& x, Connectivity connectivity = Connectivity::faces) {
  return detail::component_labels(detail::stored_mask("connected_components", x), connectivity);
}

}  // namespace tenspace
