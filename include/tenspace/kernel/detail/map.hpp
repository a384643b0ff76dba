#pragma once

// The launcher of elementwise kernels (maps): outputs[i] = source[i].

#include <tenspace/kernel/detail/cpu/map.hpp>
#include <tenspace/kernel/detail/gpu/map.hpp>

namespace tenspace::detail {

/// `operands` are the outputs, of types `T...`, and then those of `source`. `GpuShape` selects the
/// GPU's kernels. A host backend can force it, to test them without a GPU.
template <class Exec, bool GpuShape, class... T, Source S>
void launch_map(const char* label, const S& source, std::span<const Operand> operands) {
  const Operand* next = operands.data();
  const Outputs<T...> outputs{{(void(sizeof(T)), next++->array)...}};
  if constexpr (GpuShape) {
    map_on_gpu<Exec>(label, operands, source, outputs);
  } else {
    map_blocks<Exec>(label, operands, sizeof...(T), Columns::contiguous,
                     MapRows<S, T...>{source, outputs});
  }
}

}  // namespace tenspace::detail
