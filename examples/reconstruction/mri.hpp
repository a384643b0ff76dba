#pragma once

#include <tenspace/tenspace.hpp>

#include "reconstruction/total_variation.hpp"

namespace examples {

namespace ts = tenspace;

/// The complex image behind a centred, unitary spectrum that is 0 wherever it was not measured.
template <class Real, class Exec>
ts::Tensor<ts::complex<Real>, Exec> reconstruct_mri(
    const ts::Tensor<ts::complex<Real>, Exec>& k_space, double weight, ts::Index iterations) {
  using T = ts::complex<Real>;
  const auto U = ts::uniform_grid<T, Exec>(k_space.shape());
  const auto F = 1 / std::sqrt(U.size()) * ts::discrete_fourier_transform(U);
  const auto data = F.range().element(ts::ifftshift(k_space));
  const auto A = ts::multiplication(F.range(), data.tensor() != 0) * F;

  const auto x = A.adjoint()(data);
  // The image's middle is at index 0 here, so its differences must wrap around.
  fit_with_total_variation<T, Exec>(x, A, data, ts::zero_functional(U),
                                    {weight, iterations, ts::Pad::periodic});
  return ts::fftshift(x.tensor());
}

}  // namespace examples
