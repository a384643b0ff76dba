#pragma once

// Discrete Fourier transforms, with NumPy's names, lengths and norms.

#include <optional>
#include <string>
#include <vector>

#include <tenspace/array/arrange.hpp>
#include <tenspace/array/detail/operands.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {

/// Normalisation: which direction is scaled by 1 / n; `ortho` scales both by 1 / √n.
enum class FftNorm { backward, ortho, forward };

/// Options of the transforms along one axis.
struct FftOptions {
  std::optional<Index> n = {};  ///< the number of points; the input is truncated or zero-padded
  int axis = -1;
  FftNorm norm = FftNorm::backward;
  bool overwrite_input = false;  ///< lets `irfft` destroy a writable input, to save a copy
};

/// Options of the transforms along several axes. A real transform halves the last of them.
struct FftnOptions {
  std::vector<Index> s = {};      ///< the number of points along each of the axes
  std::optional<Axes> axes = {};  ///< by default the last ones: as many as `s` has, two, or all
  FftNorm norm = FftNorm::backward;
  bool overwrite_input = false;
};

namespace detail {

/// Whether the build has FFTW. A GPU always has its transforms.
bool has_host_fft();

enum class FftKind { forward, inverse, from_real, to_real };

/// A transform whose arguments have been checked.
struct FftRequest {
  const char* call;
  FftKind kind;
  std::vector<int> axes;
  Shape points;  ///< the shape with the number of points along each of `axes`
  double scale;
  bool may_overwrite_input;

  Shape input_shape() const { return kind == FftKind::to_real ? half_spectrum() : points; }
  Shape output_shape() const { return kind == FftKind::from_real ? half_spectrum() : points; }
  Shape half_spectrum() const;
};

/// Without `default_rank`, the default is all axes.
FftRequest fft_request(const char* call, FftKind kind, const Shape& input,
                       const FftnOptions& options, std::optional<int> default_rank);
FftRequest fft_request(const char* call, FftKind kind, const Shape& input,
                       const FftOptions& options, std::optional<int> default_rank);

/// Explicitly instantiated. The arrays may alias in any way.
template <class Real, class Exec>
void run_fft(const FftRequest& request, const RawTensor& input, const RawTensor& output);

template <FftKind Kind, class Options>
struct FourierTransform {
  const char* name;
  std::optional<int> default_rank = {};

  template <class Real>
  using From = std::conditional_t<Kind == FftKind::from_real, Real, complex<Real>>;

  template <class Real>
  using To = std::conditional_t<Kind == FftKind::to_real, Real, complex<Real>>;

  /// In a new tensor, with the precision of `x`. Integers give doubles.
  template <Expression X>
  auto operator()(const X& x, const Options& options = {}) const {
    const FftRequest request = fft_request(name, Kind, x.shape(), options, default_rank);
    const auto out =
        empty<To<real_t<floating_t<value_t<X>>>>, backend_t<X>>(request.output_shape());
    run(request, x, out);
    return out;
  }

  /// `out` may be `x` itself.
  template <Expression X, class T, class Exec>
  void operator()(const X& x, const Tensor<T, Exec>& out, const Options& options = {}) const {
    run(fft_request(name, Kind, x.shape(), options, default_rank), x, out);
  }

 private:
  template <Expression X, class T, class Exec>
  void run(FftRequest request, const X& x, const Tensor<T, Exec>& out) const {
    using Real = real_t<T>;
    static_assert(std::same_as<T, To<Real>>,
                  "tenspace: the output must be writable, and complex except for irfft");
    static_assert(Kind != FftKind::from_real || !is_complex<value_t<X>>,
                  "tenspace: rfft needs real entries; for complex ones use fft");
    if constexpr (!std::derived_from<X, Tensor<From<Real>, Exec>>) {
      request.may_overwrite_input = false;
    }
    run_fft<Real, Exec>(request, raw_of(operand_as<From<Real>, Exec>(name, x)), raw_of(out));
  }
};

template <FftKind Kind>
using AlongOneAxis = FourierTransform<Kind, FftOptions>;

template <FftKind Kind>
using AlongAxes = FourierTransform<Kind, FftnOptions>;

/// The options for the transform in the other direction, whose norm is that of this one.
inline FftOptions with_reversed_norm(FftOptions options) {
  if (options.norm == FftNorm::ortho) return options;
  options.norm = options.norm == FftNorm::forward ? FftNorm::backward : FftNorm::forward;
  return options;
}

/// The frequency of each entry of a spectrum.
struct Frequency {
  Index points;
  Index first_negative;
  double step;

  TENSPACE_INLINE double operator()(Index k) const {
    return static_cast<double>(k < first_negative ? k : k - points) * step;
  }
};

/// `1 / (points spacing)`. Throws ValueError unless there is one.
double frequency_step(const char* call, Index points, double spacing);

template <class T, class Exec>
Tensor<T, Exec> frequencies(const char* call, Index count, const Frequency& frequency) {
  const auto result = empty<T, Exec>(count);
  store(call, pointwise(call, frequency, Positions(result.shape())), result);
  return result;
}

/// Half of each extent along `axes`, rounded down, times `sign`.
std::vector<Index> fftshift_amounts(const char* call, const Shape& shape, const Axes& axes,
                                    int sign);

}  // namespace detail

// Each is called as `fft(x)`, `fft(x, options)`, `fft(x, out)` or `fft(x, out, options)`, and
// by default leaves `x` as it was. `out` may overlap it. A length below 1 throws ValueError.

/// The discrete Fourier transform Σ x_j exp(-2πi jk / n) along one axis.
inline constexpr detail::AlongOneAxis<detail::FftKind::forward> fft{"fft"};
/// The inverse of `fft`, along one axis.
inline constexpr detail::AlongOneAxis<detail::FftKind::inverse> ifft{"ifft"};
/// `fft` along two axes.
inline constexpr detail::AlongAxes<detail::FftKind::forward> fft2{"fft2", 2};
/// The inverse of `fft2`, along two axes.
inline constexpr detail::AlongAxes<detail::FftKind::inverse> ifft2{"ifft2", 2};
/// `fft` along all axes, or those given.
inline constexpr detail::AlongAxes<detail::FftKind::forward> fftn{"fftn"};
/// The inverse of `fftn`, along all axes or those given.
inline constexpr detail::AlongAxes<detail::FftKind::inverse> ifftn{"ifftn"};

/// The real-to-complex FFT: frequencies 0 to n / 2 of n real points.
inline constexpr detail::AlongOneAxis<detail::FftKind::from_real> rfft{"rfft"};
/// The complex-to-real inverse of `rfft`. It takes n to be even unless the options give it.
inline constexpr detail::AlongOneAxis<detail::FftKind::to_real> irfft{"irfft"};
/// `rfft` along the second of two axes, and `fft` along the first.
inline constexpr detail::AlongAxes<detail::FftKind::from_real> rfft2{"rfft2", 2};
/// The inverse of `rfft2`, along two axes.
inline constexpr detail::AlongAxes<detail::FftKind::to_real> irfft2{"irfft2", 2};
/// The real FFT along all axes or those given: `rfft` along the last, and `fft` along the others.
inline constexpr detail::AlongAxes<detail::FftKind::from_real> rfftn{"rfftn"};
/// The inverse of `rfftn`, along all axes or those given.
inline constexpr detail::AlongAxes<detail::FftKind::to_real> irfftn{"irfftn"};

/// The real spectrum of a Hermitian signal, from its first half. It takes n to be even unless the
/// options give it.
template <Expression X>
auto hfft(const X& x, const FftOptions& options = {}) {
  return detail::AlongOneAxis<detail::FftKind::to_real>{"hfft"}(
      conj(x), detail::with_reversed_norm(options));
}

/// The inverse of `hfft`.
template <Expression X>
auto ihfft(const X& x, const FftOptions& options = {}) {
  const auto half = detail::AlongOneAxis<detail::FftKind::from_real>{"ihfft"}(
      x, detail::with_reversed_norm(options));
  half.assign(conj(half));
  return half;
}

/// The frequencies of `fft` for `n` points that lie `spacing` apart.
template <Floating T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> fftfreq(Index n, double spacing = 1) {
  const double step = detail::frequency_step("fftfreq", n, spacing);
  return detail::frequencies<T, Exec>("fftfreq", n, {n, (n + 1) / 2, step});
}

/// The frequencies of `rfft` for `n` points that lie `spacing` apart.
template <Floating T, class Exec = Kokkos::DefaultExecutionSpace>
Tensor<T, Exec> rfftfreq(Index n, double spacing = 1) {
  const double step = detail::frequency_step("rfftfreq", n, spacing);
  return detail::frequencies<T, Exec>("rfftfreq", n / 2 + 1, {n, n, step});
}

/// A copy with frequency 0 in the middle of each of `axes`.
template <Expression X>
auto fftshift(const X& x, const Axes& axes = all_axes) {
  return roll(x, detail::fftshift_amounts("fftshift", x.shape(), axes, 1), axes);
}

/// The copy that undoes `fftshift`.
template <Expression X>
auto ifftshift(const X& x, const Axes& axes = all_axes) {
  return roll(x, detail::fftshift_amounts("ifftshift", x.shape(), axes, -1), axes);
}

/// A description of the FFT library that `Exec` uses.
template <class Exec = Kokkos::DefaultExecutionSpace>
std::string fft_description();

}  // namespace tenspace
