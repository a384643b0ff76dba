#pragma once

// The stencil launcher: a map whose source also reads neighbouring points.

#include <tenspace/kernel/detail/cpu/stencil.hpp>
#include <tenspace/kernel/detail/gpu/stencil.hpp>

namespace tenspace::detail {

/// No output may alias an operand that is read shifted.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, class... T>
void launch_stencil(const char* label, const S& source, const Outputs<T...>& outputs) {
  static_assert(S::reach <= max_reach,
                "tenspace: this stencil reaches too far; evaluate part of it with ts::eval first");
  constexpr int width = packet_width(std::max({S::widest_entry, int{sizeof(T)}...}));
  const auto operands = operands_of(label, source, outputs);
  const Traversal traversal = plan_stencil({outputs.arrays[0]->shape}, operands, width);
  if (traversal.size() == 0) return;
  acquire<Exec>(operands, sizeof...(T));

  if constexpr (GpuShape) {
    stencil_on_gpu<Exec, width>(label, traversal, source, outputs);
  } else {
    stencil_on_cpu<Exec>(label, traversal, source, outputs);
  }
}

}  // namespace tenspace::detail
