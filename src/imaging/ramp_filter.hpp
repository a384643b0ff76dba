#pragma once

// The weights and the filter of fan-beam FBP for a flat detector, rescaled to a virtual detector
// through the axis of rotation. Parallel beams are the limit of a distant source, and FDK applies
// them to each row.

#include <functional>

#include <tenspace/imaging/filtered_back_projection.hpp>

namespace tenspace::detail {

inline constexpr const char* fbp = "filtered_back_projection";

template <class Real, class Exec>
class RampFilter {
 public:
  using Array = Tensor<Real, Exec>;

  RampFilter(const Scanner& scanner, const FbpOptions& options);

  /// The filter spreads each ray beyond an offset detector's short side, and pixels need that too.
  /// So filtered lines have the bins of this scanner.
  const Scanner& widened() const { return widened_; }

  /// Of each view and bin: angular interval times redundancy weight times cosine weight.
  const Array& weights() const { return weights_; }

  /// The entries of a line's padded copy. Its spectrum has as many again.
  Index padded_length() const { return length_; }

  /// Filters `count` × `lines` lines of bins, which `weigh` sets to their weighted values.
  Array filtered(Index count, Index lines, const std::function<void(const Array&)>& weigh) const;

  /// The filter would spread one non-finite entry over the whole image. `place_of` names one.
  static void require_finite(const Input<Real, Exec>& data,
                             const std::function<std::string(Index, Index, Index)>& place_of);

 private:
  Scanner widened_;
  Slice measured_;  // of the widened bins
  Index length_;
  Array weights_;
  Tensor<complex<Real>, Exec> response_;
};

}  // namespace tenspace::detail
