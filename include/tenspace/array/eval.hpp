#pragma once

#include <tenspace/array/tensor.hpp>

namespace tenspace {
namespace detail {

/// The backend that evaluates these operands: theirs, or the default if they have none.
template <class... X>
struct BackendOf {
  template <class Y>
  using Own = typename operand_node_t<double, Y>::execution_space;
  using Common = typename CommonBackend<Own<X>...>::type;
  using type = std::conditional_t<std::is_void_v<Common>, Kokkos::DefaultExecutionSpace, Common>;
};

template <ExpressionOrScalar... X>
using backend_t = typename BackendOf<X...>::type;

/// Column-major if some operand is, and none is anything else. Vectors and broadcast axes are
/// ignored.
Order order_of(std::span<const Operand> operands);

template <Expression X>
Order order_like(const X& x) {
  std::array<Operand, node_t<X>::operand_count> operands;
  Operand* next = operands.data();
  const auto& node = node_of(x);
  node.collect(next);
  return node.domain().partition() == nullptr ? order_of(operands) : Order::c;
}

/// The values of `x` in a new, plain tensor.
template <Expression X, class Exec = backend_t<X>>
Tensor<value_t<X>, Exec> evaluated(const char* call, const X& x, Order order = Order::c) {
  require_whole(call, partition_of(x));
  const Tensor<value_t<X>, Exec> values(allocate<Exec>(x.shape(), sizeof(value_t<X>), order));
  store(call, x, values);
  return values;
}

/// Materialises `x` as a plain tensor. A Tensor or an Element is shared, not copied.
template <Expression X>
Tensor<const value_t<X>, backend_t<X>> stored(const char* call, const X& x) {
  if constexpr (Materialized<X>) {
    require_whole(call, partition_of(x));
    return Tensor<const value_t<X>, backend_t<X>>(node_of(x).array);
  } else {
    return evaluated(call, x);
  }
}

/// Materialises the local slab of `x` in `domain`. A Tensor or an Element is shared, not copied.
template <class Domain, Expression X>
Tensor<const value_t<X>, backend_t<X>> stored_in(const char* call, const Domain& domain,
                                                 const X& x) {
  if constexpr (Materialized<X>) {
    return Tensor<const value_t<X>, backend_t<X>>(fitted(call, domain, node_of(x)).array);
  } else {
    return evaluated(call, local_slab_in(call, domain, node_of(x)));
  }
}

/// `x` itself if it is contiguous and row-major, and else a copy.
template <class T, class Exec>
Tensor<T, Exec> contiguous(const Tensor<T, Exec>& x) {
  return x.is_contiguous() ? x : Tensor<T, Exec>(x.copy());
}

/// A Tensor or an Element.
template <class X>
concept Handle = Expression<X> && requires { typename X::element_type; };

template <class X, class View>
auto view_of(const char* call, const X& x, const View& view) {
  require_whole(call, partition_of(x));
  if constexpr (Handle<X>) {
    return Tensor<typename X::element_type, backend_t<X>>(view(node_of(x).array));
  } else {
    auto result = plain(node_of(x));
    result.held = view(layout_of(x.shape(), {})).shape;
    relayout_operands_of(
        result, [&](RawTensor& array) { array = view(broadcast_to(call, array, x.shape())); });
    return result;
  }
}

/// `x` without its space, and no more evaluated than it was.
template <Expression X>
auto as_plain(const char* call, const X& x) {
  return view_of(call, x, std::identity{});
}

template <Expression X>
auto spread_along(const char* call, const X& x, const Shape& shape, int axis) {
  return view_of(call, x,
                 [&](const RawTensor& array) { return spread_along(call, array, shape, axis); });
}

template <class X, class... Subscripts>
auto subscripted(const X& x, const Subscripts&... subscripts) {
  if constexpr ((BasicSubscript<Subscripts> && ...)) {
    const Subscripted at = resolve(x.shape(), subscripts...);
    return view_of("index", x, [&](const RawTensor& array) { return array.selected(at); });
  } else {
    return stored("index", x)(subscripts...);
  }
}

}  // namespace detail

/// Evaluates an expression into new memory: an Element if it has Elements in it, else a Tensor.
/// Values that are Vectors give a `std::array` with one of those for each member. The result is
/// column-major if the operands are, and otherwise row-major.
template <Expression X>
auto eval(const X& expression) {
  const auto& node = detail::node_of(expression);
  const auto& held = detail::local_slab_in("eval", node.domain(), node);
  const Order order = detail::order_like(expression);
  if constexpr (Scalar<value_t<X>>) {
    return node.domain().attach(detail::evaluated("eval", held, order));
  } else {
    using T = std::decay_t<decltype(std::declval<value_t<X>>()[0])>;
    using Exec = detail::backend_t<X>;
    return [&]<int... K>(std::integer_sequence<int, K...>) {
      const std::array parts{
          Tensor<T, Exec>((void(K), detail::allocate<Exec>(held.shape(), sizeof(T), order)))...};
      detail::assign_to("eval", held, detail::node_of(parts[K])...);
      return std::array{node.domain().attach(parts[K])...};
    }(std::make_integer_sequence<int, detail::member_count<value_t<X>>>{});
  }
}

}  // namespace tenspace
