#pragma once

// Maps strided arrays to a vendor's batched transforms. No entry is touched here.

#include "linalg/vendor_fft.hpp"

namespace tenspace::detail {

/// One call to the vendor.
struct FftPass {
  FftKind kind;
  std::vector<int> order;  ///< every axis: those of the batch, then the transformed ones
  int rank;                ///< how many are transformed

  /// The layout of `array` in this pass, or nothing if the vendor cannot take it.
  std::optional<FftDataLayout> end_of(const RawTensor& array, bool is_real) const;
};

/// The passes that transform `request.axes`, in order, for an output with these strides. A real
/// pass comes first on the way to a spectrum, and last on the way back.
std::vector<FftPass> fft_passes(const FftRequest& request, const RawTensor& output);

/// `input`, truncated or zero-padded to `shape`.
template <class Exec>
RawTensor fitted_to(RawTensor input, const Shape& shape) {
  std::vector<PadWidth> margins;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    input = narrow(input, axis, 0, std::min(input.shape[axis], shape[axis]));
    margins.push_back({0, shape[axis] - input.shape[axis]});
  }
  const complex<double> zero = 0;  // whose bytes are those of 0 in any type
  return input.shape == shape ? input : padded<Exec>(input, margins, Pad::constant, &zero);
}

}  // namespace tenspace::detail
