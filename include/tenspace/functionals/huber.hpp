#pragma once

// Integrals of a function of the pointwise norm |v|: the Huber function, which for γ = 0 is the
// norm itself and gives the group ℓ1 norm.

#include <tenspace/functionals/functional.hpp>

namespace tenspace {

/// Options of `group_l1`.
struct GroupL1Options {
  double exponent = 2;  ///< p of the pointwise p-norm: 2, or 1, which gives `l1`

  /// The number of leading axes that index the components of a point. With 2, the gradients of all
  /// channels of an image share one norm, as in vectorial total variation.
  int component_axes = 1;
};

namespace detail {

/// A point's vector has the entries along the first `component_axes`, which may be none.
FunctionalHandle huber_on(const char* call, const ErasedSpace::Handle& space, double gamma,
                          int component_axes);

template <class T, class Exec>
void require_powers(const char* call, const TensorSpace<T, Exec>& space, int count) {
  require_within(call, "component_axes", count, 1, max_rank);
  for (const auto* level = structure_of(space).get(); count-- > 0; level = level->component.get())
    level->require_power(call);
}

}  // namespace detail

/// The group ℓ1 (mixed ℓ2,1) norm ∫ |v| on a power space, where |v|² = Σ c |v_j|² at each point,
/// with the component weights c. Applied to a gradient, it is the isotropic total variation.
template <class T, class Exec>
Functional<T, Exec> group_l1(const TensorSpace<T, Exec>& space,
                             const GroupL1Options& options = {}) {
  detail::require_powers("group_l1", space, options.component_axes);
  if (options.exponent != 1 && options.exponent != 2) {
    detail::refuse("group_l1", "the exponent must be 1 or 2");
  }
  const int axes = options.exponent == 2 ? options.component_axes : 0;
  return Functional<T, Exec>(detail::huber_on("group_l1", detail::erased(space), 0, axes));
}

/// The Huber loss: ∫ of |x|² / (2 gamma) up to |x| = gamma, and of |x| - gamma / 2 beyond.
template <class T, class Exec>
Functional<T, Exec> huber(const TensorSpace<T, Exec>& space, double gamma) {
  return Functional<T, Exec>(detail::huber_on("huber", detail::erased(space), gamma, 0));
}

/// The Huber loss of the pointwise norm |v| on a power space, where |v|² = Σ c |v_j|² with the
/// component weights c.
template <class T, class Exec>
Functional<T, Exec> group_huber(const TensorSpace<T, Exec>& space, double gamma) {
  detail::require_powers("group_huber", space, 1);
  return Functional<T, Exec>(detail::huber_on("group_huber", detail::erased(space), gamma, 1));
}

}  // namespace tenspace
