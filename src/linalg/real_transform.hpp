#pragma once

// All 16 cosine and sine transforms, and Hartley's, through one real FFT. Types 2 and 3 take one of
// the same length, by Makhoul's reordering; the others pad to their period.

#include <tenspace/linalg/dct.hpp>

namespace tenspace::detail {

/// y_k = scale Σ x_j wave(2π (j + input_offset) (k + output_offset) / period), for j and k below
/// `size`. The offsets are 0, ½ or 1, and Hartley's wave is the sum of the other two.
struct RealTransform {
  Wave wave;
  Index size;
  Index period;
  double input_offset = 0;
  double output_offset = 0;
  double scale = 1;

  // Further factors of the first and the last entry.
  Vector<double, 2> input_ends{{1, 1}};
  Vector<double, 2> output_ends{{1, 1}};
};

template <class Real, class Exec>
class RealTransformPlan {
 public:
  RealTransformPlan(const char* call, const RealTransform& transform);

  /// The transform along `axis`, in a new array in whose memory that axis comes last.
  RawTensor operator()(const RawTensor& x, int axis) const;

 private:
  using Values = Tensor<Real, Exec>;

  Values through_spectrum(const Values& lines) const;
  Values from_spectrum(const Values& lines) const;
  void scale(const Values& values, double factor) const;

  const char* call_;
  RealTransform transform_;
  Tensor<complex<Real>, Exec> twiddles_;
};

/// A real array as it is, or a complex one with a new first axis for its two parts.
RawTensor real_planes(const RawTensor& array, int real_bytes);

}  // namespace tenspace::detail
