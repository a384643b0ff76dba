#pragma once

// Expressions have global shapes. In a partitioned domain, these helpers restrict their operands
// and the kernel launches to this rank's local slab.

#include <tenspace/array/detail/leaves.hpp>

namespace tenspace::detail {

/// A replicated `node`, with its arrays narrowed to this rank's slab.
template <Source Node>
Node narrowed_to_slab(const char* call, Node node, const Partition& partition) {
  relayout_operands_of(node,
                       [&](RawTensor& array) { array = local_slab_of(call, &partition, array); });
  return node;
}

/// `node` as an operand in `domain`, whose equality with its own has been checked if they are of
/// one type. A replicated operand is narrowed to the local slab.
template <class Domain, Source Node>
decltype(auto) fitted([[maybe_unused]] const char* call, [[maybe_unused]] const Domain& domain,
                      const Node& node) {
  if constexpr (std::same_as<std::decay_t<decltype(node.domain())>, Domain> ||
                Node::operand_count == 0) {
    return node;
  } else if constexpr (Domain::strength == 0) {
    require_whole(call, node.domain().partition());
    return node;
  } else {
    const Partition* const own = node.domain().partition();
    if (own == nullptr && domain.partition())
      return narrowed_to_slab(call, node, *domain.partition());
    require_same_partition(call, domain.partition(), own);
    return Node(node);
  }
}

/// An expression without its domain, in the shape that its arrays have: a local slab, or a view.
template <Source Node>
struct Plain : Viewable<Plain<Node>> {
  using value_type = typename Node::value_type;
  using execution_space = typename Node::execution_space;
  static constexpr int operand_count = Node::operand_count;
  static constexpr int widest_entry = Node::widest_entry;
  static constexpr int loaded_bytes = Node::loaded_bytes;
  static constexpr bool is_stencil = Node::is_stencil;

  Node node;
  Shape held;

  const Shape& shape() const { return held; }
  static NoDomain domain() { return {}; }
  void collect(Operand*& next) const { node.collect(next); }

  template <class Binder>
  auto bind(const Binder& binder) const {
    return node.bind(binder);
  }
};

template <Source Node>
Plain<Node> plain(const Node& node) {
  return {{}, node, node.shape()};
}

template <Source Node>
Plain<Node> plain(const Plain<Node>& node) {
  return node;
}

/// The local slab of `node` in `domain`, as an expression without a domain.
template <class Domain, Source Node>
decltype(auto) local_slab_in(const char* call, const Domain& domain, const Node& node) {
  if constexpr (Domain::strength == 0) {
    return fitted(call, domain, node);
  } else {
    return Plain<Node>{
        {}, fitted(call, domain, node), local_shape_of(domain.partition(), node.shape())};
  }
}

}  // namespace tenspace::detail
