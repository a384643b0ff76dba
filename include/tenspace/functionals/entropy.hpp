#pragma once

// The Kullback-Leibler divergence, in each of its two arguments.

#include <tenspace/functionals/detail/datum.hpp>
#include <tenspace/functionals/functional.hpp>

namespace tenspace {
namespace detail {

enum class Entropy { kullback_leibler, cross_entropy };

FunctionalHandle entropy_on(const char* call, const ErasedSpace::Handle& space, Entropy kind,
                            const Datum& datum);

template <class T, class Exec, ExpressionOrScalar X>
Functional<T, Exec> entropy(const char* call, const TensorSpace<T, Exec>& space, Entropy kind,
                            const X& data) {
  static_assert(std::floating_point<T>, "tenspace: an entropy needs a real space");
  const auto g = datum_in(call, space, data);
  if (!holds_everywhere(call, space, g >= T(0)))
    refuse(call, "the data must not be negative or NaN");
  return Functional<T, Exec>(entropy_on(call, erased(space), kind, erased_datum(g)));
}

}  // namespace detail

/// The Kullback-Leibler divergence ∫ x - g + g log(g / x): the data term for Poisson counts g with
/// means x. The `data` g ≥ 0 is a number, or an Element, which is shared. 0 log 0 is 0.
template <class T, class Exec, ExpressionOrScalar X = int>
auto kullback_leibler(const TensorSpace<T, Exec>& space, const X& data = 1) {
  return detail::entropy("kullback_leibler", space, detail::Entropy::kullback_leibler, data);
}

/// The relative entropy ∫ g - x + x log(x / g), which is `kullback_leibler` with its arguments
/// swapped. The `data` g ≥ 0 is a number, or an Element, which is shared. 0 log 0 is 0.
template <class T, class Exec, ExpressionOrScalar X = int>
auto kl_cross_entropy(const TensorSpace<T, Exec>& space, const X& data = 1) {
  return detail::entropy("kl_cross_entropy", space, detail::Entropy::cross_entropy, data);
}

}  // namespace tenspace
