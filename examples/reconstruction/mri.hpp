#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// Each coil's sensitivity: its share of a blurred image, made of the middle of its spectrum. A
/// Gaussian window falls to nothing within the largest disc there that was measured in full.
template <class T, class Exec>
ts::Tensor<T, Exec> coil_sensitivities(const ts::Element<T, Exec>& spectra) {
  using Real = ts::real_t<T>;
  const ts::Tensor<T, Exec> k_space = spectra.tensor();
  if (k_space.shape()[0] == 1) return ts::ones_like(k_space);
  const auto squares = ts::zeros<Real, Exec>(k_space(0).shape());  // of the frequencies
  for (int axis = 0; axis < squares.rank(); ++axis) {
    const ts::Index extent = squares.shape()[axis];
    ts::moveaxis(squares, axis, -1) +=
        ts::square(ts::arange<Real, Exec>(-(extent / 2), extent - extent / 2));
  }
  const Real measured = ts::min(ts::where(ts::any(k_space != 0, 0), Real(400), squares));
  if (measured < 9) throw ts::ValueError("several coils need the middle of k-space in full");
  const auto F = ts::centred_fourier_transform(spectra.space());
  const auto blurred =
      F.adjoint()(spectra.space().element(k_space * ts::exp(-4 / measured * squares))).tensor();
  const auto lengths = ts::eval(ts::sqrt(ts::sum(ts::square(ts::abs(blurred)), 0)));
  return ts::eval(ts::where(lengths > 0, blurred / lengths, T(0)));
}

/// The image behind the centred, unitary spectra of some coils, which are 0 wherever they were not
/// measured. It minimises ½ ‖mask F S x - k‖² + λ ‖W x‖₁, where λ is `weight` times the brightest
/// pixel of the zero-filled image.
template <class T, class Exec>
ts::Tensor<T, Exec> reconstruct_mri(const ts::Tensor<T, Exec>& k_space, double weight,
                                    ts::Index iterations) {
  if (!(weight > 0)) throw ts::ValueError("the weight must be positive");
  const auto U = ts::uniform_grid<T, Exec>(k_space(0).shape());
  const auto data = ts::power_space(U, k_space.shape()[0]).element(k_space);
  const auto A = ts::multiplication(data.space(), k_space != 0) *
                 ts::centred_fourier_transform(data.space()) *
                 ts::multiplication(U, coil_sensitivities(data));
  const auto W = ts::orthogonal_wavelet(U, "db4");

  const auto x = A.adjoint()(data);
  const double brightest = ts::max(ts::abs(x));
  if (!(brightest > 0)) throw ts::ValueError("nothing was measured");
  ts::fista(x, weight * brightest * ts::l1(U) * W,
            0.5 * ts::l2_squared(A.range()).translated(data) * A,
            {.max_iterations = iterations, .step = 1}, ts::ProgressBar());
  return x.tensor();
}

}  // namespace examples
