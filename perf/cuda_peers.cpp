// The formulas as direct calls to cuBLAS and CUB, in plain Kokkos, and as a kernel by hand.

#include <cub/device/device_scan.cuh>
#include <cublas_v2.h>

#include "peers/peer.hpp"
#include "vendor.hpp"

namespace perf {
namespace {

__global__ void triad_kernel(const float4* x, const float4* y, float4* out, unsigned packets) {
  const unsigned k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= packets) return;
  const float4 a = x[k];
  const float4 b = y[k];
  out[k] = {0.3F * a.x + 0.7F * b.x, 0.3F * a.y + 0.7F * b.y, 0.3F * a.z + 0.7F * b.z,
            0.3F * a.w + 0.7F * b.w};
}

struct PlainLincomb {
  PeerArrays a;

  KOKKOS_FUNCTION void operator()(int k) const { a.out[k] = 0.3F * a.x[k] + 0.7F * a.y[k]; }
};

struct PlainSquares {
  PeerArrays a;

  KOKKOS_FUNCTION void operator()(int k, double& sum) const { sum += a.y[k] * a.x[k] * a.x[k]; }
};

struct PlainCumsum {
  using value_type = double;

  PeerArrays a;

  KOKKOS_FUNCTION void operator()(int k, double& sum, bool is_final) const {
    sum += a.x[k];
    if (is_final) a.out[k] = static_cast<float>(sum);
  }
};

/// One team for each line of a square.
struct PlainLineSums {
  PeerArrays a;
  std::ptrdiff_t line_stride;
  std::ptrdiff_t entry_stride;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& team) const {
    const float* const line = a.x + team.league_rank() * line_stride;
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, a.rows),
        [&](std::ptrdiff_t k, double& sum) { sum += line[k * entry_stride]; }, total);
    if (team.team_rank() == 0) a.out[team.league_rank()] = static_cast<float>(total);
  }
};

auto team_sums(int axis) {
  return [axis](const PeerArrays& a) {
    Kokkos::parallel_for(Kokkos::TeamPolicy<Kokkos::Cuda>(static_cast<int>(a.rows), 256),
                         axis == 0 ? PlainLineSums{a, 1, a.rows} : PlainLineSums{a, a.rows, 1});
  };
}

cublasHandle_t blas_handle() {
  static const auto handle = default_handle<cublasHandle_t>(cublasCreate, cublasSetStream);
  return handle;
}

/// out = alpha x + beta op(y), as squares.
void geam(const PeerArrays& a, float alpha, float beta, cublasOperation_t op) {
  const auto n = static_cast<int>(std::sqrt(a.size()));
  check(cublasSgeam(blas_handle(), CUBLAS_OP_N, op, n, n, &alpha, a.x, n, &beta, a.y, n, a.out, n));
}

/// Sums as a product with ones.
auto gemv_sums(cublasOperation_t op) {
  return [op](const PeerArrays& a) {
    static const auto ones = ts::ones<float, Kokkos::Cuda>(1 << 14);
    const float one = 1;
    const float zero = 0;
    const auto n = static_cast<int>(a.rows);
    check(cublasSgemv(blas_handle(), op, n, n, &one, a.x, n, ones.data(), 1, &zero, a.out, 1));
  };
}

}  // namespace

Peer cuda_triad() {
  const auto triad = [](const PeerArrays& a) {
    constexpr unsigned block = 256;
    const auto packets = static_cast<unsigned>(a.size() / 4);
    triad_kernel<<<(packets + block - 1) / block, block, 0, Kokkos::Cuda{}.cuda_stream()>>>(
        reinterpret_cast<const float4*>(a.x), reinterpret_cast<const float4*>(a.y),
        reinterpret_cast<float4*>(a.out), packets);
    check(cudaGetLastError());
  };
  return {"triad", "cuda", {{"lincomb", triad}}};
}

Peer kokkos_peer() {
  using Range = Kokkos::RangePolicy<Kokkos::Cuda>;
  const auto lincomb = [](const PeerArrays& a) {
    Kokkos::parallel_for(Range(0, a.size()), PlainLincomb{a});
  };
  const auto weighted_norm = [](const PeerArrays& a) {
    double sum = 0;
    Kokkos::parallel_reduce(Range(0, a.size()), PlainSquares{a}, sum);
    const auto norm = static_cast<float>(std::sqrt(sum));
    check(cudaMemcpyAsync(a.out, &norm, sizeof norm, cudaMemcpyDefault,
                          Kokkos::Cuda{}.cuda_stream()));
  };
  const auto cumsum = [](const PeerArrays& a) {
    Kokkos::parallel_scan(Range(0, a.size()), PlainCumsum{a});
  };
  return {"Kokkos",
          "cuda",
          {{"lincomb", lincomb},
           {"weighted_norm", weighted_norm},
           {"sum_axis0", team_sums(0)},
           {"sum_axis1", team_sums(1)},
           {"cumsum", cumsum}}};
}

Peer cublas_peer() {
  return {"cuBLAS",
          "cuda",
          {{"lincomb", [](const PeerArrays& a) { geam(a, 0.3F, 0.7F, CUBLAS_OP_N); }},
           {"transposed_add", [](const PeerArrays& a) { geam(a, 1, 1, CUBLAS_OP_T); }},
           {"sum_axis0", gemv_sums(CUBLAS_OP_N)},
           {"sum_axis1", gemv_sums(CUBLAS_OP_T)}}};
}

Peer cub_peer() {
  const auto cumsum = [](const PeerArrays& a) {
    const auto scan = [&](void* workspace, std::size_t& bytes) {
      check(cub::DeviceScan::InclusiveSum(workspace, bytes, a.x, a.out, static_cast<int>(a.size()),
                                          Kokkos::Cuda{}.cuda_stream()));
    };
    std::size_t bytes = 0;
    scan(nullptr, bytes);
    scan(ts::empty<std::uint8_t, Kokkos::Cuda>(bytes).data(), bytes);
  };
  return {"CUB", "cuda", {{"cumsum", cumsum}}};
}

}  // namespace perf
