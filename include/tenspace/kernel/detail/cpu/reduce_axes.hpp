#pragma once

// Reductions along axes on a CPU.

#include <tenspace/kernel/detail/cpu/lines.hpp>
#include <tenspace/kernel/detail/cpu/reduce.hpp>

namespace tenspace::detail {

/// Joins column k of `block` to `totals[k]`, for `Count` rows at a time from `row` on, with one
/// load and store of the total. Returns the first row that is left.
template <int Count, Source S, Reducer R>
Index add_columns(const RowBlock& block, Index row, const S& source, const R& reducer,
                  typename R::value_type* totals) {
  for (; row + Count <= block.rows; row += Count) {
    const auto formulas = [&]<int... K>(std::integer_sequence<int, K...>) {
      return Vector<decltype(bind_row(source, block, 0)), Count>{
          {bind_row(source, block, row + K, 1)...}};
    }(std::make_integer_sequence<int, Count>{});
    run_simd(0, block.columns, [&](Index column) TENSPACE_HOT {
      const auto point = in_row<(Unvectorised<R> ? any_stride : unit_stride)>(column);
      auto total = totals[column];
      repeat<Count>([&](int k) TENSPACE_FLAT {
        total = reducer.join(total, reducer.lift(formulas[k](point)));
      });
      totals[column] = total;
    });
  }
  return row;
}

/// Whether a block has many short rows, each of which continues the last in `count` operands.
inline bool is_narrow_run(const RowBlock& block, int first, int count) {
  return block.columns < host::short_row && block.rows >= 8 * host::short_row &&
         std::all_of(
             block.operands + first, block.operands + first + count,
             [&](const auto& own) { return own.row_stride == block.columns * own.column_stride; });
}

/// Joins the part of each line that lies in a block to that line's total.
template <Source S, Reducer R>
struct AddLines {
  using Value = typename R::value_type;

  const S& source;
  const R& reducer;
  bool are_rows;

  void operator()(const RowBlock& block, Value* totals) const {
    if (are_rows) return add_rows(block, 1, source, reducer, totals + block.first_row, 1);
    totals += block.first_column;
    if constexpr (!Unvectorised<R>) {
      if (is_narrow_run(block, 1, S::operand_count)) return add_narrow(block, totals);
    }
    add_across(block, totals);
  }

  /// Takes several rows for one, which is wide enough for vectors.
  void add_narrow(const RowBlock& block, Value* totals) const {
    constexpr Index joined = host::short_row;
    const Index wide_rows = block.rows / joined;
    std::array<BlockOperand, 1 + S::operand_count> operands;
    std::copy_n(block.operands, operands.size(), operands.begin());
    for (BlockOperand& operand : operands) operand.row_stride *= joined;
    std::array<Value, joined * host::short_row> partials;
    std::fill_n(partials.begin(), joined * block.columns, reducer.identity());
    add_across({wide_rows, joined * block.columns, operands.data(), 0, 0, 0}, partials.data());
    for (Index k = 0; k < joined * block.columns; ++k) {
      totals[k % block.columns] = reducer.join(totals[k % block.columns], partials[k]);
    }
    add_across(block, totals, wide_rows * joined);
  }

  [[gnu::flatten, gnu::noinline]] void add_across(const RowBlock& block, Value* totals,
                                                  Index row = 0) const {
    const R local = reducer;  // a local copy, which no store can alias
    // A formula of several arrays has enough streams, and hides the traffic of the totals.
    if constexpr (!Unvectorised<R> && S::operand_count == 1) {
      row = add_columns<host::reduce_streams>(block, row, source, local, totals);
    }
    add_columns<1>(block, row, source, local, totals);
  }
};

/// Stores the total of each piece in `pieces`: finished, if this `is_last_pass`.
template <Reducer R>
struct ReduceBundle {
  using Value = typename R::value_type;

  const R& reducer;
  FunctionRef<const RowBlock&, Value*> add;
  const RawTensor& pieces;
  bool is_last_pass;

  void operator()(const LineBundle& lines) const {
    std::array<Value, host::lines_side_by_side> totals;
    std::fill_n(totals.begin(), lines.count, reducer.identity());
    lines.visit([&](const RowBlock& block) { add(block, totals.data()); });
    for (Index line = 0; line < lines.count; ++line) {
      const Index place = lines.place + line * lines.line_stride;
      if (is_last_pass) {
        pieces.entries<result_t<R>>()[place] = finished(reducer, totals[line]);
      } else {
        pieces.entries<Value>()[place] = totals[line];
      }
    }
  }
};

}  // namespace tenspace::detail
