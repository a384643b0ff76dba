#pragma once

#include <algorithm>
#include <vector>

#include <tenspace/operators/any_operator.hpp>

namespace tenspace::detail {

/// Throws SpaceError: `space` is no product of `count`.
[[noreturn]] void refuse_blocks(const std::string& space, Index count);

/// The domain or the range of some blocks: its parts, or for a single row or column all of it.
template <class T, class Exec>
struct BlockSide {
  TensorSpace<T, Exec> space;
  Index count;
  bool is_split;

  BlockSide(const TensorSpace<T, Exec>& all, Index parts, bool split)
      : space(all), count(parts), is_split(split) {
    if (is_split && (!space.is_product() || space.part_count() != count)) {
      refuse_blocks(to_string(space), count);
    }
  }

  TensorSpace<T, Exec> space_of(Index k) const { return is_split ? space.part(k) : space; }

  template <class Values>
  Values part_of(const Values& values, Index k) const {
    return is_split ? Values(structure_of(space)->part_of(raw_of(values), k)) : values;
  }
};

template <class From, class To, class Exec>
class BlockAction {
  using Erased = AnyOperator<From, Exec, To>;

 public:
  struct Block {
    Index row;
    Index column;
    Erased op;
  };

  static Erased make(const BlockSide<From, Exec>& columns, const BlockSide<To, Exec>& rows,
                     const std::vector<Block>& blocks) {
    for (const auto& [row, column, op] : blocks) {
      require_same_space("block_operator (a column and its block's domain)",
                         columns.space_of(column), op.domain());
      require_same_space("block_operator (a row and its block's range)", rows.space_of(row),
                         op.range());
    }
    return {columns.space, rows.space, BlockAction(columns, rows, blocks)};
  }

  void multiply(const To& alpha, const Input<From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    accumulate(rows_, &Block::row, beta, y, [&](const Block& block, To keep, const auto& part) {
      action_of(block.op).multiply(alpha, columns_.part_of(x, block.column), keep, part);
    });
  }

  void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    accumulate(columns_, &Block::column, beta, y,
               [&](const Block& block, From keep, const auto& part) {
                 action_of(block.op).multiply_conj_transpose(alpha, rows_.part_of(x, block.row),
                                                             keep, part);
               });
  }

  bool is_linear() const {
    return std::ranges::all_of(blocks_, [](const Block& block) { return block.op.is_linear(); });
  }

  bool is_affine() const {
    return std::ranges::all_of(blocks_, [](const Block& block) { return block.op.is_affine(); });
  }

  bool reads(const RawTensor& array) const {
    return std::ranges::any_of(
        blocks_, [&](const Block& block) { return action_of(block.op).reads(array); });
  }

  Erased derivative(const Element<From, Exec>& x) const {
    std::vector<Block> slopes;
    for (const auto& [row, column, op] : blocks_) {
      slopes.push_back({row, column, op.derivative(columns_.is_split ? x.part(column) : x)});
    }
    return make(columns_, rows_, slopes);
  }

  template <class... Spaces>
  AnyOperator<To, Exec, From> inverse(const Spaces&... /*spaces*/) const {
    const bool is_diagonal =
        rows_.count == columns_.count && std::ssize(blocks_) == rows_.count &&
        std::ranges::all_of(blocks_, [](const Block& block) { return block.row == block.column; });
    if (!is_diagonal) refuse("inverse", "a block operator has one only if it is diagonal");
    std::vector<typename BlockAction<To, From, Exec>::Block> inverses;
    for (const auto& [row, column, op] : blocks_) inverses.push_back({column, row, op.inverse()});
    return BlockAction<To, From, Exec>::make(rows_, columns_, inverses);
  }

 private:
  BlockAction(const BlockSide<From, Exec>& columns, const BlockSide<To, Exec>& rows,
              const std::vector<Block>& blocks)
      : columns_(columns), rows_(rows), blocks_(blocks) {}

  /// Calls `add(block, keep, part)` for the blocks of each part of `y`. `keep` is beta, and then 1.
  template <class T, class Add>
  void accumulate(const BlockSide<T, Exec>& side, Index Block::* place, const T& beta,
                  const Tensor<T, Exec>& y, const Add& add) const {
    for (Index k = 0; k < side.count; ++k) {
      const Tensor<T, Exec> part = side.part_of(y, k);
      T keep = beta;
      for (const Block& block : blocks_) {
        if (block.*place == k) add(block, std::exchange(keep, T(1)), part);
      }
      combine<T, Exec>("block_operator", T(0), part, keep, part, part);  // if it had no block
    }
  }

  BlockSide<From, Exec> columns_;
  BlockSide<To, Exec> rows_;
  std::vector<Block> blocks_;
};

}  // namespace tenspace::detail
