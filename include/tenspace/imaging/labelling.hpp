#pragma once

#include <tenspace/array/indexing/indices.hpp>

namespace tenspace {

/// Which entries count as neighbours in `connected_components`.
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

/// Connected-component labelling: gives each nonzero entry the least row-major position in its
/// component, and the zeros -1.
template <Expression X>
auto connected_components(const X& x, Connectivity connectivity = Connectivity::faces) {
  return detail::component_labels(detail::stored_mask("connected_components", x), connectivity);
}

}  // namespace tenspace
