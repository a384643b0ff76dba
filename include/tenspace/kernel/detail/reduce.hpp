#pragma once

// The launcher of reductions. The reduction order depends on the shape and the strides alone, not
// on threads, timing or alignment, so a result is bitwise reproducible.

#include <tenspace/kernel/detail/cpu/reduce.hpp>
#include <tenspace/kernel/detail/gpu/reduce.hpp>

namespace tenspace::detail {

/// Reduces `source` over `window`, and waits for the result.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, Reducer R>
typename R::value_type launch_reduce(const char* label, const Window& window, const S& source,
                                     const R& reducer) {
  constexpr int width = packet_width(S::widest_entry);
  const auto operands = operands_of(label, source);
  Traversal traversal = plan_entrywise(window, operands, width);
  require_may_wait<Exec>(label);
  if (traversal.size() == 0) return reducer.identity();
  acquire<Exec>(operands, 0);

  if constexpr (GpuShape) {
    return reduce_on_gpu<Exec, width>(label, traversal, source, reducer);
  } else {
    return reduce_on_cpu<Exec>(label, traversal, operands, source, reducer);
  }
}

}  // namespace tenspace::detail
