// An iteration of conjugate gradients in 8 passes over memory instead of 13. A p is never stored:
// both kernels compute it. The first also gives the sums from which the next ‖r‖² follows, so there
// is one wait, and since it sums the present ‖r‖² afresh, that prediction's rounding does not
// gather.

#include <tenspace/array/halos.hpp>
#include <tenspace/array/views.hpp>
#include <tenspace/operators/conjugate_directions.hpp>

#include "operators/bands.hpp"

namespace tenspace::detail {
namespace {

/// Fewer axes are seen as three, of which those that are added at `place` have one entry and no
/// band.
template <class Real>
struct BandedProduct {
  Bands<Arrangement::summed, Real, most_axes_at_once> bands;
  Real diagonal;

  static BandedProduct of(Banded form, int place) {
    form.lines.insert(form.lines.begin() + place, most_axes_at_once - form.lines.size(),
                      LineMatrix{});
    return {decltype(bands)::of(form.lines), static_cast<Real>(form.diagonal)};
  }

  template <class P, class Field>
  TENSPACE_INLINE auto operator()(const P& p, const Field& u) const {
    return bands(p, u) + diagonal * u(p);
  }
};

template <class T>
TENSPACE_INLINE double real_product(const T& a, const T& b) {
  return math::real(convert<wide_t<T>>(a) * math::conj(convert<wide_t<T>>(b)));
}

/// The terms of ‖r‖², ⟨p, A p⟩, ⟨r, A p⟩ and ‖A p‖².
struct LookAhead {
  template <class T>
  TENSPACE_INLINE Vector<double, 4> operator()(const Vector<T, 2>& direction_and_image,
                                               const T& r) const {
    const T image = direction_and_image[1];
    return {{real_product(r, r), real_product(direction_and_image[0], image),
             real_product(r, image), real_product(image, image)}};
  }
};

template <class Real>
struct WithImage {
  BandedProduct<Real> product;

  template <class P, class Direction>
  TENSPACE_INLINE auto operator()(const P& p, const Direction& direction) const {
    return Vector<decltype(direction(p)), 2>{{direction(p), product(p, direction)}};
  }
};

/// The next remainder, x and direction.
template <class Real>
struct Move {
  AdvanceAndTurn<Real> rule;

  template <class T>
  TENSPACE_INLINE Vector<T, 3> operator()(const Vector<T, 2>& direction_and_image, const T& x,
                                          const T& remainder) const {
    const T next = remainder - rule.step * direction_and_image[1];
    return prepend(next, rule(x, direction_and_image[0], next));
  }
};

}  // namespace

template <class T, class Exec>
bool advance_banded(ConjugateDirections<T, Exec>& state, const Banded& form) {
  using Real = real_t<T>;
  const char* const call = "conjugate gradients";
  const Partition* const partition = partition_of(state.x);
  const int place = partition != nullptr ? 1 : 0;  // so that a split axis stays the first
  const auto volume = [&](const Element<T, Exec>& element) {
    auto values = element.local();
    while (values.rank() < most_axes_at_once) values = expand_dims(values, place);
    return values;
  };
  const auto x = volume(state.x);
  const auto remainder = volume(state.remainder);
  const auto direction = volume(state.direction);
  const auto images = experimental::stencil<most_axes_at_once>(
      WithImage<Real>{BandedProduct<Real>::of(form, place)}, direction);
  Halos<Exec> halos(call, partition, form.lines.front().wraps);

  const auto terms = pointwise(call, LookAhead{}, images, remainder);
  const auto [before, curvature, cross, gain] = halos.total(terms, SumOfVectors<4>{}).entries;
  const double weight = structure_of(state.x.space())->flat.constant;
  state.curvature = weight * curvature;
  if (curvature == 0) return false;
  const double step = before / curvature;
  const double after = math::maximum(before - step * (2 * cross - step * gain), 0.0);

  const Move<Real> move{{static_cast<Real>(step), static_cast<Real>(after / before)}};
  halos.assign(pointwise(call, move, images, x, remainder), remainder, x, volume(state.spare));
  std::swap(state.direction, state.spare);
  state.remainder_norm = std::sqrt(weight) * std::sqrt(after);
  return true;
}

#define TENSPACE_INSTANTIATE(T, Exec) \
  template bool advance_banded(ConjugateDirections<T, Exec>&, const Banded&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
