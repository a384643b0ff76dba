#pragma once

// Matrices of operators, between products of spaces. The blocks may be nonlinear.

#include <algorithm>
#include <vector>

#include <tenspace/operators/block_action.hpp>
#include <tenspace/operators/diagonal.hpp>

namespace tenspace {

/// Rows of blocks, in which `{}` stands for zero.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
using BlockRows = std::vector<std::vector<std::optional<AnyOperator<T, Exec, RangeT>>>>;

namespace detail {

/// Throws ShapeError unless there are rows, and they have one length above 0.
void require_rectangle(const std::vector<std::size_t>& row_lengths);

template <class From, class To, class Exec>
auto listed_blocks(const BlockRows<From, Exec, To>& rows) {
  std::vector<std::size_t> lengths;
  for (const auto& row : rows) lengths.push_back(row.size());
  require_rectangle(lengths);
  std::vector<typename BlockAction<From, To, Exec>::Block> blocks;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    for (Index j = 0; j < std::ssize(rows[i]); ++j) {
      if (const auto& op = rows[i][j]) blocks.push_back({i, j, *op});
    }
  }
  return blocks;
}

/// The product of the `space_of(block)` of a block at each `place` from 0 to `count`.
template <class Block, class SpaceOf>
auto product_of_blocks(const std::vector<Block>& blocks, Index Block::* place, Index count,
                       const SpaceOf& space_of) {
  std::vector<decltype(space_of(blocks.front()))> spaces;
  for (Index k = 0; k < count; ++k) {
    const auto found = std::find_if(blocks.begin(), blocks.end(),
                                    [&](const Block& block) { return block.*place == k; });
    if (found == blocks.end()) {
      refuse("block_operator", "a row or a column has no block, so give the domain and the range");
    }
    spaces.push_back(space_of(*found));
  }
  return product_space(spaces);
}

enum class Split { domain, range, both };

/// The operators in a row, in a column or on a diagonal.
template <class From, class To, class Exec>
AnyOperator<From, Exec, To> lined_up(const char* call, Split split,
                                     const std::vector<AnyOperator<From, Exec, To>>& operators) {
  if (operators.empty()) refuse(call, "needs at least one operator");
  const bool has_columns = split != Split::range;
  const bool has_rows = split != Split::domain;
  std::vector<typename BlockAction<From, To, Exec>::Block> blocks;
  std::vector<TensorSpace<From, Exec>> domains;
  std::vector<TensorSpace<To, Exec>> ranges;
  for (const auto& op : operators) {
    const Index k = std::ssize(blocks);
    blocks.push_back({has_rows ? k : 0, has_columns ? k : 0, op});
    if (has_columns || k == 0) domains.push_back(op.domain());
    if (has_rows || k == 0) ranges.push_back(op.range());
  }
  return BlockAction<From, To, Exec>::make(
      {has_columns ? product_space(domains) : domains.front(), std::ssize(domains), has_columns},
      {has_rows ? product_space(ranges) : ranges.front(), std::ssize(ranges), has_rows}, blocks);
}

}  // namespace detail

/// y_i = Σ A_ij(x_j) between given products, which may have weights. A single row may also map into
/// all of `range`, and a single column take all of `domain`.
template <class From, class To, class Exec>
AnyOperator<From, Exec, To> block_operator(
    const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range,
    const std::type_identity_t<BlockRows<From, Exec, To>>& rows) {
  const auto blocks = detail::listed_blocks(rows);
  const Index columns = std::ssize(rows.front());
  const bool takes_all = columns == 1 && (blocks.empty() || blocks.front().op.domain() == domain);
  const bool fills_all = rows.size() == 1 && (blocks.empty() || blocks.front().op.range() == range);
  return detail::BlockAction<From, To, Exec>::make({domain, columns, !takes_all},
                                                   {range, std::ssize(rows), !fills_all}, blocks);
}

/// The same between the plain products of the blocks' spaces:
/// `block_operator<T>({{A, B}, {{}, C}})`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
AnyOperator<T, Exec, RangeT> block_operator(const BlockRows<T, Exec, RangeT>& rows) {
  using Block = typename detail::BlockAction<T, RangeT, Exec>::Block;
  const auto blocks = detail::listed_blocks(rows);
  const auto domain = detail::product_of_blocks(blocks, &Block::column, std::ssize(rows.front()),
                                                [](const Block& b) { return b.op.domain(); });
  const auto range = detail::product_of_blocks(blocks, &Block::row, std::ssize(rows),
                                               [](const Block& b) { return b.op.range(); });
  return block_operator(domain, range, rows);
}

// Each of the next three takes its operators one by one, or in a vector.

/// x ↦ (A_0(x), A_1(x), ...).
template <class From, class Exec, class To>
auto block_column(const std::vector<AnyOperator<From, Exec, To>>& operators) {
  return detail::lined_up("block_column", detail::Split::range, operators);
}

template <Mapping A, Mapping... Rest>
auto block_column(const A& first, const Rest&... rest) {
  return block_column(std::vector<detail::erased_t<A>>{first, rest...});
}

/// (x_0, x_1, ...) ↦ Σ A_j(x_j).
template <class From, class Exec, class To>
auto block_row(const std::vector<AnyOperator<From, Exec, To>>& operators) {
  return detail::lined_up("block_row", detail::Split::domain, operators);
}

template <Mapping A, Mapping... Rest>
auto block_row(const A& first, const Rest&... rest) {
  return block_row(std::vector<detail::erased_t<A>>{first, rest...});
}

/// (x_0, x_1, ...) ↦ (A_0(x_0), A_1(x_1), ...).
template <class From, class Exec, class To>
auto block_diagonal(const std::vector<AnyOperator<From, Exec, To>>& operators) {
  return detail::lined_up("block_diagonal", detail::Split::both, operators);
}

template <Mapping A, Mapping... Rest>
auto block_diagonal(const A& first, const Rest&... rest) {
  return block_diagonal(std::vector<detail::erased_t<A>>{first, rest...});
}

/// x ↦ x_index, on a product.
template <class T, class Exec>
AnyOperator<T, Exec> component_projection(const TensorSpace<T, Exec>& product, Index index) {
  const auto part = product.part(index);
  const Index count = product.part_count();
  return detail::BlockAction<T, T, Exec>::make(
      {product, count, true}, {part, 1, false},
      {{0, detail::resolve_index(count, 0, index), identity(part)}});
}

}  // namespace tenspace
