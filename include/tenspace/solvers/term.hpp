#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include <tenspace/functionals/functional.hpp>

namespace tenspace {

/// The step sizes σ of a solver's terms: none, one for all terms, or a list with one for each.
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

  /// The step sizes as a list, which is empty if none is given.
  const std::vector<double>& values() const { return steps_; }

 private:
  std::vector<double> steps_;
};

/// One term g(L x) of a problem f(x) + Σ g_i(L_i x).
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
struct Term {
  using Outer = Functional<RangeT, Exec>;

  /// Makes the term `outer(inner(x))`. With `other`, g is replaced by the infimal convolution of
  /// `outer` and `other`, which only `douglas_rachford` supports.
  Term(const Outer& outer, const Operator<T, Exec, RangeT>& inner,
       const std::optional<Outer>& other = std::nullopt)
      : g(outer), op(inner), convolved_with(other) {}

  /// Does not compile: the terms of one list are all real or all complex.
  template <class Other, class OtherRange>
    requires(!std::same_as<Other, RangeT> || !std::same_as<OtherRange, RangeT>)
  Term(const Functional<Other, Exec>& /*outer*/, const Operator<T, Exec, OtherRange>& /*inner*/) {
    static_assert(detail::never<Other>,
                  "tenspace: the terms of one list must all be real or all complex; write a real "
                  "term on its complex_space() after ts::complex_embedding, and name the list "
                  "std::vector<ts::Term<T, Exec, ts::complex<T>>>");
  }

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
