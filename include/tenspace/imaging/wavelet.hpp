#pragma once

// The isotropic undecimated wavelet (starlet) transform, by the à trous algorithm. H_j filters each
// axis with the B3 spline (1, 4, 6, 4, 1) / 16, dilated by 2^j, and `Pad::symmetric` beyond the
// edges. In a power space, each component is a channel.

#include <tenspace/operators/user_operator.hpp>

namespace tenspace {

/// Options of `undecimated_wavelet` and `wavelet_recomposition`.
struct WaveletOptions {
  int scales = 4;           ///< the number of scales J, from 1 to 32
  int skipped = 0;          ///< how many of the finest details are left out
  bool keep_coarse = true;  ///< whether the coarse approximation c_J follows the details
};

namespace detail {

/// Which filter bank gives the planes w_j.
enum class WaveletFilter {
  analysis,   ///< w_j = c_j - H_j H_j c_j
  synthesis,  ///< w_j = c_j, the transpose of recomposing
};

/// Throws unless there is such a transform.
Index wavelet_planes(const WaveletOptions& options);

/// The matrix from an image to its planes. Compiled once.
template <class T, class Exec>
class WaveletPlanes {
 public:
  WaveletPlanes(const TensorSpace<T, Exec>& images, const WaveletOptions& options,
                WaveletFilter filter);

  // Both take contiguous tensors.
  void multiply(const Input<T, Exec>& image, const Tensor<T, Exec>& planes) const;
  void multiply_conj_transpose(const Input<T, Exec>& planes, const Tensor<T, Exec>& image) const;

 private:
  int image_rank_;
  WaveletOptions options_;
  WaveletFilter filter_;
};

template <class T, class Exec>
auto wavelet_matrix(const TensorSpace<T, Exec>& images, const WaveletOptions& options,
                    WaveletFilter filter) {
  const auto planes = power_space(images, wavelet_planes(options));
  const WaveletPlanes<T, Exec> matrix(images, options, filter);
  return linear_operator(
      images, planes, [matrix](const auto& x, const auto& out) { matrix.multiply(x, out); },
      [matrix](const auto& y, const auto& out) { matrix.multiply_conj_transpose(y, out); });
}

}  // namespace detail

/// The synthesis operator of `undecimated_wavelet`, from its planes to an image: r = c_J, the
/// coarse plane, or 0; then r ← H_j r + w_j from the coarsest scale down, where H_j is the
/// B3-spline filter of scale j and a skipped detail w_j is 0.
template <class T, class Exec>
Operator<T, Exec> wavelet_recomposition(const TensorSpace<T, Exec>& images,
                                        const WaveletOptions& options = {}) {
  return detail::wavelet_matrix(images, options, detail::WaveletFilter::synthesis).conj_transpose();
}

/// The second-generation starlet transform, by the à trous algorithm. H_j filters each axis with
/// (1, 4, 6, 4, 1) / 16, dilated by 2^j. With c_0 = x and c_(j+1) = H_j c_j, it gives the details
/// w_j = c_j - H_j c_(j+1), finest first. If it keeps every plane, its `inverse()` is
/// `wavelet_recomposition`, which reconstructs x.
template <class T, class Exec>
Operator<T, Exec> undecimated_wavelet(const TensorSpace<T, Exec>& images,
                                      const WaveletOptions& options = {}) {
  const auto transform = detail::wavelet_matrix(images, options, detail::WaveletFilter::analysis);
  if (options.skipped > 0 || !options.keep_coarse) return transform;
  return with_inverse(transform, wavelet_recomposition(images, options));
}

}  // namespace tenspace
