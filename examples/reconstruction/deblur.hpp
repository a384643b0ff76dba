#pragma once

#include <tenspace/tenspace.hpp>

#include "reconstruction/total_variation.hpp"

namespace examples {

namespace ts = tenspace;

template <class T, class Exec>
ts::AnyOperator<T, Exec> blur(const ts::Shape& shape, const ts::Tensor<T, Exec>& kernel) {
  return ts::convolution(ts::uniform_grid<T, Exec>(shape), kernel,
                         {.pad = ts::Pad::symmetric, .method = ts::ConvolutionMethod::fft});
}

template <class T, class Exec>
ts::Tensor<T, Exec> deblur(const ts::Tensor<T, Exec>& blurred, const ts::Tensor<T, Exec>& kernel,
                           const Regularisation& options) {
  const auto A = blur(blurred.shape(), kernel);
  const auto x = A.domain().element(blurred.copy());
  fit_with_total_variation<T, Exec>(x, A, A.range().element(blurred), ts::nonnegativity(A.domain()),
                                    options);
  return x.tensor();
}

}  // namespace examples
