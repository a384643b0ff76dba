#pragma once

// Views of expression templates. Each array of the expression is broadcast to its shape and then
// viewed, so the result is the same formula over other strides.

#include <tenspace/core/detail/function_ref.hpp>
#include <tenspace/core/layout.hpp>
#include <tenspace/kernel/detail/source.hpp>

namespace tenspace {
namespace detail {

/// Replaces an array by a view of it.
using Relayout = FunctionRef<RawTensor&>;

/// Applies `relayout` to the arrays that move with the point. They must not be const.
void relayout_operands(std::span<const Operand> operands, Relayout relayout);

template <class Node>
void relayout_operands_of(Node& node, Relayout relayout) {
  std::array<Operand, Node::operand_count> operands;
  Operand* next = operands.data();
  node.collect(next);
  relayout_operands(operands, relayout);
}

/// `view(x)`, where `view` maps one RawTensor to another. A tensor or an element gives a tensor,
/// and anything else a plain expression.
template <class X, class View>
auto view_of(const char* call, const X& x, const View& view);

template <class X, class... Subscripts>
auto subscripted(const X& x, const Subscripts&... subscripts);

}  // namespace detail

/// The base of lazy expressions, with which they are indexed and rearranged like a Tensor. The
/// results stay lazy, and are plain: they belong to no space.
template <class Node>
struct Viewable {  // NOLINT(bugprone-crtp-constructor-accessibility): the nodes are aggregates
  /// Basic indexing. Index arrays and masks evaluate the expression, and give a tensor.
  template <class... Subscripts>
  auto operator()(const Subscripts&... subscripts) const {
    return detail::subscripted(self(), subscripts...);
  }

  /// The expression with the axes reversed, or in the given order.
  auto transpose() const {
    return detail::view_of("transpose", self(), [](const auto& a) { return a.transposed(); });
  }

  auto transpose(const Axes& axes) const {
    return detail::view_of("transpose", self(),
                           [&](const auto& a) { return detail::permute(a, axes); });
  }

  /// The expression in another shape. Throws ShapeError unless each operand has such a view.
  auto reshape(const NewShape& shape, Order order = Order::c) const {
    return detail::view_of("reshape", self(), [&](const auto& a) {
      return detail::reshape(a, resolve_shape(shape, a.shape), order);
    });
  }

 private:
  const Node& self() const { return static_cast<const Node&>(*this); }
};

}  // namespace tenspace
