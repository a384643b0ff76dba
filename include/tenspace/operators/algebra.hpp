#pragma once

// Operator algebra. Each function throws SpaceError unless the domains and ranges match.

#include <tenspace/operators/diagonal.hpp>

namespace tenspace {
namespace detail {

OperatorHandle sum_of(const OperatorHandle& a, const OperatorHandle& b);
OperatorHandle composition_of(const OperatorHandle& outer, const OperatorHandle& inner);
OperatorHandle entrywise_product_of(const OperatorHandle& a, const OperatorHandle& b);

/// x ↦ x + sign shift.
OperatorHandle translation_by(const ErasedElement& shift, double sign);

template <class From, class Exec, class To, Expression X>
Operator<From, Exec, To> shifted(const Operator<From, Exec, To>& op, const X& shift, double sign) {
  const ErasedElement values = erased(argument_in("shifting an operator", op.range(), shift));
  return Operator<From, Exec, To>(composition_of(translation_by(values, sign), handle_of(op)));
}

}  // namespace detail

/// The sum x ↦ A(x) + B(x).
template <class From, class Exec, class To>
Operator<From, Exec, To> operator+(const Operator<From, Exec, To>& a,
                                   const Operator<From, Exec, To>& b) {
  return Operator<From, Exec, To>(detail::sum_of(handle_of(a), handle_of(b)));
}

/// Does not compile: the terms of a sum are both real or both complex.
template <class From, class To, class OtherFrom, class OtherTo, class Exec>
  requires(!std::same_as<From, OtherFrom> || !std::same_as<To, OtherTo>)
auto operator+(const Operator<From, Exec, To>& a, const Operator<OtherFrom, Exec, OtherTo>& /*b*/) {
  static_assert(detail::never<To>,
                "tenspace: these operators differ in their entry types; compose the real one with "
                "ts::complex_embedding, or the complex one with ts::real_part");
  return a;
}

/// The composition x ↦ A(B(x)).
template <class From, class Middle, class To, class Exec>
Operator<From, Exec, To> operator*(const Operator<Middle, Exec, To>& a,
                                   const Operator<From, Exec, Middle>& b) {
  return Operator<From, Exec, To>(detail::composition_of(handle_of(a), handle_of(b)));
}

/// The scalar multiple x ↦ factor A(x). To get A(factor x), compose with `scaling`.
template <Scalar Factor, class From, class Exec, class To>
Operator<From, Exec, To> operator*(const Factor& factor, const Operator<From, Exec, To>& a) {
  return scaling(a.range(), factor) * a;
}

/// x ↦ v A(x), entry by entry. For A(v x), compose with `multiplication`.
template <Expression X, class From, class Exec, class To>
Operator<From, Exec, To> operator*(const X& v, const Operator<From, Exec, To>& a) {
  return multiplication(detail::argument_in("v * A", a.range(), v)) * a;
}

/// x ↦ -A(x).
template <Mapping A>
auto operator-(const A& a) {
  return -1 * a;
}

/// The difference x ↦ A(x) - B(x).
template <Mapping A, Mapping B>
auto operator-(const A& a, const B& b) {
  return a + -b;
}

/// The affine x ↦ A(x) + v. An Element is shared, not copied.
template <Mapping A, Expression X>
auto operator+(const A& a, const X& v) {
  return detail::shifted(a, v, 1);
}

/// The affine x ↦ A(x) - v. An Element is shared, not copied.
template <Mapping A, Expression X>
auto operator-(const A& a, const X& v) {
  return detail::shifted(a, v, -1);
}

/// The Hadamard product x ↦ A(x) B(x), entry by entry.
template <class From, class Exec, class To>
Operator<From, Exec, To> entrywise_product(const Operator<From, Exec, To>& a,
                                           const Operator<From, Exec, To>& b) {
  return Operator<From, Exec, To>(detail::entrywise_product_of(handle_of(a), handle_of(b)));
}

}  // namespace tenspace
