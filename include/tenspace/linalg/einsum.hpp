#pragma once

// Tensor contractions. Operands are contracted in pairs, the pair with the smallest result first,
// each by a batched gemm where it has matrices and else by a fused sum of products.

#include <string_view>

#include <tenspace/array/factories.hpp>

namespace tenspace {
namespace detail {

/// A label for each axis of each operand, and of the result.
struct Contraction {
  std::vector<std::string> inputs;
  std::string output;
};

/// Throws ValueError for subscripts that make no sense, and ShapeError unless they fit the ranks.
Contraction parse_einsum(std::string_view subscripts, const std::vector<Shape>& shapes);

Contraction pair_axes(const Shape& a, const Shape& b, const Axes& of_a, const Axes& of_b);

/// `T` is floating or Index. Explicitly instantiated.
template <class T, class Exec>
Tensor<T, Exec> contract(const char* call, const Contraction& labels,
                         const std::vector<Tensor<const T, Exec>>& operands);

template <Expression... X>
auto contract_promoted(const char* call, const Contraction& labels, const X&... operands) {
  using Result = promote_t<value_t<X>...>;
  using T = std::conditional_t<Floating<Result>, Result, Index>;  // narrower integers wrap alike
  using Exec = backend_t<X...>;
  const auto result = contract<T, Exec>(call, labels, {stored(call, astype<T>(operands))...});
  return Tensor<Result, Exec>(raw_of(stored(call, astype<Result>(result))));
}

}  // namespace detail

/// Einstein summation, in a new tensor: `einsum("ij,kj->ki", a, b)`. The subscripts are NumPy's,
/// with `...` for batch axes. Throws ValueError or ShapeError unless they fit the operands.
template <Expression... X>
  requires(sizeof...(X) > 0)
auto einsum(std::string_view subscripts, const X&... operands) {
  return detail::contract_promoted(
      "einsum", detail::parse_einsum(subscripts, {operands.shape()...}), operands...);
}

/// The sum of products over `axes_of_a` and `axes_of_b`, in pairs. The result has the other axes of
/// `a`, and then those of `b`.
template <Expression A, Expression B>
auto tensordot(const A& a, const B& b, const Axes& axes_of_a, const Axes& axes_of_b) {
  return detail::contract_promoted(
      "tensordot", detail::pair_axes(a.shape(), b.shape(), axes_of_a, axes_of_b), a, b);
}

/// The same over the last `count` axes of `a` and the first of `b`.
template <Expression A, Expression B>
auto tensordot(const A& a, const B& b, int count = 2) {
  if (count < 0 || count > max_rank)
    detail::refuse("tensordot", "the number of axes must be from 0 to 8");
  std::vector<int> last(count);
  std::vector<int> first(count);
  for (int k = 0; k < count; ++k) last[k] = (first[k] = k) - count;
  return tensordot(a, b, Axes(last), Axes(first));
}

}  // namespace tenspace
