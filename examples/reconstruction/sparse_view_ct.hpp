#pragma once

#include <tenspace/tenspace.hpp>

#include "reconstruction/total_variation.hpp"

namespace examples {

namespace ts = tenspace;

/// Too few views leave streaks in a filtered back-projection, which total variation removes.
template <class T, class Exec>
ts::Element<T, Exec> reconstruct_ct(const ts::RayTransform<T, Exec>& A,
                                    const ts::Element<T, Exec>& sinogram,
                                    const Regularisation& options) {
  const auto x = ts::filtered_back_projection(A, sinogram, {.window = ts::RampWindow::hann});
  fit_with_total_variation<T, Exec>(x, A, sinogram, ts::nonnegativity(A.domain()), options);
  return x;
}

}  // namespace examples
