// Matrix products, and on a GPU the same call made to cuBLAS directly.

#include "harness.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#endif

namespace perf {
namespace {

template <class T, class Exec, class Multiply>
void add_product(const std::string& name, const Multiply& multiply) {
  add(machine<Exec>(), name + '/' + ts::detail::scalar_name<T>(), [=] {
    constexpr ts::Index n = ts::detail::is_host<Exec> ? 1024 : 4096;
    const auto a = noise<T, Exec>({n, n});
    const auto b = noise<T, Exec>({n, n});
    const auto c = ts::empty<T, Exec>({n, n});
    return Workload{[=] { multiply(a, b, c); }, 3.0 * n * n * sizeof(T), 2.0 * n * n * n};
  });
}

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
void cublas_product(const ts::Tensor<T>& a, const ts::Tensor<T>& b, const ts::Tensor<T>& c) {
  static cublasHandle_t handle = nullptr;
  const auto check = [](cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw ts::DeviceError(cublasGetStatusString(status));
  };
  if (handle == nullptr) {
    check(cublasCreate(&handle));
    check(cublasSetStream(handle, Kokkos::Cuda{}.cuda_stream()));
  }
  const T one = 1;
  const T zero = 0;
  const int n = static_cast<int>(a.shape()[0]);
  const auto data = [](const ts::Tensor<T>& matrix) { return matrix.template view<2>().data(); };
  const auto call = [&](auto gemm) {
    check(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, data(b), n, data(a), n, &zero,
               data(c), n));
  };
  if constexpr (std::same_as<T, float>) {
    call(cublasSgemm);
  } else {
    call(cublasDgemm);
  }
}
#endif

template <class T>
void add_for_type() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    add_product<T, Exec>("gemm",
                         [](const auto& a, const auto& b, const auto& c) { ts::matmul(a, b, c); });
  });
#ifdef KOKKOS_ENABLE_CUDA
  add_product<T, Kokkos::Cuda>("gemm_cublas", cublas_product<T>);
#endif
}

}  // namespace

void add_gemm_benchmarks() {
  add_for_type<float>();
  add_for_type<double>();
}

}  // namespace perf
