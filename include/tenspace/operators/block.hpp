#pragma once

// Block operators between product spaces. The blocks may be nonlinear.

#include <algorithm>
#include <vector>

#include <tenspace/operators/diagonal.hpp>

namespace tenspace {

/// Rows of blocks, in which `{}` stands for zero.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
using BlockRows = std::vector<std::vector<std::optional<Operator<T, Exec, RangeT>>>>;

namespace detail {

struct Block {
  Index row;
  Index column;
  OperatorHandle op;
};

/// The domain or the range of some blocks: its `count` parts, or for a single row or column all of
/// it.
struct BlockSide {
  ErasedSpace::Handle space;
  Index count;
  bool is_split;
};

/// Throws SpaceError unless the blocks fit the sides.
OperatorHandle matrix_of(const BlockSide& columns, const BlockSide& rows,
                         const std::vector<Block>& blocks);

/// Throws ShapeError unless there are rows, and they have one length above 0.
void require_rectangle(const std::vector<std::size_t>& row_lengths);

template <class From, class Exec, class To>
std::vector<Block> listed_blocks(const BlockRows<From, Exec, To>& rows) {
  std::vector<std::size_t> lengths;
  for (const auto& row : rows) lengths.push_back(row.size());
  require_rectangle(lengths);
  std::vector<Block> blocks;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    for (Index j = 0; j < std::ssize(rows[i]); ++j) {
      if (const auto& op = rows[i][j]) blocks.push_back({i, j, handle_of(*op)});
    }
  }
  return blocks;
}

/// The product of one `side` of a block at each `place` from 0 to `count`.
template <class T, class Exec>
TensorSpace<T, Exec> product_of_blocks(const std::vector<Block>& blocks, Index Block::* place,
                                       Index count,
                                       const ErasedSpace::Handle OperatorNode::* side) {
  std::vector<TensorSpace<T, Exec>> spaces;
  for (Index k = 0; k < count; ++k) {
    const auto found = std::ranges::find(blocks, k, place);
    if (found == blocks.end()) {
      refuse("block_operator", "a row or a column has no block, so give the domain and the range");
    }
    spaces.push_back(typed<T, Exec>(*(*found->op.*side)));
  }
  return product_space(spaces);
}

enum class Split { domain, range, both };

/// The operators in a row, in a column or on a diagonal.
template <class From, class Exec, class To>
Operator<From, Exec, To> stacked_blocks(const char* call, Split split,
                                        const std::vector<Operator<From, Exec, To>>& operators) {
  if (operators.empty()) refuse(call, "needs at least one operator");
  const bool has_columns = split != Split::range;
  const bool has_rows = split != Split::domain;
  const Index count = std::ssize(operators);
  std::vector<Block> blocks;
  for (Index k = 0; k < count; ++k)
    blocks.push_back({has_rows ? k : 0, has_columns ? k : 0, handle_of(operators[k])});

  BlockSide columns{blocks[0].op->domain, 1, false};
  BlockSide rows{blocks[0].op->range, 1, false};
  if (has_columns)
    columns = {
        erased(product_of_blocks<From, Exec>(blocks, &Block::column, count, &OperatorNode::domain)),
        count, true};
  if (has_rows)
    rows = {erased(product_of_blocks<To, Exec>(blocks, &Block::row, count, &OperatorNode::range)),
            count, true};
  return Operator<From, Exec, To>(matrix_of(columns, rows, blocks));
}

}  // namespace detail

/// The block operator y_i = Σ A_ij(x_j) between given product spaces, which may have weights. A
/// single row may also map into all of `range`, and a single column take all of `domain`.
template <class From, class To, class Exec>
Operator<From, Exec, To> block_operator(
    const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range,
    const std::type_identity_t<BlockRows<From, Exec, To>>& rows) {
  const auto blocks = detail::listed_blocks(rows);
  const Index columns = std::ssize(rows.front());
  const auto from = detail::erased(domain);
  const auto to = detail::erased(range);
  const bool takes_all = columns == 1 && (blocks.empty() || blocks[0].op->domain->equals(*from));
  const bool fills_all = rows.size() == 1 && (blocks.empty() || blocks[0].op->range->equals(*to));
  return Operator<From, Exec, To>(
      detail::matrix_of({from, columns, !takes_all}, {to, std::ssize(rows), !fills_all}, blocks));
}

/// The block operator y_i = Σ A_ij(x_j) between the unweighted products of the blocks' spaces:
/// `block_operator<T>({{A, B}, {{}, C}})`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace, class RangeT = T>
Operator<T, Exec, RangeT> block_operator(const BlockRows<T, Exec, RangeT>& rows) {
  using detail::Block, detail::OperatorNode;
  const auto blocks = detail::listed_blocks(rows);
  const auto domain = detail::product_of_blocks<T, Exec>(
      blocks, &Block::column, std::ssize(rows.front()), &OperatorNode::domain);
  const auto range = detail::product_of_blocks<RangeT, Exec>(blocks, &Block::row, std::ssize(rows),
                                                             &OperatorNode::range);
  return block_operator(domain, range, rows);
}

/// The vertical stack x ↦ (A_0(x), A_1(x), ...), of operators given one by one or in a vector.
template <class From, class Exec, class To>
auto block_column(const std::vector<Operator<From, Exec, To>>& operators) {
  return detail::stacked_blocks("block_column", detail::Split::range, operators);
}

template <class From, class Exec, class To, Mapping... Rest>
auto block_column(const Operator<From, Exec, To>& first, const Rest&... rest) {
  return block_column(std::vector<Operator<From, Exec, To>>{first, rest...});
}

/// The horizontal stack (x_0, x_1, ...) ↦ Σ A_j(x_j), of operators given one by one or in a vector.
template <class From, class Exec, class To>
auto block_row(const std::vector<Operator<From, Exec, To>>& operators) {
  return detail::stacked_blocks("block_row", detail::Split::domain, operators);
}

template <class From, class Exec, class To, Mapping... Rest>
auto block_row(const Operator<From, Exec, To>& first, const Rest&... rest) {
  return block_row(std::vector<Operator<From, Exec, To>>{first, rest...});
}

/// The block-diagonal (x_0, x_1, ...) ↦ (A_0(x_0), A_1(x_1), ...), of operators given one by one or
/// in a vector.
template <class From, class Exec, class To>
auto block_diagonal(const std::vector<Operator<From, Exec, To>>& operators) {
  return detail::stacked_blocks("block_diagonal", detail::Split::both, operators);
}

template <class From, class Exec, class To, Mapping... Rest>
auto block_diagonal(const Operator<From, Exec, To>& first, const Rest&... rest) {
  return block_diagonal(std::vector<Operator<From, Exec, To>>{first, rest...});
}

/// The projection x ↦ x_index of a product space onto one component.
template <class T, class Exec>
Operator<T, Exec> component_projection(const TensorSpace<T, Exec>& product, Index index) {
  const detail::OperatorHandle part = handle_of(identity(product.part(index)));
  const Index count = product.part_count();
  return Operator<T, Exec>(detail::matrix_of({detail::erased(product), count, true},
                                             {part->range, 1, false},
                                             {{0, detail::resolve_index(count, 0, index), part}}));
}

}  // namespace tenspace
