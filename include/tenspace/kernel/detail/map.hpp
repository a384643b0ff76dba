#pragma once

// The launcher of elementwise kernels (maps): outputs[i] = source[i].

#include <tenspace/kernel/detail/cpu/map.hpp>
#include <tenspace/kernel/detail/gpu/map.hpp>

namespace tenspace::detail {

/// `GpuShape` selects the GPU's kernels. A host backend can force it, to test them without a GPU.
template <class Exec, bool GpuShape = !is_host<Exec>, Source S, class... T>
void launch_map(const char* label, const S& source, const Outputs<T...>& outputs) {
  constexpr int width = packet_width(std::max({S::widest_entry, int{sizeof(T)}...}));
  const auto operands = operands_of(label, source, outputs);
  Traversal traversal = plan_entrywise({outputs.arrays[0]->shape}, operands, width);
  if (traversal.size() == 0) return;
  acquire<Exec>(operands, sizeof...(T));

  if constexpr (GpuShape) {
    map_on_gpu<Exec, width>(label, traversal, operands, source, outputs);
  } else {
    map_on_cpu<Exec>(label, traversal, operands, source, outputs);
  }
}

}  // namespace tenspace::detail
