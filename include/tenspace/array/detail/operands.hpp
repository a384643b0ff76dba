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

/// The same for the share that `partition` gives this rank, of an `x` that is whole or has it too.
template <class T, class Exec, Expression X>
Tensor<const T, Exec> share_as(const char* call, const Partition* partition, const X& x) {
  const bool is_whole = partition_of(x) == nullptr;
  if (!is_whole) require_same_partition(call, partition, partition_of(x));
  const RawTensor held = [&] {
    if constexpr (requires { node_of(x).array; }) {
      return raw_of(
          operand_as<T, Exec>(call, Tensor<const value_t<X>, backend_t<X>>(node_of(x).array)));
    } else {
      return raw_of(operand_as<T, Exec>(call, held_share(x)));
    }
  }();
  return Tensor<const T, Exec>(is_whole ? share_of(call, partition, held) : held);
}

}  // namespace tenspace::detail
