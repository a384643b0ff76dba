#pragma once

// Elementwise kernels on a CPU: a SIMD loop over each row.

#include <limits>

#include <tenspace/kernel/detail/cpu/blocks.hpp>

namespace tenspace::detail {

/// Loop peeling: the ends of the row run apart, which leaves an interior without boundary tests.
/// Where offsets are constants, so is the margin, and the probe for it folds away.
template <class Assign>
void assign_stencil_row(const Assign& assign, Index columns, const StencilRow& row) {
  if (!row.follows_last_axis) {
    for (Index column = 0; column < columns; ++column) assign(in_row<unit_stride>(column));
    return;
  }
  int reach = 1;
  assign.formula(ProbePoint{{}, &reach});
  const int margin = reach;
  const Index first = std::clamp<Index>(margin - row.before, 0, columns);
  const Index end = std::clamp(row.end - margin, first, columns);
  for (Index k = 0; k < columns - (end - first); ++k) {
    assign(StencilPoint{{{{k < first ? k : k + (end - first)}}}});
  }
  run_simd(first, end,
           [&](Index column) TENSPACE_HOT { assign(StencilPoint{{{{column}}}, margin}); });
}

template <Source S, class... T>
struct MapRows {
  const S& source;
  const Outputs<T...>& outputs;

  [[gnu::flatten]] void operator()(const RowBlock& block) const {
    const Index rows = block.rows;
    const Index columns = block.columns;
    for (Index row = 0; row < rows; ++row) {
      const BlockOperand* next = block.operands;
      StencilRow stencils{std::numeric_limits<Index>::max(), std::numeric_limits<Index>::max()};
      const auto assign = bind_assignment(RowBinder{next, row, &stencils}, source, outputs);
      if constexpr (S::is_stencil) {
        assign_stencil_row(assign, columns, stencils);
      } else {
        run_simd(0, columns,
                 [&](Index column) TENSPACE_HOT { assign(in_row<unit_stride>(column)); });
      }
    }
  }
};

}  // namespace tenspace::detail
