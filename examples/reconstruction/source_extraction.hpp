#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// For thresholded wavelet planes, finest first, the connected components that are sources: those
/// with a pixel that reaches `tolerance` of its plane's peak, and lies in a source of the next
/// coarser plane.
template <class T, class Exec>
ts::Tensor<bool, Exec> source_masks(const ts::Tensor<T, Exec>& planes, double tolerance,
                                    bool counts_negative = false) {
  const auto masks = ts::empty<bool, Exec>(planes.shape());
  auto coarser = ts::ones<bool, Exec>(planes(0).shape());
  for (ts::Index j = planes.shape()[0] - 1; j >= 0; --j) {
    const auto w = planes(j);
    const auto strength = counts_negative ? ts::eval(ts::abs(w)) : w;
    const auto islands = ts::connected_components(w, ts::Connectivity::corners);
    const auto is_seed = ts::eval(w != 0 && strength >= tolerance * ts::max(strength) && coarser);
    const auto is_source = ts::zeros<bool, Exec>(w.size() + 1);  // the last is for the label -1
    is_source.at(islands(is_seed)).assign(true);
    coarser = masks(j);
    coarser.assign(is_source(islands));
  }
  return masks;
}

}  // namespace examples
