#pragma once

// Test images made of ellipses.

#include <array>

#include <tenspace/space/element.hpp>

namespace tenspace {

/// One ellipse of a phantom, in coordinates that run from -1 to 1 along each of the image's two
/// axes.
struct Ellipse {
  double value;
  std::array<double, 2> centre;
  std::array<double, 2> half_axes;
  double angle = 0;  ///< in radians, from axis 0 towards axis 1
};

/// Options of `ellipse_phantom` and `shepp_logan`.
struct PhantomOptions {
  int samples = 1;  ///< supersampling: points along each side of a pixel, which gets their mean
};

/// The intensities of the ellipses in the Shepp-Logan phantom.
enum class PhantomContrast {
  original,  ///< Shepp and Logan's: from 0 to 2, with details of 0.01
  modified,  ///< Toft's: from 0 to 1, with details of 0.1
};

/// The ellipses of the Shepp-Logan head phantom, upright if axis 0 points down.
std::vector<Ellipse> shepp_logan_ellipses(PhantomContrast contrast = PhantomContrast::modified);

namespace detail {

/// Compiled once.
template <class Real, class Exec>
Tensor<Real, Exec> draw_ellipses(const Shape& shape, const std::vector<Ellipse>& ellipses,
                                 int samples);

}  // namespace detail

/// The image in which each pixel is the sum of the values of the ellipses that cover it.
template <Floating T, class Exec>
Element<T, Exec> ellipse_phantom(const TensorSpace<T, Exec>& images,
                                 const std::vector<Ellipse>& ellipses,
                                 const PhantomOptions& options = {}) {
  return images.element(
      detail::draw_ellipses<real_t<T>, Exec>(images.shape(), ellipses, options.samples));
}

/// The modified Shepp-Logan phantom: the image of `shepp_logan_ellipses()`.
template <Floating T, class Exec>
Element<T, Exec> shepp_logan(const TensorSpace<T, Exec>& images,
                             const PhantomOptions& options = {}) {
  return ellipse_phantom(images, shepp_logan_ellipses(), options);
}

}  // namespace tenspace
