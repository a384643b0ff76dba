// The one file that includes Kokkos Kernels, and knows how its versions differ.

#include "linalg/kokkos_kernels.hpp"

#include <mutex>

#include <KokkosBlas3_gemm.hpp>

#include <tenspace/linalg/matmul.hpp>

#include "core/version.hpp"

namespace tenspace {
namespace detail {
namespace {

// A vendor BLAS is reached only if all three Views have the same layout.
template <class T, class Exec>
using MatrixView =
    Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::Device<Exec, typename Exec::memory_space>,
                 Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class Exec, class T>
MatrixView<T, Exec> view_of(const BlasMatrix<T>& matrix) {
  const MatrixView<T, Exec> padded(matrix.data, matrix.rows, matrix.pitch);
  return Kokkos::subview(padded, Kokkos::ALL, Kokkos::make_pair(Index{0}, matrix.columns));
}

template <class Exec>
concept GemmTakesInstance =
    requires(Exec exec, MatrixView<const double, Exec> a, MatrixView<double, Exec> c) {
      KokkosBlas::gemm(exec, "N", "N", 1.0, a, a, 0.0, c);
    };

// All threads share one vendor handle.
std::mutex device_blas_mutex;

template <class Exec>
constexpr bool has_vendor_blas() {
  bool has_one = false;
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
  has_one |= is_host<Exec>;
#endif
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
  has_one |= !is_host<Exec>;
#endif
  return has_one;
}

}  // namespace

bool blas_takes_a_queue() { return GemmTakesInstance<Kokkos::DefaultExecutionSpace>; }

template <class T, class Exec>
void blas_gemm([[maybe_unused]] const Exec& exec, const T& alpha, const BlasMatrix<const T>& a,
               const BlasMatrix<const T>& b, const T& beta, const BlasMatrix<T>& c) {
  const std::array<char, 2> on_a{a.operation};
  const std::array<char, 2> on_b{b.operation};
  const auto call = [&](const auto&... instance) {
    KokkosBlas::gemm(instance..., on_a.data(), on_b.data(), alpha, view_of<Exec>(a),
                     view_of<Exec>(b), beta, view_of<Exec>(c));
  };
  std::unique_lock lock(device_blas_mutex, std::defer_lock);
  if (!is_host<Exec>) lock.lock();
  if constexpr (GemmTakesInstance<Exec>) {
    call(exec);
  } else {
    call();
  }
}

#define TENSPACE_INSTANTIATE(T, Exec)                                                 \
  template void blas_gemm<T, Exec>(const Exec&, const T&, const BlasMatrix<const T>&, \
                                   const BlasMatrix<const T>&, const T&, const BlasMatrix<T>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace detail

template <class Exec>
std::string blas_description() {
  return detail::has_vendor_blas<Exec>() ? detail::vendor_blas_description<Exec>()
                                         : "the portable kernels of Kokkos Kernels";
}

#define TENSPACE_INSTANTIATE(Exec) template std::string blas_description<Exec>();
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

std::string kokkos_kernels_version() {
#ifdef KOKKOSKERNELS_VERSION
  return detail::dotted_version(KOKKOSKERNELS_VERSION);
#else
  return TENSPACE_KOKKOS_KERNELS_VERSION;  // from CMake, since older headers do not say
#endif
}

}  // namespace tenspace
