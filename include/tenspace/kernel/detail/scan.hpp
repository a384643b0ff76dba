#pragma once

// The launcher of scans (prefix sums). Lines that are cut use reduce-then-scan: one pass for the
// total of each piece, and one that starts each piece from the totals before it. No team waits for
// another, and the order of the joins depends on the shape and the strides alone.

#include <tenspace/kernel/detail/cpu/scan.hpp>
#include <tenspace/kernel/detail/gpu/scan.hpp>
#include <tenspace/kernel/detail/reduce_axes.hpp>

namespace tenspace::detail {

template <Reducer R>
OfTotals<R> of_totals(const R& reducer) {
  return {reducer};
}

template <Reducer R>
OfTotals<R> of_totals(const OfTotals<R>& reducer) {
  return reducer;
}

/// The running totals of `source` along `axis` of `shape`, in a new array.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, Reducer R>
RawTensor launch_scan(const char* label, const Shape& shape, int axis, const S& source,
                      const R& reducer, Scan kind) {
  using Value = typename R::value_type;
  RawTensor results = allocate<Exec>(shape, sizeof(result_t<R>));
  if (shape.size() == 0) return results;

  std::array<Operand, 2 + S::operand_count> operands{{{&results}, {&results, Use::nowhere}}};
  std::ranges::copy(operands_of(label, source), operands.begin() + 2);
  const LineCut cut =
      cut_lines(shape, operands, AxisSet().set(axis),
                line_needs<Exec, GpuShape, R>(scan_run<Value>, gpu::enough_scan_teams));

  const auto run_pass = [&](const RawTensor& pieces, bool is_for_totals) {
    const PieceLayout layout(pieces, cut);
    operands[1].array = &layout.first_pieces;
    acquire<Exec>(operands, 2);
    const ScanPass<R> pass{reducer, is_for_totals, kind == Scan::exclusive};
    if constexpr (GpuShape) {
      const Traversal traversal = plan_lines(shape, operands, cut, false);
      const Binder<max_rank> binder{traversal};
      using Kernel = ScanTeams<decltype(source.bind(binder)), R>;
      run_teams<Value, gpu::resident_scan_teams, Kernel::shared_per_thread>(
          label, current_exec<Exec>(), cut.teams(),
          Kernel{source.bind(binder),
                 pass,
                 binder.accessor<result_t<R>>(results),
                 layout.bind<Value>(binder),
                 {traversal, cut}});
    } else {
      run_bundles<Exec>(
          label, shape, operands, 1, Columns::contiguous, cut, layout,
          ScanBundle<S, R>{source, pass, pieces.entries<Value>(), cut.runs_along_memory});
    }
  };

  RawTensor starts = layout_of(cut.totals_shape(shape), {});
  if constexpr (!Sequential<R>) {
    if (cut.pieces > 1) {
      const Totals<Value> totals{allocate<Exec>(starts.shape, sizeof(Value))};
      if constexpr (Commutative<R>) {
        reduce_pieces<Exec, GpuShape>(label, shape, cut, source, reducer, reducer, totals.array,
                                      false);
      } else {
        run_pass(totals.array, true);
      }
      starts = launch_scan<Exec, GpuShape>(label, starts.shape, axis, totals, of_totals(reducer),
                                           Scan::exclusive);
    }
  }
  run_pass(starts, false);
  return results;
}

}  // namespace tenspace::detail
