#pragma once

#include <tenspace/functionals/any_functional.hpp>
#include <tenspace/operators/any_operator.hpp>

namespace tenspace {

/// g(L x), as one of several terms of a problem.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
struct Term {
  using Outer = AnyFunctional<RangeT, Exec>;

  /// With `other`, g is replaced by its infimal convolution with that. Only `douglas_rachford`
  /// takes it.
  Term(const Outer& outer, const AnyOperator<T, Exec, RangeT>& inner,
       const std::optional<Outer>& other = std::nullopt)
      : g(outer), op(inner), convolved_with(other) {}

  Outer g;
  AnyOperator<T, Exec, RangeT> op;
  std::optional<Outer> convolved_with;
};

}  // namespace tenspace
