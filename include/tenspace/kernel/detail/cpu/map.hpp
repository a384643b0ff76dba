#pragma once

// Elementwise kernels on a CPU: a SIMD loop over each row.

#include <tenspace/kernel/detail/cpu/tiles.hpp>

namespace tenspace::detail {

template <class Assign>
struct MapRows {
  Assign assign;

  [[gnu::flatten]] void operator()(const Index* index, Index begin, Index end,
                                   Index /*chunk*/) const {
    const Assign local = assign;  // a local copy, which no store can alias
    const auto row = innermost<max_rank>(index);
    const auto assign_at = [&](Index column) { local(in_row<unit_stride>(row, column)); };
#pragma omp simd
    for (Index column = begin; column < end; ++column) assign_at(column);
  }
};

template <class Exec, Source S, class... T>
void map_on_cpu(const char* label, const Traversal& traversal, std::span<const Operand> operands,
                const S& source, const Outputs<T...>& outputs) {
  const auto kernel_for = [&](const Traversal& part) {
    auto assign = bind_assignment(Binder<max_rank>{part}, source, outputs);
    return MapRows<decltype(assign)>{assign};
  };
  needs_tiles(traversal) ? run_tiles<Exec>(label, {traversal, operands, sizeof...(T)}, kernel_for)
                         : run_rows<Exec>(label, traversal, kernel_for(traversal));
}

}  // namespace tenspace::detail
