#include <algorithm>

#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/block.hpp>

#include "core/message.hpp"
#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;

ErasedSpace::Handle space_of(const BlockSide& side, Index k) {
  return side.is_split ? side.space->part(k) : side.space;
}

class BlockMatrix final : public OperatorNode {
 public:
  BlockMatrix(const BlockSide& columns, const BlockSide& rows, const std::vector<Block>& blocks,
              Linearity kind, std::vector<RawTensor> shared)
      : OperatorNode(columns.space, rows.space, kind, std::move(shared)),
        columns_(columns),
        rows_(rows),
        blocks_(blocks) {}

  Field forward(const Field& x) const override {
    return product(x, columns_, &Block::column, rows_, &Block::row, &OperatorNode::forward);
  }

  Field conj_transpose(const Field& y) const override {
    return product(y, rows_, &Block::row, columns_, &Block::column, &OperatorNode::conj_transpose);
  }

  Handle inverse() const override {
    const bool is_diagonal =
        rows_.count == columns_.count && std::ssize(blocks_) == rows_.count &&
        std::ranges::all_of(blocks_, [](const Block& block) { return block.row == block.column; });
    if (!is_diagonal) {
      refuse("inverse",
             "a block operator has one only if it is diagonal; supply one by with_inverse");
    }
    std::vector<Block> inverses = blocks_;
    for (Block& block : inverses) block.op = inverse_of(block.op);
    return matrix_of(rows_, columns_, inverses);
  }

 private:
  Handle linearized(const ErasedElement* x) const override {
    std::vector<Block> derivatives = blocks_;
    for (Block& block : derivatives) {
      if (block.op->is_affine()) {
        block.op = block.op->derivative();
      } else {
        const ErasedElement own = columns_.is_split ? x->part(block.column) : *x;
        block.op = block.op->derivative(&own);
      }
    }
    return matrix_of(columns_, rows_, derivatives);
  }

  Field product(const Field& x, const BlockSide& from, Index Block::* source, const BlockSide& to,
                Index Block::* target, Field (OperatorNode::*action)(const Field&) const) const {
    std::vector<Field> sums;
    for (Index k = 0; k < to.count; ++k) sums.push_back(x.trace().zero(*space_of(to, k)));
    const Field all = blocks_.size() > 1 ? shared(x) : x;
    for (const Block& block : blocks_) {
      Field& sum = sums[block.*target];
      sum = sum + (*block.op.*action)(from.is_split ? all.part(block.*source) : all);
    }
    return to.is_split ? x.trace().product(*to.space, std::move(sums)) : sums[0];
  }

  BlockSide columns_;
  BlockSide rows_;
  std::vector<Block> blocks_;
};

}  // namespace

void require_rectangle(const std::vector<std::size_t>& row_lengths) {
  const bool is_ragged =
      std::ranges::adjacent_find(row_lengths, std::not_equal_to()) != row_lengths.end();
  if (row_lengths.empty() || row_lengths.front() == 0 || is_ragged) {
    throw ShapeError(message("block_operator: needs rows of one length above 0, got the lengths (",
                             joined(row_lengths), ')'));
  }
}

OperatorHandle on_copies(const OperatorHandle& op) {
  const Index count = op->domain->part_count;
  if (count == 0) refuse("multiplication", "the factors' first axis is empty");
  const OperatorHandle identity = scaling_by(op->domain->part(0), 1);
  std::vector<Block> blocks;
  for (Index k = 0; k < count; ++k) blocks.push_back({k, 0, identity});
  return composition_of(op,
                        matrix_of({identity->domain, 1, false}, {op->domain, count, true}, blocks));
}

OperatorHandle matrix_of(const BlockSide& columns, const BlockSide& rows,
                         const std::vector<Block>& blocks) {
  for (const auto& [space, count, is_split] : {columns, rows}) {
    if (!is_split || (space->is_product && space->part_count == count)) continue;
    throw SpaceError(message("block_operator: the blocks need a product of ", count,
                             " spaces that are theirs, got the ", space->describe()));
  }
  Linearity linearity = Linearity::linear;
  std::vector<RawTensor> data;
  for (const auto& [row, column, op] : blocks) {
    space_of(columns, column)
        ->require_equal("block_operator (a column and its block's domain)", *op->domain);
    space_of(rows, row)->require_equal("block_operator (a row and its block's range)", *op->range);
    linearity = std::max(linearity, op->linearity);
    data = all_data(std::move(data), op->data);
  }
  return std::make_shared<BlockMatrix>(columns, rows, blocks, linearity, std::move(data));
}

}  // namespace tenspace::detail
