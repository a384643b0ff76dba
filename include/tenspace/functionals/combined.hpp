#pragma once

// Functionals made of several, or of one and an operator.

#include <tenspace/functionals/functional.hpp>

namespace tenspace {
namespace detail {

FunctionalHandle sum_of(const FunctionalHandle& f, const FunctionalHandle& g);
FunctionalHandle composition_of(const FunctionalHandle& f, const OperatorHandle& op);
FunctionalHandle separable_on(const ErasedSpace::Handle& product,
                              const std::vector<FunctionalHandle>& parts);
FunctionalHandle quadratic_form_of(const OperatorHandle& op);

}  // namespace detail

/// x ↦ f(x) + g(x). It has a proximal if one of them is a square, or if one is a box and the other
/// acts on single entries.
template <class T, class Exec>
Functional<T, Exec> operator+(const Functional<T, Exec>& f, const Functional<T, Exec>& g) {
  return Functional<T, Exec>(detail::sum_of(handle_of(f), handle_of(g)));
}

/// x ↦ f(A(x)). It has a proximal if f is a square and A a multiplication, or if A A* is a multiple
/// of the identity, as for a unitary transform. A may have a shift.
template <class From, class To, class Exec>
Functional<From, Exec> operator*(const Functional<To, Exec>& f,
                                 const Operator<From, Exec, To>& op) {
  return Functional<From, Exec>(detail::composition_of(handle_of(f), handle_of(op)));
}

/// x ↦ Σ f_j(x_j) on a given product, which may have weights.
template <class T, class Exec>
Functional<T, Exec> separable_sum(
    const TensorSpace<T, Exec>& product,
    const std::type_identity_t<std::vector<Functional<T, Exec>>>& parts) {
  std::vector<detail::FunctionalHandle> nodes;
  for (const auto& f : parts) nodes.push_back(handle_of(f));
  return Functional<T, Exec>(detail::separable_on(detail::erased(product), nodes));
}

/// x ↦ Σ f_j(x_j) on the plain product of their spaces. They come in a vector, or one by one.
template <class T, class Exec>
Functional<T, Exec> separable_sum(const std::vector<Functional<T, Exec>>& parts) {
  std::vector<TensorSpace<T, Exec>> spaces;
  for (const auto& f : parts) spaces.push_back(f.space());
  return separable_sum(product_space(spaces), parts);
}

template <class T, class Exec, Objective... Rest>
Functional<T, Exec> separable_sum(const Functional<T, Exec>& first, const Rest&... rest) {
  return separable_sum(std::vector<Functional<T, Exec>>{first, rest...});
}

/// Re⟨x, A x⟩, for a positive A. Add the other terms with `.tilted(b) + k`. Its proximal and
/// conjugate solve by conjugate gradients, to the precision of the entries.
template <class T, class Exec>
Functional<T, Exec> quadratic_form(const Operator<T, Exec>& op) {
  return Functional<T, Exec>(detail::quadratic_form_of(handle_of(op)));
}

}  // namespace tenspace
