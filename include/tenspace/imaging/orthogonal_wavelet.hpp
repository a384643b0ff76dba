#pragma once

#include <string_view>

#include <tenspace/operators/user_operator.hpp>

namespace tenspace {

/// Options of `orthogonal_wavelet`.
struct OrthogonalWaveletOptions {
  /// By default as many as leave the shortest axis a filter's length, and at least 1.
  std::optional<int> levels = {};

  /// By default all that have more than one entry, except those that count a power's components.
  std::optional<Axes> axes = {};
};

namespace detail {

/// Mallat's algorithm on contiguous tensors. Compiled once.
template <class T, class Exec>
class WaveletCascade {
 public:
  WaveletCascade(const TensorSpace<T, Exec>& space, std::string_view name,
                 const OrthogonalWaveletOptions& options);

  void analyse(const Input<T, Exec>& x, const Tensor<T, Exec>& coefficients) const;
  void synthesise(const Input<T, Exec>& coefficients, const Tensor<T, Exec>& x) const;

 private:
  template <bool IsInverse>
  void run_level(int level, const Input<T, Exec>& from, const Tensor<T, Exec>& to) const;

  std::vector<double> low_pass_;
  std::vector<int> axes_;
  int levels_;
};

}  // namespace detail

/// The discrete wavelet transform with periodic ends, for the `name` "haar", "db1" to "db20" or
/// "sym2" to "sym20". Its matrix is orthogonal for any shape, so with constant weights `f * W` has
/// a proximal operator if `f` has. The coefficients replace the entries: along each axis the coarse
/// ones come first, and the finest details last. Throws ValueError for any other name.
template <class T, class Exec>
Operator<T, Exec> orthogonal_wavelet(const TensorSpace<T, Exec>& space, std::string_view name,
                                     const OrthogonalWaveletOptions& options = {}) {
  const detail::WaveletCascade<T, Exec> cascade(space, name, options);
  const auto transform = linear_operator(
      space, space, [cascade](const auto& x, const auto& out) { cascade.analyse(x, out); },
      [cascade](const auto& y, const auto& out) { cascade.synthesise(y, out); });
  return with_inverse(transform, transform.conj_transpose());
}

}  // namespace tenspace
