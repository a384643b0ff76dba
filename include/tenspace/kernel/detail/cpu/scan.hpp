#pragma once

// Scans on a CPU.

#include <tenspace/kernel/detail/cpu/lines.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>

namespace tenspace::detail {

/// The operands are the results, the pieces, and those of the source.
template <Source S, Reducer R>
struct ScanBundle {
  using Value = typename R::value_type;

  const S& source;
  ScanPass<R> pass;
  Value* pieces;  ///< their totals, to be written; or where they start, if there are any
  bool are_rows;

  void operator()(const LineBundle& lines) const {
    std::array<Value, host::lines_side_by_side> running;
    const auto piece = [&](Index line) { return pieces + lines.place + line * lines.line_stride; };
    for (Index line = 0; line < lines.count; ++line) {
      running[line] = pass.starts_anew(lines.piece) ? pass.reducer.identity() : *piece(line);
    }
    lines.visit([&](const RowBlock& block) { advance(block, running.data()); });
    for (Index line = 0; pass.is_for_totals && line < lines.count; ++line) {
      *piece(line) = running[line];
    }
  }

  [[gnu::flatten]] void advance(const RowBlock& block, Value* running) const {
    const auto local = pass;  // a local copy, which no store can alias
    const Index columns = block.columns;
    for (Index row = 0; row < block.rows; ++row) {
      const auto formula = bind_row(source, block, row, 2);
      auto* const results =
          reinterpret_cast<result_t<R>*>(block.operands->data) + row * block.operands->row_stride;
      const auto step = [&](Value& state, Index column) TENSPACE_HOT {
        const Value entry = local.reducer.lift(formula(in_row<unit_stride>(column)));
        const Value total = local.advance(state, entry);
        if (!local.is_for_totals) results[column] = finished(local.reducer, total);
      };
      if (are_rows) {
        Value state = running[block.first_row + row];
        for (Index column = 0; column < columns; ++column) step(state, column);
        running[block.first_row + row] = state;
      } else {
        Value* const states = running + block.first_column;
        run_simd(0, columns, [&](Index column) { step(states[column], column); });
      }
    }
  }
};

}  // namespace tenspace::detail
