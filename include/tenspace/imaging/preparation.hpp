#pragma once

// From a detector's counts to line integrals. Views have the shape (views, rows, bins).

#include <tenspace/array/detail/operands.hpp>
#include <tenspace/space/element.hpp>

namespace tenspace {

/// Options of `remove_rings`.
struct RingOptions {
  int width = 2;  ///< of the widest stripe to remove, in bins: from 1 to 16
};

/// Options of `find_centre`.
struct CentreOptions {
  /// For a fan or a cone: from the source to the detector, in widths of a bin.
  std::optional<double> source_to_detector = {};
};

/// What `find_centre` has found.
struct Centre {
  double bin;  ///< onto which the axis projects, where 0 is the middle of the first

  /// How much opposite rays then differ: 0 if they are equal, and about 1 if they are unrelated.
  double mismatch;
};

namespace detail {

/// Compiled once.
template <class Real, class Exec>
struct Preparation {
  using In = Tensor<const Real, Exec>;

  static Tensor<Real, Exec> attenuation(const In& counts, const In& flats,
                                        const std::optional<In>& darks);
  static void remove_rings(const Tensor<Real, Exec>& views, const Shape& all,
                           const Partition* partition, int width);
};

/// Compiled once.
template <class Real, class Exec>
Centre match_opposite_rays(const Tensor<const Real, Exec>& views, const std::vector<double>& angles,
                           const CentreOptions& options);

template <class X>
using PreparationOf = Preparation<promote_t<value_t<X>, float>, backend_t<X>>;

/// `x` in the entry type and on the backend in which `Like` is prepared.
template <class Like, class X>
auto as_counts(const char* call, const X& x) {
  return local_slab_as<promote_t<value_t<Like>, float>, backend_t<Like>>(call, nullptr, x);
}

}  // namespace detail

/// The line integrals -log((counts - dark) / (flat - dark)), where flat and dark are the means of
/// `flats` and `darks`: frames, or one frame of shape (rows, bins). A dead pixel, or a count that
/// is not above the dark, is interpolated from its neighbours, so every result is finite.
template <Expression X, Expression Flats, Expression Darks>
auto attenuation(const X& counts, const Flats& flats, const Darks& darks) {
  const char* const call = "attenuation";
  return detail::PreparationOf<X>::attenuation(detail::as_counts<X>(call, counts),
                                               detail::as_counts<X>(call, flats),
                                               detail::as_counts<X>(call, darks));
}

/// The same for a dark of 0.
template <Expression X, Expression Flats>
auto attenuation(const X& counts, const Flats& flats) {
  const char* const call = "attenuation";
  return detail::PreparationOf<X>::attenuation(detail::as_counts<X>(call, counts),
                                               detail::as_counts<X>(call, flats), {});
}

/// Subtracts from line integrals what a few adjacent bins add in all views, which a reconstruction
/// would show as rings. It also weakens what is thin and concentric with the axis in the object.
template <std::floating_point Real, class Exec>
void remove_rings(const Tensor<Real, Exec>& views, const RingOptions& options = {}) {
  detail::Preparation<Real, Exec>::remove_rings(views, views.shape(), nullptr, options.width);
}

/// The same for an element, whose views may be partitioned.
template <std::floating_point Real, class Exec>
void remove_rings(const Element<Real, Exec>& views, const RingOptions& options = {}) {
  detail::Preparation<Real, Exec>::remove_rings(views.local(), views.shape(),
                                                detail::partition_of(views), options.width);
}

/// The centre of rotation, from the line integrals of a few rows or of one, in shape (views, bins).
/// For a cone, give rows near the plane of the source. `angles` are in radians, and span at least
/// half a turn. Throws ValueError if they do not, or if the data show no centre.
template <Expression X>
Centre find_centre(const X& views, const std::vector<double>& angles,
                   const CentreOptions& options = {}) {
  return detail::match_opposite_rays(detail::as_counts<X>("find_centre", views), angles, options);
}

}  // namespace tenspace
