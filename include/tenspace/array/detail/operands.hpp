#pragma once

// Converts the arguments of linear algebra routines to stored arrays of one floating-point type.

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
  if constexpr (std::same_as<value_t<X>, T> && Materialized<X>) {
    return stored(call, x);
  } else {
    const auto values = empty<T, Exec>(x.shape());
    store(call, x, values);
    return values;
  }
}

/// The local slab of `x` under `partition`, as `T`. `x` is replicated or has that partition too.
template <class T, class Exec, Expression X>
Tensor<const T, Exec> local_slab_as(const char* call, const Partition* partition, const X& x) {
  const bool is_whole = partition_of(x) == nullptr;
  if (!is_whole) require_same_partition(call, partition, partition_of(x));
  const RawTensor held = [&] {
    if constexpr (Materialized<X>) {
      return raw_of(
          operand_as<T, Exec>(call, Tensor<const value_t<X>, backend_t<X>>(node_of(x).array)));
    } else {
      return raw_of(operand_as<T, Exec>(call, local_slab(x)));
    }
  }();
  return Tensor<const T, Exec>(is_whole ? local_slab_of(call, partition, held) : held);
}

}  // namespace tenspace::detail
