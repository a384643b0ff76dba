// The functions that make convolutions, Fourier transforms and resizings.

#include <tenspace/operators/convolution.hpp>
#include <tenspace/operators/fourier.hpp>
#include <tenspace/operators/resizing.hpp>

#include "binding.hpp"

namespace tenspace::python {

template <>
struct Words<ConvolutionMethod> {
  static constexpr auto names = nb::detail::const_name("'automatic', 'direct', 'fft'");
  static constexpr std::array values{ConvolutionMethod::automatic, ConvolutionMethod::direct,
                                     ConvolutionMethod::fft};
};

template <>
struct Words<FourierSign> {
  static constexpr auto names = nb::detail::const_name("'minus', 'plus'");
  static constexpr std::array values{FourierSign::minus, FourierSign::plus};
};

namespace {

void bind_convolutions(nb::module_& m) {
  using Method = const Word<ConvolutionMethod>&;
  def(
      m, "convolution",
      [](const Space& X, const Operand& kernel, const Word<Pad>& pad, Method method) {
        return dispatch(
            X, [&](const auto& U) { return convolution(U, kernel.tensor_like(U), {pad, method}); });
      },
      "space"_a, "kernel"_a, nb::kw_only(), "pad"_a = "constant", "method"_a = "automatic",
      "The discrete convolution along the last axes, centred at half the kernel's shape. The "
      "kernel is copied.");
  def(
      m, "separable_convolution",
      [](const Space& X, const std::vector<Operand>& kernels, const Word<Pad>& pad, Method method) {
        return dispatch(X, [&]<class T, class Exec>(const TensorSpace<T, Exec>& U) {
          std::vector<Tensor<const T, Exec>> vectors;
          for (const Operand& kernel : kernels) vectors.push_back(kernel.tensor_like(U));
          return separable_convolution(U, vectors, {pad, method});
        });
      },
      "space"_a, "kernels"_a, nb::kw_only(), "pad"_a = "constant", "method"_a = "automatic",
      "The convolution with the outer product of one vector for each of the last axes.");
  def(
      m, "resizing",
      [](const Space& X, const std::variant<Space, Extents>& range, const Word<Pad>& pad,
         const std::optional<Extents>& offset) {
        return dispatch(X, [&](const auto& U) {
          const ResizingOptions options{pad, listed(offset)};
          const auto* const given = std::get_if<Space>(&range);
          return given != nullptr ? resizing(U, given->like(U), options)
                                  : resizing(U, shape_of(std::get<1>(range)), options);
        });
      },
      "domain"_a, "range"_a, nb::kw_only(), "pad"_a = "constant", "offset"_a = nb::none(),
      "Pads or crops each axis to the extent that it has in `range`, which is a space or a shape.");
}

void bind_fourier(nb::module_& m) {
  using Sign = const Word<FourierSign>&;
  def(
      m, "discrete_fourier_transform",
      [](const Space& X, const AxisList& axes, Sign sign, bool half_complex) {
        const DiscreteFourierOptions options{axes_of(axes).value_or(all_axes), sign, half_complex};
        return dispatch(X, [&](const auto& U) { return discrete_fourier_transform(U, options); });
      },
      "domain"_a, nb::kw_only(), "axes"_a = nb::none(), "sign"_a = "minus",
      "half_complex"_a = false,
      "The unscaled DFT, as `numpy.fft.fftn` or, with `half_complex`, `rfftn`.");
  def(
      m, "centred_fourier_transform",
      [](const Space& X, const AxisList& axes) {
        return dispatch(X,
                        [&](const auto& U) { return centred_fourier_transform(U, axes_of(axes)); });
      },
      "domain"_a, nb::kw_only(), "axes"_a = nb::none(), "The centred, unitary DFT of MRI.");
  def(
      m, "fourier_transform",
      [](const Space& X, const AxisList& axes, Sign sign, std::optional<bool> half_complex,
         const OneOrMany<bool>& shifted) {
        const FourierOptions options{axes_of(axes).value_or(all_axes), sign, half_complex,
                                     listed(shifted)};
        return dispatch(X, [&](const auto& U) { return fourier_transform(U, options); });
      },
      "domain"_a, nb::kw_only(), "axes"_a = nb::none(), "sign"_a = "minus",
      "half_complex"_a = nb::none(), "shifted"_a = true,
      "The continuous, unitary Fourier transform on a grid, into the grid of the frequencies.");
}

}  // namespace

void bind_transforms(nb::module_& m) {
  bind_convolutions(m);
  bind_fourier(m);
}

}  // namespace tenspace::python
