#pragma once

#include <functional>

#include <tenspace/operators/any_operator.hpp>

namespace tenspace {
namespace detail {

/// A user's function that overwrites its output.
template <class In, class Out, class Exec>
struct UserMap {
  std::function<void(Input<In, Exec>, Tensor<Out, Exec>)> function;

  void multiply(const Out& alpha, const Input<In, Exec>& x, const Out& beta,
                const Tensor<Out, Exec>& y) const {
    const auto overwrite = [&](const Tensor<Out, Exec>& out) { function(contiguous(x), out); };
    accumulate_from("a user's operator", alpha, overwrite, beta, y);
  }
};

template <class From, class To, class Exec>
struct UserLinear : UserMap<From, To, Exec> {
  UserMap<To, From, Exec> backward;

  void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    backward.multiply(alpha, x, beta, y);
  }
};

template <class From, class To, class Exec>
struct UserNonlinear : UserMap<From, To, Exec> {
  TensorSpace<To, Exec> range;
  std::function<AnyOperator<From, Exec, To>(const Element<From, Exec>&)> linearize;

  AnyOperator<From, Exec, To> derivative(const Element<From, Exec>& x) const {
    if (!linearize) refuse("derivative", "this operator was given none");
    const auto slope = linearize(x);
    if (!slope.is_linear())
      refuse("derivative", "the operator that was given for it is not linear");
    require_same_space("derivative (its domain)", x.space(), slope.domain());
    require_same_space("derivative (its range)", range, slope.range());
    return slope;
  }
};

}  // namespace detail

/// The operator of a user's own pair of functions: `forward(x, out)` sets `out` to M x, and
/// `conj_transpose(y, out)` to the plain M^H y. Both get contiguous tensors that do not overlap.
/// The library adds the weights that make the adjoint exact.
template <class From, class To, class Exec, class Forward, class ConjTranspose>
auto linear_operator(const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range,
                     Forward forward, ConjTranspose conj_transpose) {
  return Operator(
      domain, range,
      detail::UserLinear<From, To, Exec>{{std::move(forward)}, {std::move(conj_transpose)}});
}

/// `forward(x, out)` is as for `linear_operator`. `derivative(x)` gets an Element, and returns the
/// linear operator A′(x).
template <class From, class To, class Exec, class Forward, class Derivative = std::nullptr_t>
auto nonlinear_operator(const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range,
                        Forward forward, Derivative derivative = nullptr) {
  return Operator(
      domain, range,
      detail::UserNonlinear<From, To, Exec>{{std::move(forward)}, range, std::move(derivative)});
}

}  // namespace tenspace
