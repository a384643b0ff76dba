#pragma once

#include <tenspace/imaging/ray_transform.hpp>

namespace tenspace {

/// The window that apodizes the ramp filter, from the sharpest to the least noisy. Each is a
/// function of the frequency f over the cutoff, and 0 above 1.
enum class RampWindow {
  ram_lak,      ///< 1
  shepp_logan,  ///< sin(π f / 2) / (π f / 2)
  cosine,       ///< cos(π f / 2)
  hann,         ///< cos²(π f / 2)
};

/// Options of `filtered_back_projection`.
struct FbpOptions {
  RampWindow window = RampWindow::ram_lak;
  double cutoff = 1;  ///< as a fraction of the detector's Nyquist frequency
};

namespace detail {

/// Weights, filters and back-projects a stack of sinograms. Compiled once.
template <class Real, class Exec>
void filter_and_back_project(const Scanner& scanner, const Input<Real, Exec>& sinograms,
                             const FbpOptions& options, const Tensor<Real, Exec>& images);

}  // namespace detail

/// Filtered back-projection (FBP): the image whose ray transform approximates `sinogram`. Each view
/// is weighted by the angular interval that it covers, so the angles may be uneven. A fan beam
/// needs at least a short scan: π plus the fan angle. Throws ValueError for an entry that is not
/// finite.
template <class T, class Exec, Expression Y>
Element<T, Exec> filtered_back_projection(const RayTransform<T, Exec>& transform, const Y& sinogram,
                                          const FbpOptions& options = {}) {
  const char* const call = "filtered_back_projection";
  const detail::Input<T, Exec> data =
      detail::argument_in(call, transform.range(), sinogram).local();
  const auto image = transform.domain().empty();
  detail::map_slices(data, image.local(), [&](const auto& in, const auto& out) {
    detail::filter_and_back_project<real_t<T>, Exec>(projector_of(transform).scanner(), in, options,
                                                     out);
  });
  return image;
}

}  // namespace tenspace
