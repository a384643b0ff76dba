#pragma once

// Diagonal operators, which multiply each entry by a number.

#include <tenspace/array/detail/operands.hpp>
#include <tenspace/operators/operator.hpp>

namespace tenspace {
namespace detail {

OperatorHandle scaling_by(const ErasedSpace::Handle& space, complex<double> factor);
OperatorHandle zero_between(const ErasedSpace::Handle& domain, const ErasedSpace::Handle& range);

/// x ↦ op(x, ..., x), for an `op` on a power space.
OperatorHandle on_copies(const OperatorHandle& op);

/// `factors` broadcast to this rank's slab.
OperatorHandle multiplication_by(const ErasedSpace::Handle& space, const RawTensor& factors);

}  // namespace detail

/// x ↦ factor x.
template <class T, class Exec, Scalar Factor>
Operator<T, Exec> scaling(const TensorSpace<T, Exec>& space, const Factor& factor) {
  return Operator<T, Exec>(
      detail::scaling_by(detail::erased(space), detail::coefficient_for<T>(factor)));
}

/// x ↦ x.
template <class T, class Exec>
Operator<T, Exec> identity(const TensorSpace<T, Exec>& space) {
  return scaling(space, 1);
}

/// x ↦ 0.
template <class From, class To, class Exec>
Operator<From, Exec, To> zero_operator(const TensorSpace<From, Exec>& domain,
                                       const TensorSpace<To, Exec>& range) {
  return Operator<From, Exec, To>(
      detail::zero_between(detail::erased(domain), detail::erased(range)));
}

/// x ↦ factors x, entry by entry. The factors broadcast to the space's shape. If they have one
/// more axis in front, as the sensitivities of coils do, the range is that power of the space. A
/// Tensor or an Element with the space's entry type is shared, not copied.
template <class T, class Exec, Expression X>
Operator<T, Exec> multiplication(const TensorSpace<T, Exec>& space, const X& factors) {
  const char* const call = "multiplication";
  if (factors.shape().rank() == space.rank() + 1) {
    const auto on_power = multiplication(power_space(space, factors.shape()[0]), factors);
    return Operator<T, Exec>(detail::on_copies(handle_of(on_power)));
  }
  detail::require_broadcastable(call, factors.shape(), space.shape());
  const auto own = detail::local_slab_as<T, Exec>(call, detail::partition_of(space), factors);
  return Operator<T, Exec>(detail::multiplication_by(detail::erased(space), raw_of(own)));
}

/// x ↦ factors x, in the factors' own space.
template <class T, class Exec>
Operator<T, Exec> multiplication(const Element<T, Exec>& factors) {
  return multiplication(factors.space(), factors);
}

}  // namespace tenspace
