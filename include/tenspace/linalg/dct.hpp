#pragma once

// Discrete cosine and sine transforms of types 1 to 4, with SciPy's names and norms.

#include <tenspace/linalg/fft.hpp>

namespace tenspace {

/// Options of the cosine and sine transforms along one axis.
struct DctOptions {
  int type = 2;                 ///< from 1 to 4
  std::optional<Index> n = {};  ///< the number of points; the input is truncated or zero-padded
  int axis = -1;
  FftNorm norm = FftNorm::backward;  ///< `ortho` makes the transform's matrix orthogonal
};

/// Options of the cosine and sine transforms along several axes.
struct DctnOptions {
  int type = 2;                   ///< from 1 to 4
  std::vector<Index> s = {};      ///< the number of points along each of the axes
  std::optional<Axes> axes = {};  ///< by default the last ones: as many as `s` has, or all
  FftNorm norm = FftNorm::backward;
};

namespace detail {

enum class Wave { cosine, sine, hartley };

struct DctKind {
  const char* name;
  Wave wave;
  bool is_inverse;
};

/// A new row-major array. Explicitly instantiated.
template <class Real, class Exec>
RawTensor run_dct(const DctKind& kind, const DctnOptions& options, const RawTensor& input);

inline const DctnOptions& along_axes(const DctnOptions& options) { return options; }
inline DctnOptions along_axes(const DctOptions& options) {
  return {options.type, options.n ? std::vector{*options.n} : std::vector<Index>(), options.axis,
          options.norm};
}

template <class Options>
struct CosineTransform {
  DctKind kind;

  template <Expression X>
  auto operator()(const X& x, const Options& options = {}) const {
    using T = floating_t<value_t<X>>;
    using Exec = backend_t<X>;
    return Tensor<T, Exec>(run_dct<real_t<T>, Exec>(kind, along_axes(options),
                                                    raw_of(operand_as<T, Exec>(kind.name, x))));
  }
};

}  // namespace detail

// Each is called as `dct(x)` or `dct(x, options)`, and returns a new tensor. The entries may be
// complex, and integers give doubles.

/// The discrete cosine transform along one axis. Type 2 is 2 Σ x_j cos(π (j + ½) k / n).
inline constexpr detail::CosineTransform<DctOptions> dct{{"dct", detail::Wave::cosine, false}};
/// The inverse of `dct` with the same options.
inline constexpr detail::CosineTransform<DctOptions> idct{{"idct", detail::Wave::cosine, true}};
/// `dct` along all axes, or those given.
inline constexpr detail::CosineTransform<DctnOptions> dctn{{"dctn", detail::Wave::cosine, false}};
/// The inverse of `dctn` with the same options.
inline constexpr detail::CosineTransform<DctnOptions> idctn{{"idctn", detail::Wave::cosine, true}};

/// The discrete sine transform along one axis. Type 2 is 2 Σ x_j sin(π (j + ½) (k + 1) / n).
inline constexpr detail::CosineTransform<DctOptions> dst{{"dst", detail::Wave::sine, false}};
/// The inverse of `dst` with the same options.
inline constexpr detail::CosineTransform<DctOptions> idst{{"idst", detail::Wave::sine, true}};
/// `dst` along all axes, or those given.
inline constexpr detail::CosineTransform<DctnOptions> dstn{{"dstn", detail::Wave::sine, false}};
/// The inverse of `dstn` with the same options.
inline constexpr detail::CosineTransform<DctnOptions> idstn{{"idstn", detail::Wave::sine, true}};

}  // namespace tenspace
