#pragma once

// The launcher of reductions along axes. Its result stays on the device, and nothing waits for it.

#include <tenspace/kernel/detail/cpu/reduce_axes.hpp>
#include <tenspace/kernel/detail/gpu/reduce_axes.hpp>

namespace tenspace::detail {

template <class Exec, bool GpuShape, class R>
LineNeeds line_needs(int entries_per_thread, Index enough_teams) {
  return {GpuShape ? team_size<Exec>() : 0, entries_per_thread, enough_teams, Sequential<R>};
}

/// Leaves the total of each piece of `cut` in `totals`, finished if this `is_last_pass`.
template <class Exec, bool GpuShape, Source S, Reducer Pass, Reducer R>
void reduce_pieces(const char* label, const Shape& shape, const LineCut& cut, const S& source,
                   const Pass& pass, const R& reducer, const RawTensor& totals, bool is_last_pass) {
  const PieceLayout layout(totals, cut);
  std::array<Operand, 1 + S::operand_count> operands{{{&layout.first_pieces, Use::nowhere}}};
  std::ranges::copy(operands_of(label, source), operands.begin() + 1);
  acquire<Exec>(operands, 1);

  if constexpr (GpuShape) {
    reduce_lines_on_gpu<Exec>(
        label, plan_lines(shape, operands, cut, false, packet_width(S::widest_entry)), cut, source,
        pass, reducer, layout, is_last_pass);
  } else {
    const AddLines<S, Pass> add{source, pass, cut.runs_along_memory};
    run_bundles<Exec>(label, shape, operands, 0, columns_for<Pass>, cut, layout,
                      ReduceBundle<R>{reducer, add, totals, is_last_pass});
  }
}

/// One pass. It fills `results` and returns nothing, or returns the totals that are left to reduce.
template <class Exec, bool GpuShape, Source S, Reducer Pass, Reducer R>
std::optional<RawTensor> reduce_lines(const char* label, const Shape& shape, AxisSet axes,
                                      const S& source, const Pass& pass, const R& reducer,
                                      const RawTensor& results) {
  LineNeeds needs = line_needs<Exec, GpuShape, R>(2 * line_batch<S>, gpu::enough_line_teams);
  needs.ample_entries = gpu::ample_line_batches * line_batch<S>;
  const LineCut cut = cut_lines(shape, operands_of(label, source), axes, needs);
  const bool is_last_pass = cut.totals_shape(shape) == results.shape;
  const RawTensor totals =
      is_last_pass ? results
                   : allocate<Exec>(cut.totals_shape(shape), sizeof(typename R::value_type));
  reduce_pieces<Exec, GpuShape>(label, shape, cut, source, pass, reducer, totals, is_last_pass);
  return is_last_pass ? std::nullopt : std::optional(totals);
}

/// Reduces `source` along `axes` of `shape`, neither of them empty, into a new array that keeps
/// them with extent 1. A sequential reducer takes one axis.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, Reducer R>
RawTensor launch_reduce_axes(const char* label, const Shape& shape, AxisSet axes, const S& source,
                             const R& reducer) {
  RawTensor results = allocate<Exec>(reduced_shape(shape, axes, keepdims), sizeof(result_t<R>));
  [[maybe_unused]] auto totals =
      reduce_lines<Exec, GpuShape>(label, shape, axes, source, reducer, reducer, results);
  if constexpr (!Sequential<R>) {
    while (totals) {
      const Totals<typename R::value_type> rest{*totals};
      totals = reduce_lines<Exec, GpuShape>(label, rest.array.shape, axes, rest,
                                            OfTotals<R>{reducer}, reducer, results);
    }
  }
  return results;
}

}  // namespace tenspace::detail
