#pragma once

// The programs of ../ports.hpp as plain loops on one thread, fused where that is natural.

#include <cstddef>
#include <span>
#include <vector>

namespace perf {

template <class T>
struct LoopArrays {
  /// Row-major.
  struct Input {
    T* data;
    std::vector<std::ptrdiff_t> shape;
  };

  std::vector<Input> inputs;
  std::vector<T> scratch;  ///< kept from call to call
};

/// Returns the entries of the result.
template <class T>
using Loops = std::span<T> (*)(LoopArrays<T>&);

namespace loops {

std::span<double> jacobi_2d(LoopArrays<double>& arrays);
std::span<double> fdtd_2d(LoopArrays<double>& arrays);
std::span<double> heat_3d(LoopArrays<double>& arrays);
std::span<float> periodic_diffusion(LoopArrays<float>& arrays);
std::span<double> hdiff_in_stages(LoopArrays<double>& arrays);
std::span<double> hdiff(LoopArrays<double>& arrays);
std::span<double> cavity_flow(LoopArrays<double>& arrays);
std::span<double> nbody(LoopArrays<double>& arrays);
std::span<float> softmax(LoopArrays<float>& arrays);
std::span<double> go_fast(LoopArrays<double>& arrays);
std::span<double> azimint_naive(LoopArrays<double>& arrays);
std::span<double> azimint_hist(LoopArrays<double>& arrays);
std::span<float> layer_norm(LoopArrays<float>& arrays);
std::span<float> log_softmax(LoopArrays<float>& arrays);
std::span<float> nearest_centre(LoopArrays<float>& arrays);
std::span<double> arc_distance(LoopArrays<double>& arrays);

}  // namespace loops
}  // namespace perf
