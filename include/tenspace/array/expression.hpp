#pragma once

#include <tenspace/array/detail/local_slab.hpp>

namespace tenspace {
namespace detail {

template <Source Node>
const Node& to_node(const Node& node) {
  return node;
}

// Tensor and Element add a `to_node` of their own, as a friend.
template <class X>
concept HasNode = requires(const X& x) { to_node(x); };

template <HasNode X>
decltype(auto) node_of(const X& x) {
  return to_node(x);
}

template <class X>
using node_t = std::decay_t<decltype(node_of(std::declval<const X&>()))>;

/// A Tensor, an Element or a Stored leaf: its values are in memory, so using them needs no kernel.
template <class X>
concept Materialized = requires(const X& x) { node_of(x).array; };

/// Null for values that are replicated on every rank. It lives as long as `x`.
template <HasNode X>
const Partition* partition_of(const X& x) {
  return node_of(x).domain().partition();
}

/// The local slab of `x`, as an expression without a domain.
template <HasNode X>
auto local_slab(const X& x) {
  const auto& node = node_of(x);
  return local_slab_in("", node.domain(), node);
}

}  // namespace detail

/// A Tensor, an Element, or a lazy expression template over them.
template <class X>
concept Expression = detail::HasNode<X>;

/// An operand: an Expression or a plain number.
template <class X>
concept ExpressionOrScalar = Expression<X> || Scalar<X>;

/// The type of an expression's values.
template <Expression X>
using value_t = typename detail::node_t<X>::value_type;

/// The backend of an expression, or `void` if it reads no array.
template <Expression X>
using execution_space_t = typename detail::node_t<X>::execution_space;

namespace detail {

template <class... Execs>
struct CommonBackend {
  using type = void;
};

template <class First, class... Rest>
struct CommonBackend<First, Rest...> {
  using Others = typename CommonBackend<Rest...>::type;
  static_assert(std::is_void_v<First> || std::is_void_v<Others> || std::is_same_v<First, Others>,
                "tenspace: these operands live on different backends; move one with to<Exec>()");
  using type = std::conditional_t<std::is_void_v<First>, Others, First>;
};

template <class X, class Real>
concept HasPrecision = Expression<X> && std::same_as<real_t<value_t<X>>, Real>;

/// The precision that plain real and complex numbers take on beside these operands.
template <class... X>
using precision_t =
    std::conditional_t<(HasPrecision<X, float> || ...) && !(HasPrecision<X, double> || ...), float,
                       double>;

template <class Real, ExpressionOrScalar X>
decltype(auto) operand_node(const X& x) {
  if constexpr (std::integral<X>) {
    return constant(x);
  } else if constexpr (Scalar<X>) {
    return constant(convert<with_precision_t<X, Real>>(x));
  } else {
    return node_of(x);
  }
}

template <class Real, ExpressionOrScalar X>
using operand_node_t = std::decay_t<decltype(operand_node<Real>(std::declval<const X&>()))>;

template <class F, class... Fields>
struct BoundFormula {
  using reads_memory = void;
  using EachField = std::make_integer_sequence<int, sizeof...(Fields)>;

  F function;
  Tuple<Fields...> fields;

  template <class P>
  TENSPACE_INLINE auto operator()(const P& point) const {
    return fields.call_at(function, point);
  }

  /// Not forced inline: g++ optimises a callee before its caller only along plain calls, and a
  /// kernel's `flatten` can miss a large functor that it has not optimised yet.
  auto operator()(const ProbePoint& point) const {
    return fields.unpack_on_host([&](const Fields&... field) { return function(field(point)...); });
  }

  template <class P>
  TENSPACE_INLINE auto preloaded(const P& point) const {
    return preloaded(point, EachField{});
  }

  template <class P, int... K>
  TENSPACE_INLINE auto preloaded(const P& point,
                                 std::integer_sequence<int, K...> /*fields*/) const {
    return BoundFormula<const F&, decltype(detail::preloaded(member<K>(fields), point))...>{
        function, {{{detail::preloaded(member<K>(fields), point)}...}}};
  }
};

}  // namespace detail

/// An expression template: the lazy result of an operation on expressions; name it with `auto`. It
/// shares ownership of its operands, so it can be stored and returned, and it reads them when it is
/// evaluated. Subscripts, `transpose` and `reshape` work as on a Tensor, and stay lazy.
template <class F, class... Nodes>
class Formula : public Viewable<Formula<F, Nodes...>> {
  using Domain = decltype(detail::common_domain("", std::declval<Nodes>().domain()...));

 public:
  using value_type = std::decay_t<decltype(std::declval<const F&>()(
      std::declval<typename Nodes::value_type>()...))>;
  using execution_space = typename detail::CommonBackend<typename Nodes::execution_space...>::type;

  /// The broadcast shape of the operands.
  const Shape& shape() const { return shape_; }

  /// @cond LAUNCHERS

  static constexpr int operand_count = (Nodes::operand_count + ...);
  static constexpr int widest_entry = std::max({Nodes::widest_entry...});
  static constexpr int loaded_bytes = (Nodes::loaded_bytes + ...);
  static constexpr bool is_stencil = (Nodes::is_stencil || ...);

  Formula(const char* call, const F& function, const Nodes&... nodes)
      : function_(function),
        domain_(detail::common_domain(call, nodes.domain()...)),
        shape_(checked_shape(call, domain_, {&nodes.shape()...})),
        nodes_{{{detail::fitted(call, domain_, nodes)}...}} {}

  const Domain& domain() const { return domain_; }

  void collect(detail::Operand*& next) const {
    nodes_.unpack_on_host([&](const Nodes&... node) { (node.collect(next), ...); });
  }

  template <class Binder>
  auto bind(const Binder& binder) const {
    return nodes_.unpack_on_host([&](const Nodes&... node) {
      return detail::BoundFormula<F, decltype(node.bind(binder))...>{function_,
                                                                     {{{node.bind(binder)}...}}};
    });
  }

  /// @endcond

 private:
  static Shape checked_shape(const char* call, const Domain& domain,
                             std::initializer_list<const Shape*> shapes) {
    Shape shape = detail::broadcast(call, shapes);
    domain.require_shape(call, shape);
    return shape;
  }

  F function_;
  Domain domain_;
  Shape shape_;
  detail::Tuple<Nodes...> nodes_;
};

namespace detail {

template <class F, ExpressionOrScalar... X>
auto pointwise(const char* call, const F& function, const X&... operands) {
  using Real = precision_t<X...>;
  return Formula<F, operand_node_t<Real, X>...>(call, function, operand_node<Real>(operands)...);
}

struct MakeTuple {
  template <class... Values>
  TENSPACE_INLINE auto operator()(const Values&... values) const {
    return tuple_of(values...);
  }
};

/// One expression whose values hold those of all operands.
template <ExpressionOrScalar... X>
auto zip(const char* call, const X&... operands) {
  return pointwise(call, MakeTuple{}, operands...);
}

}  // namespace detail

/// The expression `function(x[i], y[i], ...)`, with broadcasting. `function` is a functor whose
/// const call operator is marked `KOKKOS_FUNCTION`, or a `KOKKOS_LAMBDA`.
template <class F, ExpressionOrScalar... X>
  requires(Expression<X> || ...)
auto map(const F& function, const X&... operands) {
  return detail::pointwise("map", function, operands...);
}

}  // namespace tenspace
