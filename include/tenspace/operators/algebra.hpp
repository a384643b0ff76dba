#pragma once

// Operators made of others. Each is an AnyOperator, and throws SpaceError unless its pieces fit.

#include <tenspace/operators/diagonal.hpp>

namespace tenspace {
namespace detail {

/// What an action in terms of two operators passes on.
template <class A, class B>
struct Joins {
  A first;
  B second;

  bool reads(const RawTensor& array) const {
    return action_of(first).reads(array) || action_of(second).reads(array);
  }
};

template <class From, class To, class Exec>
struct OperatorSum : Joins<AnyOperator<From, Exec, To>, AnyOperator<From, Exec, To>> {
  void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    action_of(this->first).multiply(alpha, x, beta, y);
    action_of(this->second).multiply(alpha, x, To(1), y);
  }

  void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    action_of(this->first).multiply_conj_transpose(alpha, x, beta, y);
    action_of(this->second).multiply_conj_transpose(alpha, x, From(1), y);
  }

  bool is_linear() const { return this->first.is_linear() && this->second.is_linear(); }
  bool is_affine() const { return this->first.is_affine() && this->second.is_affine(); }

  AnyOperator<From, Exec, To> derivative(const Element<From, Exec>& x) const {
    return this->first.derivative(x) + this->second.derivative(x);
  }

  std::optional<Banded> banded() const {
    return banded_sum(action_of(this->first).banded(), action_of(this->second).banded());
  }
};

/// `second` after `first`.
template <class From, class Middle, class To, class Exec>
struct Composition : Joins<AnyOperator<From, Exec, Middle>, AnyOperator<Middle, Exec, To>> {
  void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    const auto middle = this->first.range().empty().local();
    action_of(this->first).multiply(Middle(1), x, Middle(0), middle);
    action_of(this->second).multiply(alpha, middle, beta, y);
  }

  void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    const auto middle = this->first.range().empty().local();
    action_of(this->second).multiply_conj_transpose(Middle(1), x, Middle(0), middle);
    action_of(this->first).multiply_conj_transpose(alpha, middle, beta, y);
  }

  bool is_linear() const { return this->first.is_linear() && this->second.is_linear(); }
  bool is_affine() const { return this->first.is_affine() && this->second.is_affine(); }

  AnyOperator<From, Exec, To> derivative(const Element<From, Exec>& x) const {
    const auto& outer = this->second;
    return (outer.is_linear() ? outer : outer.derivative(this->first(x))) *
           this->first.derivative(x);
  }

  template <class... Spaces>
  AnyOperator<To, Exec, From> inverse(const Spaces&... /*spaces*/) const {
    return this->first.inverse() * this->second.inverse();
  }
};

/// A composition with a scaling that needs no pass of its own.
template <class From, class To, class Exec>
struct Multiple : Wraps<From, To, Exec> {
  To factor;

  void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    this->action().multiply(alpha * factor, x, beta, y);
  }

  void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    if (math::imag(factor) == 0) {
      return this->action().multiply_conj_transpose(alpha * convert<From>(math::real(factor)), x,
                                                    beta, y);
    }
    // A complex factor does not commute with an operator that is linear only over the reals.
    const auto scaled = empty<To, Exec>(x.shape());
    combine<To, Exec>("adjoint", math::conj(factor), x, To(0), x, scaled);
    this->action().multiply_conj_transpose(alpha, scaled, beta, y);
  }

  AnyOperator<From, Exec, To> derivative(const Element<From, Exec>& x) const {
    return factor * this->inner.derivative(x);
  }

  std::optional<Banded> banded() const {
    if (math::imag(factor) != 0) return std::nullopt;
    return banded_multiple(math::real(factor), this->action().banded());
  }

  std::optional<double> known_norm() const {
    const auto norm = this->inner.known_norm();
    return norm ? std::optional(*norm * math::absolute(factor)) : std::nullopt;
  }

  AnyOperator<To, Exec, From> inverse(const TensorSpace<From, Exec>& /*domain*/,
                                      const TensorSpace<To, Exec>& range) const {
    return this->inner.inverse() * scaling(range, factor).inverse();
  }
};

/// A(x) + sign shift.
template <class From, class To, class Exec>
struct Shifted : Wraps<From, To, Exec> {
  Input<To, Exec> shift;
  real_t<To> sign;

  void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    this->action().multiply(alpha, x, beta, y);
    combine<To, Exec>("shifted operator", sign * alpha, shift, To(1), y, y);
  }

  static bool is_linear() { return false; }

  bool reads(const RawTensor& array) const {
    return shares_memory(raw_of(shift), array) || this->action().reads(array);
  }

  AnyOperator<From, Exec, To> derivative(const Element<From, Exec>& x) const {
    return this->inner.derivative(x);
  }

  AnyOperator<To, Exec, From> inverse(const TensorSpace<From, Exec>& /*domain*/,
                                      const TensorSpace<To, Exec>& range) const {
    return this->inner.inverse() *
           Operator(range, range, Shifted<To, To, Exec>{{identity(range)}, shift, -sign});
  }
};

template <class From, class To, class Exec>
struct EntrywiseProduct : Joins<AnyOperator<From, Exec, To>, AnyOperator<From, Exec, To>> {
  void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    const auto value_of = [&](const AnyOperator<From, Exec, To>& op) {
      const auto value = empty<To, Exec>(y.shape());
      action_of(op).multiply(To(1), x, To(0), value);
      return value;
    };
    Factors<To, Exec>::multiply(alpha, value_of(this->first), Conjugated::no,
                                value_of(this->second), beta, y);
  }

  AnyOperator<From, Exec, To> derivative(const Element<From, Exec>& x) const {
    return this->second(x) * this->first.derivative(x) +
           this->first(x) * this->second.derivative(x);
  }
};

template <class From, class To, class Exec, class A, Expression X>
AnyOperator<From, Exec, To> shifted(const Operator<From, To, Exec, A>& op, const X& shift,
                                    real_t<To> sign) {
  const auto values = argument_in("shifting an operator", op.range(), shift).local();
  return {op.domain(), op.range(), Shifted<From, To, Exec>{{op}, values, sign}};
}

}  // namespace detail

/// x ↦ A(x) + B(x).
template <class From, class To, class Exec, class A, class B>
AnyOperator<From, Exec, To> operator+(const Operator<From, To, Exec, A>& a,
                                      const Operator<From, To, Exec, B>& b) {
  detail::require_same_space("A + B (the domains)", a.domain(), b.domain());
  detail::require_same_space("A + B (the ranges)", a.range(), b.range());
  return {a.domain(), a.range(), detail::OperatorSum<From, To, Exec>{{a, b}}};
}

/// The composition x ↦ A(B(x)).
template <class From, class Middle, class To, class Exec, class A, class B>
AnyOperator<From, Exec, To> operator*(const Operator<Middle, To, Exec, A>& a,
                                      const Operator<From, Middle, Exec, B>& b) {
  detail::require_same_space("A * B (the domain of A and the range of B)", a.domain(), b.range());
  return {b.domain(), a.range(), detail::Composition<From, Middle, To, Exec>{{b, a}}};
}

/// x ↦ factor A(x). For A(factor x), compose with `scaling`.
template <Scalar Factor, class From, class To, class Exec, class A>
AnyOperator<From, Exec, To> operator*(const Factor& factor, const Operator<From, To, Exec, A>& a) {
  return {a.domain(), a.range(),
          detail::Multiple<From, To, Exec>{{a}, detail::convert<To>(factor)}};
}

/// x ↦ v A(x), entry by entry. For A(v x), compose with `multiplication`.
template <Expression X, class From, class To, class Exec, class A>
AnyOperator<From, Exec, To> operator*(const X& v, const Operator<From, To, Exec, A>& a) {
  return multiplication(detail::argument_in("v * A", a.range(), v)) * a;
}

/// x ↦ -A(x).
template <Mapping A>
auto operator-(const A& a) {
  return -1 * a;
}

template <Mapping A, Mapping B>
auto operator-(const A& a, const B& b) {
  return a + -b;
}

/// The affine x ↦ A(x) + v. An Element is shared, not copied.
template <Mapping A, Expression X>
auto operator+(const A& a, const X& v) {
  return detail::shifted(a, v, 1);
}

template <Mapping A, Expression X>
auto operator-(const A& a, const X& v) {
  return detail::shifted(a, v, -1);
}

/// x ↦ A(x) B(x), entry by entry.
template <class From, class To, class Exec, class A, class B>
AnyOperator<From, Exec, To> entrywise_product(const Operator<From, To, Exec, A>& a,
                                              const Operator<From, To, Exec, B>& b) {
  detail::require_same_space("entrywise_product (the domains)", a.domain(), b.domain());
  detail::require_same_space("entrywise_product (the ranges)", a.range(), b.range());
  return {a.domain(), a.range(), detail::EntrywiseProduct<From, To, Exec>{{a, b}}};
}

}  // namespace tenspace
