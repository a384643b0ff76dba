#pragma once

// Other ways to compute the formulas of ../formulas.cpp in float, on the same arrays. These files
// do not include Kokkos, so the host's compiler builds them even beside CUDA.

#include <cstddef>
#include <functional>
#include <map>
#include <string>

namespace perf {

/// Row-major arrays of one shape. A smaller result goes to the start of `out`.
struct PeerArrays {
  const float* x;
  const float* y;
  const float* w;
  float* out;
  std::ptrdiff_t rows;
  std::ptrdiff_t columns;

  std::ptrdiff_t size() const { return rows * columns; }
};

struct Peer {
  std::string name;
  std::string backend;
  std::map<std::string, std::function<void(const PeerArrays&)>> formulas;
};

Peer eigen_peer();
Peer xtensor_peer();
Peer serial_triad();
Peer openmp_triad();
Peer cuda_triad();
Peer kokkos_peer();
Peer cublas_peer();
Peer cub_peer();

}  // namespace perf
