#pragma once

#include <tenspace/array/detail/local_slab.hpp>
#include <tenspace/kernel/detail/grid_point.hpp>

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
auto operand_node(const X& x) {
  if constexpr (std::integral<X>) {
    return constant(x);
  } else if constexpr (Scalar<X>) {
    return constant(convert<with_precision_t<X, Real>>(x));
  } else {
    return node_t<X>(node_of(x));
  }
}

/// A placeholder operand for deducing a rule's result type.
template <class Value>
struct AnyField {
  template <class P>
  TENSPACE_INLINE Value operator()(const P& /*point*/) const {
    return {};
  }
};

template <class Rule, class... Fields>
struct BoundFormula {
  Rule rule;
  Tuple<Fields...> fields;

  template <class P>
  TENSPACE_INLINE auto operator()(const P& point) const {
    return fields.unpack(rule, point);
  }
};

/// The rule of an elementwise function: all operands are read at the point itself.
template <class F>
struct Pointwise {
  static constexpr int reach = 0;
  static constexpr int grid_rank = 0;

  F function;

  template <class P, class... Fields>
  TENSPACE_INLINE auto operator()(const P& point, const Fields&... fields) const {
    return function(fields(point)...);
  }
};

}  // namespace detail

/// An expression template: the lazy result of an operation on expressions; name it with `auto`. It
/// shares ownership of its operands, so it can be stored and returned, and it reads them when it is
/// evaluated.
template <class Rule, class... Nodes>
class Formula {
  using Domain = decltype(detail::common_domain("", std::declval<Nodes>().domain()...));
  using AnyPoint = detail::GridPoint<detail::StencilWindow<max_rank, 1, detail::any_stride>>;

 public:
  using value_type = decltype(std::declval<const Rule&>()(
      std::declval<AnyPoint>(), detail::AnyField<typename Nodes::value_type>{}...));
  using execution_space = typename detail::CommonBackend<typename Nodes::execution_space...>::type;

  /// The broadcast shape of the operands.
  const Shape& shape() const { return shape_; }

  /// @cond LAUNCHERS

  static constexpr int operand_count = (Nodes::operand_count + ...);
  static constexpr int widest_entry = std::max({Nodes::widest_entry...});
  static constexpr int loaded_bytes = (Nodes::loaded_bytes + ...);
  static constexpr int reach = Rule::reach + std::max({Nodes::reach...});
  static constexpr int grid_rank = std::max({Rule::grid_rank, Nodes::grid_rank...});

  Formula(const char* call, const Rule& rule, const Nodes&... nodes)
      : rule_(rule),
        domain_(detail::common_domain(call, nodes.domain()...)),
        shape_(checked_shape(call, domain_, nodes...)),
        nodes_{{{detail::fitted(call, domain_, nodes)}...}} {}

  const Domain& domain() const { return domain_; }

  Formula narrowed(const char* call, const detail::Partition& partition) const {
    if constexpr (Rule::reach > 0) detail::refuse_partition("stencil", partition);
    return nodes_.unpack_on_host(
        [&](const Nodes&... node) { return Formula(*this, node.narrowed(call, partition)...); });
  }

  void collect(detail::Operand*& next, bool is_shifted) const {
    nodes_.unpack_on_host(
        [&](const Nodes&... node) { (node.collect(next, is_shifted || Rule::reach > 0), ...); });
  }

  template <class Binder>
  auto bind(const Binder& binder) const {
    return nodes_.unpack_on_host([&](const Nodes&... node) {
      return detail::BoundFormula<Rule, decltype(node.bind(binder))...>{rule_,
                                                                        {{{node.bind(binder)}...}}};
    });
  }

  /// @endcond

 private:
  explicit Formula(const Formula& other, const Nodes&... nodes)
      : rule_(other.rule_), domain_(other.domain_), shape_(other.shape_), nodes_{{{nodes}...}} {}

  static Shape checked_shape(const char* call, const Domain& domain, const Nodes&... nodes) {
    Shape shape;
    ((shape = detail::broadcast(call, shape, nodes.shape())), ...);
    // Broadcasting would move a stencil's boundaries.
    ((Nodes::reach > 0 ? detail::require_same_shape(call, shape, nodes.shape()) : void()), ...);
    if constexpr (Rule::reach > 0) {
      detail::require_rank(call, Rule::grid_rank, shape);
      detail::require_whole(call, domain.partition());
    }
    domain.require_shape(call, shape);
    return shape;
  }

  Rule rule_;
  Domain domain_;
  Shape shape_;
  detail::Tuple<Nodes...> nodes_;
};

namespace detail {

template <class Rule, ExpressionOrScalar... X>
auto formula(const char* call, const Rule& rule, const X&... operands) {
  using Real = precision_t<X...>;
  return Formula<Rule, decltype(operand_node<Real>(operands))...>(call, rule,
                                                                  operand_node<Real>(operands)...);
}

template <class F, ExpressionOrScalar... X>
auto pointwise(const char* call, const F& function, const X&... operands) {
  return formula(call, Pointwise<F>{function}, operands...);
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

template <int Rank, int Reach, class F>
struct Neighbourhood : F {
  static constexpr int reach = Reach;
  static constexpr int grid_rank = Rank;
};

}  // namespace detail

/// The expression `function(x[i], y[i], ...)`, with broadcasting. `function` is a functor whose
/// const call operator is marked `KOKKOS_FUNCTION`, or a `KOKKOS_LAMBDA`.
template <class F, ExpressionOrScalar... X>
  requires(Expression<X> || ...)
auto map(const F& function, const X&... operands) {
  return detail::pointwise("map", function, operands...);
}

namespace experimental {

/// The expression `function(point, x, y, ...)` over a grid of rank `Rank`. The functor reads an
/// operand as `x(point)` or `x(point.shifted(axis, by))`, at most `Reach` away along each axis.
/// Shifts wrap around; `point.is_first(axis)` and `point.is_last(axis)` tell where the boundaries
/// are.
template <int Rank, int Reach = 1, class F, ExpressionOrScalar... X>
  requires(Expression<X> || ...)
auto stencil(const F& function, const X&... operands) {
  static_assert(Rank >= 1 && Rank <= max_rank && Reach >= 1,
                "tenspace: a stencil needs a rank from 1 to 8 and a reach of at least 1");
  return detail::formula("stencil", detail::Neighbourhood<Rank, Reach, F>{function}, operands...);
}

}  // namespace experimental
}  // namespace tenspace
