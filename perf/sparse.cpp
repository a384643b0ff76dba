// Sparse matrix times vector, and on a GPU the same call made to cuSPARSE directly.

#include "harness.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cusparse.h>

#include "vendor.hpp"
#endif

namespace perf {
namespace {

using ts::Index;

/// The neighbours in a periodic cube, or 16 columns at random in each row.
template <class T, class Exec>
ts::CsrMatrix<T, Exec> sparse_matrix(bool is_stencil) {
  constexpr Index side = ts::detail::is_host<Exec> ? 128 : 256;
  const Index n = side * side * side / (is_stencil ? 1 : 4);
  const ts::Shape entries{n, is_stencil ? 7 : 16};
  const auto rows = ts::broadcast_to(ts::arange<Index, Exec>(n).reshape({n, 1}), entries).copy();
  const auto offsets =
      is_stencil ? ts::tensor<Index, Exec>(7, {0, 1, -1, side, -side, side * side, -side * side})
                 : ts::Generator(2).integers<Index, Exec>(0, n, entries);
  return ts::csr_from_triplets({n, n}, ts::ravel(rows),
                               ts::ravel(ts::eval(ts::remainder(rows + offsets, n))),
                               noise<T, Exec>(entries.size()));
}

/// `prepare(w, x, y)` returns the call to time.
template <class T, class Exec, class Prepare>
void add_spmv(const std::string& peer, bool is_stencil, const Prepare& prepare) {
  const std::string kind = is_stencil ? "/stencil" : "/random";
  add(machine<Exec>(), std::string("spmv/") + ts::detail::scalar_name<T>() + kind + peer, [=] {
    const auto w = sparse_matrix<T, Exec>(is_stencil);
    const auto x = noise<T, Exec>(w.shape()[1]);
    const auto bytes = w.nnz() * (sizeof(T) + 4) + x.size() * (2 * sizeof(T) + 4);
    return Workload{prepare(w, x, ts::empty_like(x)), static_cast<double>(bytes)};
  });
}

#ifdef KOKKOS_ENABLE_CUDA
/// At its fastest: descriptors, workspace and the analysis of the rows are made beforehand.
template <class T>
std::function<void()> cusparse_call(const ts::CsrMatrix<T>& w, const ts::Tensor<T>& x,
                                    const ts::Tensor<T>& y) {
  static const auto handle = default_handle<cusparseHandle_t>(cusparseCreate, cusparseSetStream);
  const cudaDataType type = std::same_as<T, float> ? CUDA_R_32F : CUDA_R_64F;
  cusparseConstSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t from = nullptr;
  cusparseDnVecDescr_t to = nullptr;
  check(cusparseCreateConstCsr(&matrix, y.size(), x.size(), w.nnz(), w.row_starts().data(),
                               w.column_indices().data(), w.values().data(), CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
  check(cusparseCreateDnVec(&from, x.size(), x.data(), type));
  check(cusparseCreateDnVec(&to, y.size(), y.data(), type));
  const std::shared_ptr<void> owner(nullptr, [w, x, y, matrix, from, to](void*) {
    cusparseDestroySpMat(matrix), cusparseDestroyDnVec(from), cusparseDestroyDnVec(to);
  });
  const auto call = [=](auto routine, auto last) {
    const T one = 1;
    const T zero = 0;
    check(routine(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to, type,
                  CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  const auto buffer = ts::empty<std::uint8_t>(bytes);
  call(cusparseSpMV_preprocess, buffer.data());
  return [call, owner, buffer] { call(cusparseSpMV, buffer.data()); };
}
#endif

template <class T>
void add_sparse_products(bool is_stencil) {
  ts::for_each_backend([=]<class Exec>(ts::Backend<Exec>) {
    add_spmv<T, Exec>("", is_stencil, [](const auto& w, const auto& x, const auto& y) {
      return [=] { ts::matmul(w, x, y); };
    });
  });
#ifdef KOKKOS_ENABLE_CUDA
  add_spmv<T, Kokkos::Cuda>("@cuSPARSE", is_stencil, cusparse_call<T>);
#endif
}

}  // namespace

void add_sparse_benchmarks() {
  for (const bool is_stencil : {true, false}) {
    add_sparse_products<float>(is_stencil);
    add_sparse_products<double>(is_stencil);
  }
}

}  // namespace perf
