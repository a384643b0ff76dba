// Matrix products, and on a GPU the same call made to cuBLAS directly.

#include "harness.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>

#include "vendor.hpp"
#endif

namespace perf {
namespace {

/// `count` products of square matrices.
template <class T, class Exec, class Multiply>
void add_product(const std::string& peer, ts::Index count, ts::Index n, const Multiply& multiply) {
  add(machine<Exec>(), "gemm/" + type_and_shape<T>({count, n, n}) + peer, [=] {
    const auto a = noise<T, Exec>({count, n, n});
    const auto b = noise<T, Exec>(a.shape(), 1);
    const auto c = ts::empty_like(a);
    const auto entries = static_cast<double>(c.size());
    return Workload{.run = [=] { multiply(a, b, c); },
                    .bytes = 3 * entries * sizeof(T),
                    .flops = 2 * entries * static_cast<double>(n),
                    .sample = [=] { return multiply(a, b, c), samples(c); }};
  });
}

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
void cublas_product(const ts::Tensor<T>& a, const ts::Tensor<T>& b, const ts::Tensor<T>& c) {
  static const auto handle = default_handle<cublasHandle_t>(cublasCreate, cublasSetStream);
  const T one = 1;
  const T zero = 0;
  const int count = static_cast<int>(a.shape()[0]);
  const int n = static_cast<int>(a.shape()[1]);
  const ts::Index step = a.stride(0);
  const auto call = [&](auto single, auto batched) {
    check(count == 1 ? single(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.data(), n,
                              a.data(), n, &zero, c.data(), n)
                     : batched(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.data(), n, step,
                               a.data(), n, step, &zero, c.data(), n, step, count));
  };
  if constexpr (std::same_as<T, float>) {
    call(cublasSgemm, cublasSgemmStridedBatched);
  } else {
    call(cublasDgemm, cublasDgemmStridedBatched);
  }
}
#endif

template <class T>
void add_products() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr int scale = ts::detail::is_host<Exec> ? 1 : 4;
    for (const auto& [count, n] :
         {std::pair{1, 1024 * scale}, {64 * scale, 256}, {8192 * scale, 32}}) {
      add_product<T, Exec>(
          "", count, n, [](const auto& a, const auto& b, const auto& c) { ts::matmul(a, b, c); });
#ifdef KOKKOS_ENABLE_CUDA
      if constexpr (!ts::detail::is_host<Exec>) {
        add_product<T, Exec>("@cuBLAS", count, n, &cublas_product<T>);
      }
#endif
    }
  });
}

}  // namespace

void add_gemm_benchmarks() {
  add_products<float>();
  add_products<double>();
}

}  // namespace perf
