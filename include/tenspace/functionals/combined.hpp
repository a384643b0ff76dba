#pragma once

// Sums of functionals, compositions with an operator, and quadratic forms.

#include <tenspace/functionals/functional.hpp>

namespace tenspace {
namespace detail {

FunctionalHandle sum_of(const FunctionalHandle& f, const FunctionalHandle& g);
FunctionalHandle composition_of(const FunctionalHandle& f, const OperatorHandle& op);
FunctionalHandle separable_on(const ErasedSpace::Handle& product,
                              const std::vector<FunctionalHandle>& parts);
FunctionalHandle quadratic_form_of(const OperatorHandle& op);

}  // namespace detail

/// The sum x ↦ f(x) + g(x). It has a proximal operator if one summand is a squared norm, or if one
/// is a box constraint and the other is separable over the entries.
template <class T, class Exec>
Functional<T, Exec> operator+(const Functional<T, Exec>& f, const Functional<T, Exec>& g) {
  return Functional<T, Exec>(detail::sum_of(handle_of(f), handle_of(g)));
}

/// Does not compile: the terms of a sum are both real or both complex.
template <class T, class Other, class Exec>
  requires(!std::same_as<T, Other>)
auto operator+(const Functional<T, Exec>& f, const Functional<Other, Exec>& /*g*/) {
  static_assert(detail::never<T>,
                "tenspace: these functionals differ in their entry types; compose the complex one "
                "with ts::complex_embedding, or the real one with ts::real_part");
  return f;
}

/// The composition x ↦ f(A(x)). It has a proximal operator if f is a squared norm and A is
/// diagonal, or if A A* is a multiple of the identity (a tight frame, such as a unitary transform).
/// A may be affine.
template <class From, class To, class Exec>
Functional<From, Exec> operator*(const Functional<To, Exec>& f,
                                 const Operator<From, Exec, To>& op) {
  return Functional<From, Exec>(detail::composition_of(handle_of(f), handle_of(op)));
}

/// The separable sum x ↦ Σ f_j(x_j) on a given product space, which may have weights.
template <class T, class Exec>
Functional<T, Exec> separable_sum(
    const TensorSpace<T, Exec>& product,
    const std::type_identity_t<std::vector<Functional<T, Exec>>>& parts) {
  std::vector<detail::FunctionalHandle> nodes;
  for (const auto& f : parts) nodes.push_back(handle_of(f));
  return Functional<T, Exec>(detail::separable_on(detail::erased(product), nodes));
}

/// The separable sum x ↦ Σ f_j(x_j) on the unweighted product of the functionals' spaces.
template <class T, class Exec>
Functional<T, Exec> separable_sum(const std::vector<Functional<T, Exec>>& parts) {
  std::vector<TensorSpace<T, Exec>> spaces;
  for (const auto& f : parts) spaces.push_back(f.space());
  return separable_sum(product_space(spaces), parts);
}

/// The separable sum x ↦ Σ f_j(x_j) of the arguments, on the unweighted product of their spaces.
template <class T, class Exec, Objective... Rest>
Functional<T, Exec> separable_sum(const Functional<T, Exec>& first, const Rest&... rest) {
  return separable_sum(std::vector<Functional<T, Exec>>{first, rest...});
}

/// The quadratic form Re⟨x, A x⟩, for a positive A. Add linear and constant terms with
/// `.tilted(b) + k`. Its proximal operator and convex conjugate solve a linear system by conjugate
/// gradients, to the precision of the entries.
template <class T, class Exec>
Functional<T, Exec> quadratic_form(const Operator<T, Exec>& op) {
  return Functional<T, Exec>(detail::quadratic_form_of(handle_of(op)));
}

}  // namespace tenspace
