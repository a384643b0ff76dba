#pragma once

// How the arguments of linear algebra become stored arrays of one floating type.

#include <tenspace/array/factories.hpp>

namespace tenspace::detail {

/// The type that a call computes in: its operands' promoted type.
template <class... T>
struct AlgebraType {
  using type = promote_t<T...>;
  static_assert(Floating<type>,
                "tenspace: linear algebra needs floating entries; convert with astype<T>()");
};

template <Expression... X>
using algebra_t = typename AlgebraType<value_t<X>...>::type;

/// The entries of `x` as `T`. A Tensor or an Element of that type is shared.
template <class T, class Exec, Expression X>
Tensor<const T, Exec> operand_as(const char* call, const X& x) {
  static_assert(std::same_as<backend_t<Tensor<T, Exec>, X>, Exec>);
  static_assert(Floating<T> && !std::is_const_v<T>,
                "tenspace: the output must be writable, and have floating entries");
  if constexpr (std::same_as<value_t<X>, T> && requires { node_of(x).array; }) {
    return stored(call, x);
  } else {
    const auto values = empty<T, Exec>(x.shape());
    store(call, x, values);
    return values;
  }
}

}  // namespace tenspace::detail
