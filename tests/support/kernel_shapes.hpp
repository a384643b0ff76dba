#pragma once

#include "support.hpp"

namespace tests {

/// Calls `f(is_gpu_shape)` for each kernel variant, CPU or GPU, to test on this backend.
template <class Exec, class F>
void in_each_kernel_shape(const F& f) {
  if constexpr (ts::detail::is_host<Exec>) f(std::false_type{});
  if constexpr (std::same_as<Exec, Kokkos::DefaultExecutionSpace>) f(std::true_type{});
}

}  // namespace tests
