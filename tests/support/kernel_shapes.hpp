#pragma once

#include "support.hpp"

namespace tests {

/// Calls `f(is_gpu_shape)` for each kernel variant, CPU or GPU, to test on this backend.
template <class Exec, class F>
void in_each_kernel_shape(const F& f) {
  if constexpr (ts::detail::is_host<Exec>) f(std::false_type{});
  if constexpr (std::same_as<Exec, Kokkos::DefaultExecutionSpace>) f(std::true_type{});
}

/// `out.assign(values)` by the launcher alone, with the GPU's kernels or the CPU's.
template <bool GpuShape, class T, class Exec, class X>
void map_into(const ts::Tensor<T, Exec>& out, const X& values) {
  ts::detail::launch_map<Exec, GpuShape, T>(
      "test", values,
      ts::detail::operands_of("test", values, ts::detail::Outputs<T>{{&raw_of(out)}}));
}

}  // namespace tests
