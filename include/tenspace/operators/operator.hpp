#pragma once

#include <optional>

#include <tenspace/operators/detail/operator_node.hpp>

namespace tenspace {
namespace detail {

template <class T, class Exec>
using Input = Tensor<const T, Exec>;

/// A coefficient for entries of type `T`, rounded as they are.
template <class T, Scalar Number>
complex<double> coefficient_for(const Number& number) {
  return convert<complex<double>>(convert<T>(number));
}

}  // namespace detail

/// An operator, linear or not, from a space of `T`s to one of `RangeT`s. An immutable handle that
/// is cheap to copy.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
class AnyOperator {
  static_assert(Floating<T> && Floating<RangeT>, "tenspace: an operator needs floating spaces");

  using Result = Element<RangeT, Exec>;
  using Reversed = AnyOperator<RangeT, Exec, T>;

 public:
  using domain_type = TensorSpace<T, Exec>;
  using range_type = TensorSpace<RangeT, Exec>;

  /// No operator yet, for a member that is assigned later. Using it throws ValueError.
  AnyOperator() = default;

  explicit AnyOperator(detail::OperatorHandle handle) : node_(std::move(handle)) {}

  // No move operations: a moved-from handle would be null.
  AnyOperator(const AnyOperator&) = default;
  AnyOperator& operator=(const AnyOperator&) & = default;
  ~AnyOperator() = default;

  /// The space of the operator's arguments.
  const domain_type& domain() const { return detail::typed<T, Exec>(*node()->domain); }

  /// The space of the operator's values.
  const range_type& range() const { return detail::typed<RangeT, Exec>(*node()->range); }

  /// Whether it is linear over the real numbers, as `real_part` is.
  bool is_linear() const { return node()->is_linear(); }

  /// Whether it is known to be linear up to a constant, so that its derivative is the same
  /// everywhere.
  bool is_affine() const { return node()->is_affine(); }

  /// A(x), in a new element.
  template <Expression X>
  Result operator()(const X& x) const {
    const Result out = range().empty();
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
    detail::require_same_space("operator output", range(), out.space());
    node()->apply(detail::coefficient_for<RangeT>(alpha),
                  raw_of(detail::argument_in("operator argument", domain(), x).local()),
                  detail::coefficient_for<RangeT>(beta), raw_of(out.local()));
  }

  /// The adjoint A*, with ⟨A x, y⟩ = ⟨x, A* y⟩ in the weighted inner products of the two spaces.
  /// Throws ValueError unless A is linear, and SpaceError unless both spaces have weights and
  /// exponent 2.
  Reversed adjoint() const { return Reversed(detail::adjoint_of(node())); }

  /// The conjugate transpose M^H of the operator's matrix. Unlike `adjoint`, it ignores the
  /// weights.
  Reversed conj_transpose() const { return Reversed(detail::conj_transpose_of(node())); }

  /// The inverse operator. Throws ValueError where it has no closed form; see `with_inverse`.
  Reversed inverse() const { return Reversed(detail::inverse_of(node())); }

  /// The Fréchet derivative A′(x), a linear operator. A linear operator is its own derivative.
  template <Expression X>
  AnyOperator derivative(const X& x) const {
    const auto point = detail::erased(detail::argument_in("derivative", domain(), x));
    return AnyOperator(node()->derivative(&point));
  }

  /// The operator norm where it is known in closed form; see also `operator_norm`.
  std::optional<double> known_norm() const {
    return is_linear() ? node()->known_norm() : std::nullopt;
  }

 private:
  friend const detail::OperatorHandle& handle_of(const AnyOperator& op) { return op.node(); }

  const detail::OperatorHandle& node() const {
    if (!node_)
      detail::refuse("operator", "it was default-constructed; assign one before using it");
    return node_;
  }

  detail::OperatorHandle node_;
};

/// The short name of `AnyOperator`, used in signatures.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
using Operator = AnyOperator<T, Exec, RangeT>;

/// Satisfied by an `Operator` of any entry types and backend, and by classes derived from one.
template <class A>
concept Mapping = requires(const A& op) {
  typename A::domain_type;
  typename A::range_type;
  handle_of(op);
};

/// A copy of `op` whose `inverse()` returns `inverse`.
template <class From, class Exec, class To>
Operator<From, Exec, To> with_inverse(const Operator<From, Exec, To>& op,
                                      const Operator<To, Exec, From>& inverse) {
  return Operator<From, Exec, To>(detail::with_inverse_of(handle_of(op), handle_of(inverse)));
}

}  // namespace tenspace
