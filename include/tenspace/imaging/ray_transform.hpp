#pragma once

#include <tenspace/array/views.hpp>
#include <tenspace/imaging/ray_geometry.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace {
namespace detail {

enum class BackProjection {
  matched,       ///< the transpose of `project`
  interpolated,  ///< pixel-driven, for FBP: linear interpolation, weighted by 1 / depth²
};

/// Joseph's projector, on stacks of images and of sinograms with any strides. Compiled once.
template <class Real, class Exec>
class Projector {
 public:
  explicit Projector(const Scanner& scanner);

  void project(const Input<Real, Exec>& images, const Tensor<Real, Exec>& sinograms) const;
  void back_project(BackProjection how, const Input<Real, Exec>& sinograms,
                    const Tensor<Real, Exec>& images) const;

  const Scanner& scanner() const { return *scanner_; }

 private:
  std::shared_ptr<const Scanner> scanner_;
  Input<Real, Exec> views_;
};

/// Throws SpaceError unless `images` is a grid of 2 or 3 axes.
template <class Real, class Exec>
Pixels pixels_of(const Structure<Real, Exec>& images) {
  images.require_grid("ray_transform");
  const int rank = images.shape.rank();
  if (rank != 3) {
    const char* const call = "ray_transform (an image, unless it is a stack of them)";
    require_rank(call, 2, images.shape);
    images.require_whole(call);
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it is a grid
  const Grid& grid = *images.grid;
  return {images.shape[-2], images.shape[-1], grid[rank - 2].spacing, grid[rank - 1].spacing};
}

/// Applies a real map to the stacks that are the real and the imaginary parts.
template <class T, class Exec, class Map>
void map_slices(const Input<T, Exec>& x, const Tensor<T, Exec>& y, const Map& map) {
  const auto as_stack = [](const auto& array) {
    return array.rank() == 2 ? array(newaxis) : array;
  };
  map(as_stack(x.real()), as_stack(y.real()));
  if constexpr (is_complex<T>) map(as_stack(x.imag()), as_stack(y.imag()));
}

}  // namespace detail

/// The operator that `ray_transform` returns. It knows its geometry, for
/// `filtered_back_projection`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class RayTransform : public Operator<T, Exec> {
  using Projector = detail::Projector<real_t<T>, Exec>;
  using Values = detail::Input<T, Exec>;

 public:
  RayTransform(const TensorSpace<T, Exec>& images, const TensorSpace<T, Exec>& sinograms,
               const Projector& projector)
      : Operator<T, Exec>(linear_operator(
            images, sinograms,
            detail::on_slabs([projector](const Values& x, const Tensor<T, Exec>& y) {
              detail::map_slices(
                  x, y, [&](const auto& in, const auto& out) { projector.project(in, out); });
            }),
            detail::on_slabs([projector](const Values& y, const Tensor<T, Exec>& x) {
              detail::map_slices(y, x, [&](const auto& in, const auto& out) {
                projector.back_project(detail::BackProjection::matched, in, out);
              });
            }))),
        projector_(projector) {}

 private:
  friend const Projector& projector_of(const RayTransform& transform) {
    return transform.projector_;
  }

  Projector projector_;
};

/// The ray (X-ray, or 2-D Radon) transform by Joseph's method, with a matched adjoint: the line
/// integrals along the rays of a ParallelBeam or a FanBeam, of an image or of each slice along the
/// first of three axes. The range has the shape ([slices,] angles, bins). Its weight is the mean
/// step between the angles times the width of a bin, and for slices times their spacing. Throws
/// SpaceError unless `images` is a grid, and ValueError for an impossible geometry.
template <class T, class Exec, detail::OneOf<ParallelBeam, FanBeam> Beam>
RayTransform<T, Exec> ray_transform(const TensorSpace<T, Exec>& images, const Beam& beam) {
  const auto scanner = detail::Scanner::of(beam, detail::pixels_of(*structure_of(images)));
  const bool is_stack = images.rank() == 3;
  const Shape sinogram(scanner.views(), scanner.bins);
  auto range = structure_of(
      TensorSpace<T, Exec>(is_stack ? detail::concatenate(images.shape()[0], sinogram) : sinogram)
          .with_weight(scanner.cell_area() * (is_stack ? images.cell_side(0) : 1)));
  if (const auto* const slabs = detail::partition_of(images)) range = range->split_like(*slabs);
  return {images, {std::in_place, range}, detail::Projector<real_t<T>, Exec>(scanner)};
}

}  // namespace tenspace
