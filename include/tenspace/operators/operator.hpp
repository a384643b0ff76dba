#pragma once

// An operator is two spaces and an action. The action knows nothing of weights or aliasing:
//
//   multiply(alpha, x, beta, y)                  y = alpha A(x) + beta y
//   multiply_conj_transpose(alpha, x, beta, y)   y = alpha M^H x + beta y, if A is the matrix M
//
// on tensors that do not overlap, where beta = 0 does not read y. It may also offer
//
//   derivative(x)            if it is not linear; `is_linear()` and `is_affine()` may then say more
//   inverse(domain, range)
//   spectral_norm()          of M; or `known_norm()`, in the spaces' own norms
//   reads(array)             whether it holds data there
//   visit_local(visitor)     see local.hpp
//   banded()                 see line_matrix.hpp

#include <optional>

#include <tenspace/operators/line_matrix.hpp>
#include <tenspace/space/element.hpp>

namespace tenspace {

template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
class AnyOperator;

namespace detail {

// These three are in reversed.hpp.

template <class From, class To, class Exec>
struct ConjTransposed;

template <class From, class To, class Exec>
struct Adjoint;

template <class From, class To, class Exec>
struct Invertible;

template <class T, class Exec>
using Input = Tensor<const T, Exec>;

/// Whether an action or a functional's definition holds data in the memory of `array`.
template <class Holder>
bool reads(const Holder& holder, const RawTensor& array) {
  if constexpr (requires { holder.reads(array); }) {
    return holder.reads(array);
  } else {
    return false;
  }
}

template <class Action>
std::optional<Banded> banded([[maybe_unused]] const Action& action) {
  if constexpr (requires { action.banded(); }) {
    return action.banded();
  } else {
    return std::nullopt;
  }
}

/// The c in A* = c M^H, if the weights of both spaces are constant and give inner products.
template <class Domain, class Range>
std::optional<double> adjoint_factor(const Domain& domain, const Range& range) {
  const auto& from = *structure_of(domain);
  const auto& to = *structure_of(range);
  if (!from.has_inner_product() || !to.has_inner_product()) return std::nullopt;
  if (!from.flat.is_constant() || !to.flat.is_constant()) return std::nullopt;
  return to.flat.constant / from.flat.constant;
}

template <class A>
void require_linear(const char* call, const A& op) {
  if (!op.is_linear()) refuse(call, "this operator is not linear; take its derivative(x)");
}

/// `y = alpha v + beta y`, where `overwrite(v)` sets the contiguous tensor `v`.
template <class T, class Exec, class Overwrite>
void accumulate_from(const char* call, const T& alpha, const Overwrite& overwrite, const T& beta,
                     const Tensor<T, Exec>& y) {
  const auto values = beta == T(0) && y.is_contiguous() ? y : empty<T, Exec>(y.shape());
  overwrite(values);
  combine<T, Exec>(call, alpha, values, beta, y, y);
}

template <class T, class Exec>
Input<T, Exec> contiguous(const Input<T, Exec>& x) {
  return x.is_contiguous() ? x : Input<T, Exec>(x.copy());
}

}  // namespace detail

/// A map from a space of `From`s to one of `To`s. Name it with `auto`, or as an `AnyOperator`.
template <class From, class To, class Exec, class Action>
class Operator {
  static_assert(Floating<From> && Floating<To>, "tenspace: an operator needs floating spaces");
  using Result = Element<To, Exec>;
  using Erased = AnyOperator<From, Exec, To>;
  using Reversed = AnyOperator<To, Exec, From>;

  static constexpr bool has_derivative =
      requires(const Action& action, const Element<From, Exec>& x) { action.derivative(x); };

 public:
  using domain_type = TensorSpace<From, Exec>;
  using range_type = TensorSpace<To, Exec>;

  Operator(const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range, Action action)
      : domain_(domain), range_(range), action_(std::move(action)) {}

  /// The space of its arguments.
  const domain_type& domain() const { return domain_; }
  /// The space of its values.
  const range_type& range() const { return range_; }

  /// Over the real numbers, so that `real_part` counts.
  bool is_linear() const {
    if constexpr (requires { action_.is_linear(); }) {
      return action_.is_linear();
    } else {
      return !has_derivative;
    }
  }

  /// Whether it is known to be linear up to a constant, so that its derivative is the same
  /// everywhere.
  bool is_affine() const {
    if constexpr (requires { action_.is_affine(); }) {
      return action_.is_affine();
    } else {
      return is_linear();
    }
  }

  /// A(x), in a new element.
  template <Expression X>
  Result operator()(const X& x) const {
    const Result out = range_.empty();
    apply(x, out);
    return out;
  }

  /// `out = A(x)`. The output may overlap `x` and the operator's own data.
  template <Expression X>
  void apply(const X& x, const Result& out) const {
    apply(1, x, 0, out);
  }

  /// `out = alpha A(x) + beta out`. A `beta` of 0 does not read `out`.
  template <Scalar Alpha, Expression X, Scalar Beta>
  void apply(const Alpha& alpha, const X& x, const Beta& beta, const Result& out) const {
    detail::require_same_space("operator output", range_, out.space());
    multiply(detail::convert<To>(alpha),
             detail::argument_in("operator argument", domain_, x).local(),
             detail::convert<To>(beta), out.local());
  }

  /// The A* with ⟨A x, y⟩ = ⟨x, A* y⟩ in the two spaces' own inner products. Throws ValueError
  /// unless A is linear, and SpaceError unless both spaces have weights and exponent 2.
  Reversed adjoint() const {
    detail::require_linear("adjoint", *this);
    structure_of(domain_)->require_inner_product("adjoint");
    structure_of(range_)->require_inner_product("adjoint");
    return {range_, domain_, detail::Adjoint<From, To, Exec>{*this}};
  }

  /// The plain M^H, which ignores the weights.
  Reversed conj_transpose() const {
    detail::require_linear("conj_transpose", *this);
    return {range_, domain_, detail::ConjTransposed<From, To, Exec>{*this}};
  }

  /// Throws ValueError where there is no formula for it.
  Reversed inverse() const {
    if constexpr (requires { action_.inverse(domain_, range_); }) {
      return {range_, domain_,
              detail::Invertible<To, From, Exec>{action_.inverse(domain_, range_), *this}};
    } else {
      detail::refuse("inverse", "this operator has no known inverse");
    }
  }

  /// The linear operator A′(x). A linear operator is its own.
  template <Expression X>
  Erased derivative(const X& x) const {
    [[maybe_unused]] const auto point = detail::argument_in("derivative", domain_, x);
    if constexpr (has_derivative) {
      if (!is_linear()) return action_.derivative(point);
    }
    return *this;
  }

  /// The operator norm where it is known in closed form; see also `operator_norm`.
  std::optional<double> known_norm() const {
    if (!is_linear()) return std::nullopt;
    if constexpr (requires { action_.known_norm(); }) {
      return action_.known_norm();
    } else if constexpr (requires { action_.spectral_norm(); }) {
      const auto factor = detail::adjoint_factor(domain_, range_);
      const std::optional<double> plain = factor ? action_.spectral_norm() : std::nullopt;
      return plain && factor ? std::optional(*plain * std::sqrt(*factor)) : std::nullopt;
    } else {
      return std::nullopt;
    }
  }

 private:
  friend const Action& action_of(const Operator& op) { return op.action_; }

  void multiply(const To& alpha, const Tensor<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    if (shares_memory(x, y) || detail::reads(action_, raw_of(y))) {
      const auto apart = empty<To, Exec>(y.shape());
      action_.multiply(alpha, x, To(0), apart);
      detail::combine<To, Exec>("operator", To(1), apart, beta, y, y);
    } else {
      action_.multiply(alpha, x, beta, y);
    }
  }

  domain_type domain_;
  range_type range_;
  Action action_;
};

/// Any `Operator`, an `AnyOperator` too.
template <class A>
concept Mapping = requires(const A& op) {
  typename A::domain_type;
  typename A::range_type;
  action_of(op);
};

}  // namespace tenspace
