#pragma once

#include <tenspace/linalg/fft.hpp>
#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/detail/factors.hpp>
#include <tenspace/operators/detail/margins.hpp>

namespace tenspace {

/// How a convolution is computed.
enum class ConvolutionMethod {
  direct,     ///< one multiplication for each entry of the kernel and of the result
  fft,        ///< for large kernels; rounding and NaN spread over the whole result
  automatic,  ///< the faster of the two, with the signs, zeros and NaNs of `direct`
};

/// Options of `convolution` and `separable_convolution`.
struct ConvolutionOptions {
  Pad pad = Pad::constant;  ///< the boundary condition; the constant is 0
  ConvolutionMethod method = ConvolutionMethod::automatic;
};

namespace detail {

/// The widths of the ghost layers that the kernel needs. Throws unless it suits the space.
std::vector<PadWidth> kernel_margins(const Shape& space, const Shape& kernel, Pad pad);

bool is_small_kernel(const Shape& kernel);
bool is_faster_by_fft(const Shape& space, const Shape& kernel);

/// The convolution with a small kernel as a fusable stencil, or null if its boundary condition
/// needs too many taps.
OperatorHandle stencil_convolution(const ErasedSpace::Handle& space, const Shape& kernel,
                                   const std::vector<complex<double>>& entries, Pad pad);

Shape with_margins(const Shape& shape, const std::vector<PadWidth>& margins);

/// For each entry of `kernel`, in row-major order, its offset in a contiguous array of `shape`.
std::vector<Index> kernel_offsets(const Shape& kernel, const Shape& shape);

/// The transform along the axes where `kernel` is longer than 1, at fast lengths that hold `shape`.
FftnOptions transform_for(const Shape& kernel, const Shape& shape);

/// The entries of `array` from index 0 that make up `shape`.
RawTensor corner(RawTensor array, const Shape& shape);

template <class T, class Exec>
Tensor<T, Exec> conjugate_of(const Input<T, Exec>& x) {
  const auto result = ones<T, Exec>(x.shape());
  multiply_entries<T, Exec>(x, Conjugated::yes, result, result);
  return result;
}

struct WeightedTaps {
  Index count;

  template <class T>
  TENSPACE_INLINE T operator()(const T* entries, const T* weights, const Index* offsets,
                               Index position) const {
    T total = 0;
    for (Index tap = 0; tap < count; ++tap)
      total += weights[tap] * entries[position + offsets[tap]];
    return total;
  }
};

/// Given an FFT's estimate of a `Correlation` in `out`, recomputes by direct summation the entries
/// that are not finite or hardly above its rounding error.
template <class T, class Exec>
void recompute_unreliable_entries(const Tensor<T, Exec>& x, const Tensor<T, Exec>& weights,
                                  const Tensor<Index, Exec>& offsets, const Tensor<T, Exec>& out);

/// out[i] = Σ weights[k] x[i + k], for a contiguous `x` of one shape.
template <class T, class Exec>
class Correlation {
 public:
  Correlation(const Tensor<T, Exec>& weights, const Shape& input)
      : weights_(weights),
        offsets_(tensor<Index, Exec>(weights.size(), kernel_offsets(weights.shape(), input))) {}

  void operator()(const Tensor<T, Exec>& x, const Tensor<T, Exec>& out) const {
    store("convolution",
          pointwise("convolution", WeightedTaps{weights_.size()}, Table<T, Exec>{raw_of(x)},
                    Table<T, Exec>{raw_of(weights_)}, Table<Index, Exec>{raw_of(offsets_)},
                    Positions(corner(raw_of(x), out.shape()))),
          out);
  }

  void correct(const Tensor<T, Exec>& x, const Tensor<T, Exec>& estimate) const {
    recompute_unreliable_entries<T, Exec>(x, weights_, offsets_, estimate);
  }

 private:
  Tensor<T, Exec> weights_;
  Tensor<Index, Exec> offsets_;
};

// Each method maps an array with ghost cells to one without, and back by the conjugate transpose.

template <class T, class Exec>
class DirectConvolution {
 public:
  DirectConvolution(const Input<T, Exec>& kernel, const Shape& shape, const Shape& extended)
      : overhang_(overhang_of(kernel.shape())),
        padded_(with_margins(shape, overhang_)),
        forward_(flip(kernel).copy(), extended),
        backward_(conjugate_of<T, Exec>(kernel), padded_) {}

  void forward(const Tensor<T, Exec>& extended, const Tensor<T, Exec>& out) const {
    forward_(extended, out);
  }

  void backward(const Input<T, Exec>& y, const Tensor<T, Exec>& extended) const {
    backward_(pad(y, overhang_), extended);
  }

  void correct_forward(const Tensor<T, Exec>& extended, const Tensor<T, Exec>& estimate) const {
    forward_.correct(extended, estimate);
  }

  void correct_backward(const Input<T, Exec>& y, const Tensor<T, Exec>& estimate) const {
    backward_.correct(pad(y, overhang_), estimate);
  }

 private:
  static std::vector<PadWidth> overhang_of(const Shape& kernel) {
    std::vector<PadWidth> widths;
    for (const Index extent : kernel) widths.push_back({extent - 1, extent - 1});
    return widths;
  }

  std::vector<PadWidth> overhang_;
  Shape padded_;
  Correlation<T, Exec> forward_;
  Correlation<T, Exec> backward_;
};

template <class T, class Exec>
class FftConvolution {
  using Complex = complex<real_t<T>>;

 public:
  FftConvolution(const Input<T, Exec>& kernel, const Shape& /*shape*/, const Shape& extended)
      : options_(transform_for(kernel.shape(), extended)),
        spectrum_(transformed(conjugate_of<T, Exec>(flip(kernel)))) {}

  void forward(const Tensor<T, Exec>& extended, const Tensor<T, Exec>& out) const {
    filter(extended, Conjugated::yes, out);
  }

  void backward(const Input<T, Exec>& y, const Tensor<T, Exec>& extended) const {
    filter(y, Conjugated::no, extended);
  }

 private:
  Tensor<Complex, Exec> transformed(const Input<T, Exec>& x) const {
    if constexpr (is_complex<T>) {
      return fftn(x, options_);
    } else {
      return rfftn(x, options_);
    }
  }

  void filter(const Input<T, Exec>& x, Conjugated conjugated, const Tensor<T, Exec>& out) const {
    const auto product = transformed(x);
    multiply_entries<Complex, Exec>(spectrum_, conjugated, product, product);
    if constexpr (is_complex<T>) {
      ifftn(product, product, options_);
      out.assign(Tensor<T, Exec>(corner(raw_of(product), out.shape())));
    } else {
      out.assign(Tensor<T, Exec>(corner(raw_of(irfftn(product, options_)), out.shape())));
    }
  }

  FftnOptions options_;
  Tensor<Complex, Exec> spectrum_;
};

/// An FFT alone would give a blurred picture negative entries, and spread one NaN over all of it.
template <class T, class Exec>
class CorrectedFftConvolution {
 public:
  CorrectedFftConvolution(const Input<T, Exec>& kernel, const Shape& shape, const Shape& extended)
      : fft_(kernel, shape, extended), direct_(kernel, shape, extended) {}

  void forward(const Tensor<T, Exec>& extended, const Tensor<T, Exec>& out) const {
    fft_.forward(extended, out);
    direct_.correct_forward(extended, out);
  }

  void backward(const Input<T, Exec>& y, const Tensor<T, Exec>& extended) const {
    fft_.backward(y, extended);
    direct_.correct_backward(y, extended);
  }

 private:
  FftConvolution<T, Exec> fft_;
  DirectConvolution<T, Exec> direct_;
};

template <class Method, class T, class Exec>
Operator<T, Exec> convolution_by(const TensorSpace<T, Exec>& space, const Input<T, Exec>& kernel,
                                 Pad pad) {
  const auto widths = kernel_margins(space.shape(), kernel.shape(), pad);
  if (space.local_shape().size() == 0) {  // on a rank without rows
    const auto nothing =
        on_slabs([](const Input<T, Exec>& /*x*/, const Tensor<T, Exec>& /*out*/) {});
    return linear_operator(space, space, nothing, nothing);
  }
  const Margins<T, Exec> margins("convolution", structure_of(space)->partition, widths, pad);
  const Shape shape = with_margins(space.local_shape(), widths);
  const Method method(kernel, space.local_shape(), shape);
  return linear_operator(space, space,
                         on_slabs([=](const Input<T, Exec>& x, const Tensor<T, Exec>& out) {
                           method.forward(margins.extend(x), out);
                         }),
                         on_slabs([=](const Input<T, Exec>& y, const Tensor<T, Exec>& out) {
                           const auto extended = empty<T, Exec>(shape);
                           method.backward(y, extended);
                           margins.fold(extended, out);
                         }));
}

}  // namespace detail

/// The discrete convolution x ↦ Σ kernel[k] x[i + c - k], where c is half the kernel's shape,
/// rounded down. A kernel with fewer axes than the space acts along the last ones. It is copied. No
/// cell volume enters the sum. Throws ShapeError for a kernel that does not suit the space.
template <class T, class Exec, Expression Kernel>
Operator<T, Exec> convolution(const TensorSpace<T, Exec>& space, const Kernel& kernel,
                              const ConvolutionOptions& options = {}) {
  structure_of(space)->require_axes("convolution");
  auto taps = detail::operand_as<T, Exec>("convolution", kernel);
  while (taps.rank() < space.rank()) taps = expand_dims(taps, 0);
  detail::kernel_margins(space.shape(), taps.shape(), options.pad);
  if (options.method == ConvolutionMethod::fft)
    return detail::convolution_by<detail::FftConvolution<T, Exec>>(space, taps, options.pad);
  if (options.method == ConvolutionMethod::automatic &&
      (!detail::is_host<Exec> || detail::has_host_fft()) &&
      detail::is_faster_by_fft(space.shape(), taps.shape())) {
    return detail::convolution_by<detail::CorrectedFftConvolution<T, Exec>>(space, taps,
                                                                            options.pad);
  }
  if (detail::is_small_kernel(taps.shape())) {
    std::vector<complex<double>> entries;
    for (const T& entry : taps.to_vector()) entries.push_back(detail::coefficient_for<T>(entry));
    const auto local =
        detail::stencil_convolution(detail::erased(space), taps.shape(), entries, options.pad);
    if (local) return Operator<T, Exec>(local);
  }
  return detail::convolution_by<detail::DirectConvolution<T, Exec>>(space, taps, options.pad);
}

/// The convolution with the outer product of one vector for each of the last axes, done axis by
/// axis.
template <class T, class Exec>
Operator<T, Exec> separable_convolution(
    const TensorSpace<T, Exec>& space,
    const std::type_identity_t<std::vector<Tensor<const T, Exec>>>& kernels,
    const ConvolutionOptions& options = {}) {
  if (kernels.empty()) detail::refuse("separable_convolution", "needs at least one kernel");
  const auto along = [&](std::size_t axis) {
    detail::require_rank("separable_convolution", 1, kernels[axis].shape());
    std::vector<Index> extents(kernels.size(), 1);
    extents[axis] = kernels[axis].size();
    return convolution(space, kernels[axis].reshape(Shape(extents)), options);
  };
  auto all = along(0);
  for (std::size_t axis = 1; axis < kernels.size(); ++axis) all = along(axis) * all;
  return all;
}

}  // namespace tenspace
