// Kokkos Kernels' sums and products of sparse matrices, and how its versions differ.

#include <mutex>

#include <KokkosKernels_config.h>
#include <Kokkos_Core.hpp>

// Since Volta the threads of a warp run apart. Version 3 guards its hash tables against that only
// on a card of this name, and would lose entries on later ones.
#if KOKKOSKERNELS_VERSION < 40000 && defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ARCH_VOLTA)
#define KOKKOS_ARCH_VOLTA
#endif

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spadd.hpp>
#include <KokkosSparse_spgemm.hpp>

#include <tenspace/array/kokkos_views.hpp>

#include "core/memory_retry.hpp"
#include "linalg/kokkos_kernels.hpp"
#include "linalg/sparse_limit.hpp"
#include "linalg/sparse_pattern.hpp"

namespace tenspace::detail {
namespace {

/// A result may have more entries than 32 bits can count, which must not go unnoticed.
using CrsOffset = std::size_t;

template <class T, class Exec>
using Crs =
    KokkosSparse::CrsMatrix<T, int, Kokkos::Device<Caller<Exec>, typename Exec::memory_space>, void,
                            CrsOffset>;

template <class T, class Exec>
using KernelsHandle = KokkosKernels::Experimental::KokkosKernelsHandle<
    CrsOffset, int, T, Caller<Exec>, typename Exec::memory_space, typename Exec::memory_space>;

// These routines use the default instance, and its scratch memory.
std::mutex default_instance_mutex;

/// A view of a matrix as Kokkos Kernels takes it.
template <class T, class Exec>
struct CrsOperand {
  using Matrix = Crs<T, Exec>;

  CrsOperand(const char* call, const CsrMatrix<T, Exec>& given)
      : offsets(evaluated(call, astype<CrsOffset>(given.row_starts()))),
        matrix(call, static_cast<int>(given.shape()[0]), static_cast<int>(given.shape()[1]),
               given.nnz(), typename Matrix::values_type(given.values().data(), given.nnz()),
               typename Matrix::row_map_type(offsets.data(), offsets.size()),
               typename Matrix::index_type(const_cast<int*>(given.column_indices().data()),
                                           given.nnz())) {}

  Tensor<CrsOffset, Exec> offsets;
  Matrix matrix;
};

/// A tensor on the memory of a View, which must outlive its use.
template <class Exec, class View>
auto entries_in(const View& view) {
  return wrap<Exec>(view.data(), static_cast<Index>(view.size()));
}

/// The matrix that `compute(handle, a, b, c)` leaves in `c`.
template <class T, class Exec, class Compute>
CsrMatrix<T, Exec> computed(const char* call, const CsrMatrix<T, Exec>& a,
                            const CsrMatrix<T, Exec>& b, const Compute& compute) {
  require_may_wait<Exec>(call);
  const CrsOperand<T, Exec> first(call, a);
  const CrsOperand<T, Exec> second(call, b);
  current_queue_state<Exec>().wait();
  const auto c = with_memory_retry<Exec>([&] {
    const std::lock_guard lock(default_instance_mutex);
    KernelsHandle<T, Exec> handle;
    Crs<T, Exec> result;
    try {
      compute(handle, first.matrix, second.matrix, result);
      Caller<Exec>().fence();
    } catch (const std::exception& error) {  // Kokkos has no type of its own for a lack of memory
      const std::string_view text = error.what();
      if (text.find("alloc") == std::string_view::npos)
        throw Error(message(call, ": Kokkos Kernels failed: ", text));
      throw MemoryError(message(call, ": no memory for the sparse result: ", text));
    }
    return result;
  });
  if (c.values.size() > sparse_limit)
    throw ShapeError(
        message(call, ": ", c.values.size(), " stored entries exceed the 32-bit indices of CSR"));

  const auto pattern = CsrPatterns<Exec>::from_arrays(
      {a.shape()[0], b.shape()[1]},
      evaluated(call, astype<std::int32_t>(entries_in<Exec>(c.graph.row_map))),
      entries_in<Exec>(c.graph.entries).copy());
  CsrMatrix<T, Exec> copy(pattern, entries_in<Exec>(c.values).copy());
  current_queue_state<Exec>().wait();
  return copy;
}

}  // namespace

template <class T, class Exec>
CsrMatrix<T, Exec> KokkosKernelsSparse<T, Exec>::add(const char* call, const Matrix& a,
                                                     const T& beta, const Matrix& b) {
  return computed(call, a, b, [&](auto& handle, const auto& first, const auto& second, auto& sum) {
    handle.create_spadd_handle(/*input_sorted=*/true);
    KokkosSparse::spadd_symbolic(&handle, first, second, sum);
    KokkosSparse::spadd_numeric(&handle, T(1), first, beta, second, sum);
  });
}

template <class T, class Exec>
CsrMatrix<T, Exec> KokkosKernelsSparse<T, Exec>::multiply(const char* call, const Matrix& a,
                                                          const Matrix& b) {
  return computed(call, a, b,
                  [](auto& handle, const auto& first, const auto& second, auto& product) {
                    // The default on a GPU is a cuSPARSE routine that no longer exists.
                    handle.create_spgemm_handle(is_host<Exec> ? KokkosSparse::SPGEMM_DEFAULT
                                                              : KokkosSparse::SPGEMM_KK);
                    KokkosSparse::spgemm_symbolic(handle, first, false, second, false, product);
                    if (product.values.size() == 0 || product.values.size() > sparse_limit) return;
                    KokkosSparse::spgemm_numeric(handle, first, false, second, false, product);
#if KOKKOSKERNELS_VERSION < 40000  // which leaves the rows unsorted
                    KokkosKernels::Impl::sort_crs_matrix(product);
#endif
                  });
}

#define TENSPACE_INSTANTIATE(Exec)                   \
  template struct KokkosKernelsSparse<double, Exec>; \
  template struct KokkosKernelsSparse<complex<double>, Exec>;
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
