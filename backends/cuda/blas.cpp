#include "libraries.hpp"

namespace tenspace::detail {
namespace gpu {
namespace {

/// The largest workspace that cuBLAS recommends for any GPU.
constexpr std::size_t graph_workspace_bytes = std::size_t{32} << 20;

/// New handles use the host pointer mode for α and β, and no reduced precision such as TF32.
struct BlasHandle {
  explicit BlasHandle(const CudaQueue& queue) {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made), "cublasCreate");
    owner.reset(made, cublasDestroy);
    handle = made;
    check(cublasSetStream(made, queue.exec().cuda_stream()), "cublasSetStream");
    if (queue.recording() != nullptr) {  // or each replay would allocate; the graph keeps it
      const Scratch workspace(graph_workspace_bytes);
      check(cublasSetWorkspace(made, workspace.data(), graph_workspace_bytes),
            "cublasSetWorkspace");
    }
  }

  std::shared_ptr<void> owner;
  void* handle;
};

cublasOperation_t operation_of(char letter) {
  if (letter == 'N') return CUBLAS_OP_N;
  return letter == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

}  // namespace
}  // namespace gpu

template <>
Locked<void*> vendor_blas_handle<Kokkos::Cuda>() {
  auto own = gpu::own_handle<gpu::BlasHandle>();
  return {std::move(own.lock), own->handle};
}

template <class T, class Exec>
void VendorBlas<T, Exec>::gemm_batched(const BlasProduct<T>& product) {
  using namespace gpu;
  const BlasProduct<T>& p = product;
  const auto routine = routine_for<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched,
                                      cublasCgemmStridedBatched, cublasZgemmStridedBatched);
  const auto blas = vendor_blas_handle<Exec>();
  check(
      routine(handle_of(blas), operation_of(p.a.operation), operation_of(p.b.operation), p.m, p.n,
              p.k, native(&p.alpha), native(p.a.data), p.a.pitch, p.a.step, native(p.b.data),
              p.b.pitch, p.b.step, native(&p.beta), native(p.c.data), p.c.pitch, p.c.step, p.count),
      "gemmStridedBatched");
}

template <>
std::string vendor_blas_description<Kokkos::Cuda>() {
  return message("cuBLAS ", CUBLAS_VER_MAJOR, '.', CUBLAS_VER_MINOR, '.', CUBLAS_VER_PATCH);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct VendorBlas<T, Exec>;
#define TENSPACE_OWN_BACKENDS(X) X(Kokkos::Cuda)
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
