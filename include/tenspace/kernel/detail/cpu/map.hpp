#pragma once

// Elementwise kernels on a CPU: a SIMD loop over each row.

#include <tenspace/kernel/detail/cpu/blocks.hpp>

namespace tenspace::detail {

/// Loop peeling: the ends of a row, and rows near a face, run apart from the interior, which needs
/// no boundary tests. Where offsets are constants, so are the margins, and their probe folds away.
template <class Assign>
void assign_stencil_row(const Assign& assign, Index columns, const StencilRow& row) {
  if (!row.follows_last_axis) {
    for (Index column = 0; column < columns; ++column) assign(in_row<unit_stride>(column));
    return;
  }
  StencilPoint reach{{}, 1, 0};
  assign.formula(ProbePoint{{}, &reach});
  const int along = reach.along;
  const Index first = std::clamp<Index>(along - row.before, 0, columns);
  const Index end = std::clamp(row.end - along, first, columns);
  const auto assign_with = [&](int across) TENSPACE_FLAT {
    for (Index k = 0; k < columns - (end - first); ++k) {
      assign(StencilPoint{{{{k < first ? k : k + (end - first)}}}, 0, across});
    }
    run_simd(first, end,
             [&](Index column) TENSPACE_HOT { assign(StencilPoint{{{{column}}}, along, across}); });
  };
  reach.across > 0 && row.beside >= reach.across ? assign_with(reach.across) : assign_with(0);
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
      StencilRow stencils;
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
