#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include <tenspace/functionals/functional.hpp>

namespace tenspace {

/// A step size that a user gives: none, one for all terms, or a list with one for each.
class TermSteps {
 public:
  TermSteps() = default;

  // NOLINTBEGIN(google-explicit-constructor): an option takes any of these
  TermSteps(std::nullopt_t /*none*/) {}
  TermSteps(double step) : steps_{step} {}
  TermSteps(std::optional<double> step) : steps_(step ? 1 : 0, step.value_or(0)) {}
  TermSteps(std::initializer_list<double> steps) : steps_(steps) {}
  TermSteps(std::vector<double> steps) : steps_(std::move(steps)) {}
  // NOLINTEND(google-explicit-constructor)

  /// Empty if none is given.
  const std::vector<double>& values() const { return steps_; }

 private:
  std::vector<double> steps_;
};

/// g(L x), as one of several terms of a problem.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
struct Term {
  using Outer = Functional<RangeT, Exec>;

  /// With `other`, g is replaced by its infimal convolution with that. Only `douglas_rachford`
  /// takes it.
  Term(const Outer& outer, const Operator<T, Exec, RangeT>& inner,
       const std::optional<Outer>& other = std::nullopt)
      : g(outer), op(inner), convolved_with(other) {}

  Outer g;
  Operator<T, Exec, RangeT> op;
  std::optional<Outer> convolved_with;
};

namespace detail {

struct ErasedTerm {
  FunctionalHandle g;
  OperatorHandle op;
  FunctionalHandle convolved_with = nullptr;
};

template <class T, class Exec, class RangeT>
std::vector<ErasedTerm> erased_terms(const std::vector<Term<T, Exec, RangeT>>& terms) {
  std::vector<ErasedTerm> all;
  for (const auto& [g, op, other] : terms)
    all.push_back({handle_of(g), handle_of(op), other ? handle_of(*other) : nullptr});
  return all;
}

}  // namespace detail
}  // namespace tenspace
