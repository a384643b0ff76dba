#pragma once

#include <tenspace/operators/diagonal.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace {
namespace detail {

// The derivatives of the library's functions, as expressions.

// clang-format off
template <class X> auto derivative(op::positive /*f*/, const X& x) { return ones_like(x); }
template <class X> auto derivative(op::negative /*f*/, const X& x) { return -ones_like(x); }
template <class X> auto derivative(op::deg2rad /*f*/, const X& x) {
  return full_like(x, math::pi / 180);
}
template <class X> auto derivative(op::rad2deg /*f*/, const X& x) {
  return full_like(x, 180 / math::pi);
}
template <class X> auto derivative(op::square /*f*/, const X& x) { return 2 * x; }
template <class X> auto derivative(op::reciprocal /*f*/, const X& x) {
  return -square(reciprocal(x));
}
template <class X> auto derivative(op::sqrt /*f*/, const X& x) { return 0.5 / sqrt(x); }
template <class X> auto derivative(op::exp /*f*/, const X& x) { return exp(x); }
template <class X> auto derivative(op::exp2 /*f*/, const X& x) { return math::ln2 * exp2(x); }
template <class X> auto derivative(op::expm1 /*f*/, const X& x) { return exp(x); }
template <class X> auto derivative(op::log /*f*/, const X& x) { return 1 / x; }
template <class X> auto derivative(op::log2 /*f*/, const X& x) { return math::log2e / x; }
template <class X> auto derivative(op::log10 /*f*/, const X& x) { return math::log10e / x; }
template <class X> auto derivative(op::log1p /*f*/, const X& x) { return 1 / (1 + x); }
template <class X> auto derivative(op::sin /*f*/, const X& x) { return cos(x); }
template <class X> auto derivative(op::cos /*f*/, const X& x) { return -sin(x); }
template <class X> auto derivative(op::tan /*f*/, const X& x) { return 1 / square(cos(x)); }
template <class X> auto derivative(op::sinh /*f*/, const X& x) { return cosh(x); }
template <class X> auto derivative(op::cosh /*f*/, const X& x) { return sinh(x); }
template <class X> auto derivative(op::tanh /*f*/, const X& x) { return square(1 / cosh(x)); }
template <class X> auto derivative(op::arcsin /*f*/, const X& x) {
  return 1 / sqrt((1 - x) * (1 + x));
}
template <class X> auto derivative(op::arccos /*f*/, const X& x) {
  return -1 / sqrt((1 - x) * (1 + x));
}
template <class X> auto derivative(op::arctan /*f*/, const X& x) { return 1 / (1 + square(x)); }
template <class X> auto derivative(op::arcsinh /*f*/, const X& x) {
  return 1 / sqrt(1 + square(x));
}
template <class X> auto derivative(op::arccosh /*f*/, const X& x) {
  return 1 / (sqrt(x - 1) * sqrt(x + 1));
}
template <class X> auto derivative(op::arctanh /*f*/, const X& x) {
  return 1 / ((1 - x) * (1 + x));
}
// clang-format on

template <class F>
auto as_function(const F& functor) {
  return entrywise(functor);
}

template <class F>
auto as_function(const EntrywiseFunction<F>& function) {
  return function;
}

/// `values(x)` and `derivatives(x)` make expressions of a tensor.
template <class T, class Exec, class Values, class Derivatives>
auto operator_of_expressions(const TensorSpace<T, Exec>& space, const Values& values,
                             const Derivatives& derivatives) {
  return nonlinear_operator(space, space,
                            on_slabs([values](const Input<T, Exec>& x, const Tensor<T, Exec>& out) {
                              out.assign(values(x));
                            }),
                            [derivatives](const Element<T, Exec>& x) {
                              const auto factors = x.space().empty();
                              factors.local().assign(derivatives(x.local()));
                              return multiplication(factors);
                            });
}

}  // namespace detail

/// x ↦ function(x), for one of the library's analytic functions: `entrywise_operator(X, ts::sin)`.
template <class T, class Exec, class Op>
auto entrywise_operator(const TensorSpace<T, Exec>& space,
                        const EntrywiseFunction<detail::Promoting<Op>>& function) {
  static_assert(
      requires(const Tensor<T, Exec>& x) { detail::derivative(Op{}, x); },
      "tenspace: the derivative of this function is not known; give it as a third argument");
  return detail::operator_of_expressions(
      space, function, [](const Tensor<T, Exec>& x) { return detail::derivative(Op{}, x); });
}

/// x ↦ function(x), entry by entry, given a scalar function and its derivative. Each is a library
/// function, or a functor of the kind that `map` takes. For complex entries the function must be
/// analytic.
template <class T, class Exec, class F, class Derivative>
auto entrywise_operator(const TensorSpace<T, Exec>& space, const F& function,
                        const Derivative& derivative) {
  return detail::operator_of_expressions(space, detail::as_function(function),
                                         detail::as_function(derivative));
}

/// x ↦ x to the `exponent`, entry by entry.
template <class T, class Exec>
auto power_operator(const TensorSpace<T, Exec>& space, double exponent) {
  const double lowered = exponent == 0 ? 0 : exponent - 1;
  return detail::operator_of_expressions(
      space, [=](const detail::Input<T, Exec>& x) { return power(x, exponent); },
      [=](const Tensor<T, Exec>& x) { return exponent * power(x, lowered); });
}

}  // namespace tenspace
