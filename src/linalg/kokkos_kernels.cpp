// Kokkos Kernels' BLAS, and how its versions differ.

#include "linalg/kokkos_kernels.hpp"

#include <mutex>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_scal.hpp>
#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>

#include <tenspace/linalg/matmul.hpp>

#include "core/version.hpp"
#include "linalg/blas_scope.hpp"

namespace tenspace {
namespace detail {
namespace {

#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
constexpr bool reaches_host_blas = true;
#else
constexpr bool reaches_host_blas = false;
#endif

#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
constexpr bool reaches_device_blas = true;
#else
constexpr bool reaches_device_blas = false;
#endif

template <class Exec>
constexpr bool reaches_blas = is_host<Exec> ? reaches_host_blas : reaches_device_blas;

// With any other layout, or a mixture, some versions miss the vendor's routine or misuse it.
template <class Data, class Exec>
using BlasView = Kokkos::View<Data, Kokkos::LayoutLeft,
                              Kokkos::Device<Caller<Exec>, typename Exec::memory_space>,
                              Kokkos::MemoryUnmanaged>;

template <class Exec, class T>
BlasView<T*, Exec> vector_view(T* data, Index size) {
  return BlasView<T*, Exec>(data, size);
}

/// The stored matrix, which has `rows` and `columns` once its operation is applied.
template <class Exec, class T>
BlasView<T**, Exec> matrix_view(const BlasMatrix<T>& matrix, int rows, int columns) {
  if (matrix.operation != 'N') std::swap(rows, columns);
  const BlasView<T**, Exec> padded(matrix.data, matrix.pitch, columns);
  return Kokkos::subview(padded, Kokkos::make_pair(0, rows), Kokkos::ALL);
}

template <class Exec>
concept GemmTakesInstance = requires(Caller<Exec> exec, BlasView<double**, Exec> a) {
  KokkosBlas::gemm(exec, "N", "N", 1.0, a, a, 0.0, a);
};

template <class Exec>
concept GemvTakesInstance =
    requires(Caller<Exec> exec, BlasView<double**, Exec> a, BlasView<double*, Exec> x) {
      KokkosBlas::gemv(exec, "N", 1.0, a, x, 0.0, x);
    };

template <class Exec>
concept VectorsTakeInstance =
    requires(Caller<Exec> exec, BlasView<double*, Exec> x) { KokkosBlas::axpy(exec, 1.0, x, x); };

// All threads and queues share one vendor handle.
[[maybe_unused]] std::mutex shared_handle_mutex;

// Before 4.1, some routines take no execution space instance, and only their `Impl` layer can stay
// on one queue.
#if KOKKOSKERNELS_VERSION < 40100

/// Swaps the current queue's cuBLAS handle into Kokkos Kernels' singleton for its lifetime.
template <class Exec>
class ScopedHandleSwap {
 public:
  ScopedHandleSwap() { swap(); }
  ScopedHandleSwap(const ScopedHandleSwap&) = delete;
  ScopedHandleSwap& operator=(const ScopedHandleSwap&) = delete;
  ~ScopedHandleSwap() { swap(); }

 private:
  void swap() {
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
    auto& shared = KokkosBlas::Impl::CudaBlasSingleton::singleton().handle;
    other_ = std::exchange(shared, static_cast<std::decay_t<decltype(shared)>>(other_));
#endif
  }

  Locked<void*> own_ = vendor_blas_handle<Exec>();
  void* other_ = own_.object;
};

/// The public `nrm2` ends with a global fence.
template <class X>
auto call_nrm2(const X& x) {
  using Real = real_t<typename X::value_type>;
  Real norm{};
  Kokkos::View<Real, Kokkos::LayoutLeft, Kokkos::HostSpace, Kokkos::MemoryUnmanaged> result(&norm);
  KokkosBlas::Impl::Nrm2<decltype(result), X>::nrm2(result, x, true);
  return norm;
}

#else

template <class Exec>
class ScopedHandleSwap;

#endif

template <class X, class Instance>
auto call_nrm2(const X& x, const Instance& instance) {
  return KokkosBlas::nrm2(instance, x);
}

/// Returns `call(instance)`, or `call()` in a version that takes no instance, on the current queue.
template <class Exec, bool TakesInstance, class Call>
auto on_current_queue(const char* routine, const Call& call) try {
  if constexpr (is_host<Exec>) {
    const host::BlasScope scope;
    if constexpr (TakesInstance) {
      return call(HostCaller{});
    } else {
      return call();
    }
  } else {
    const std::lock_guard lock(shared_handle_mutex);
    if constexpr (TakesInstance) {
      return call(current_queue_state<Exec>().exec());
    } else {
      const ScopedHandleSwap<Exec> lent;
      return call();
    }
  }
} catch (const Error&) {
  throw;
} catch (const std::runtime_error& error) {
  throw DeviceError(message("BLAS failed in ", routine, ": ", error.what()));
}

/// For these shapes Kokkos Kernels runs its own kernel with atomics instead of the device's BLAS,
/// and not always on our queue. The test for them also counts in an int.
template <class T>
bool is_kept_from_device_blas(const BlasProduct<T>& product) {
  const Index entries = Index{product.m} * product.n;
  return product.a.operation != 'N' && product.b.operation == 'N' &&
         (entries < 1600 || entries > blas_limit);
}

}  // namespace

template <class T, class Exec>
bool KokkosKernelsBlas<T, Exec>::gemm([[maybe_unused]] const BlasProduct<T>& product) {
  if constexpr (reaches_blas<Exec>) {
    if (product.count > 1) return false;
    const std::array<char, 2> on_a{product.a.operation};
    const std::array<char, 2> on_b{product.b.operation};
    const auto a = matrix_view<Exec>(product.a, product.m, product.k);
    if (product.n == 1 && product.b.operation == 'N') {
      on_current_queue<Exec, GemvTakesInstance<Exec>>("gemv", [&](const auto&... instance) {
        KokkosBlas::gemv(instance..., on_a.data(), product.alpha, a,
                         vector_view<Exec>(product.b.data, product.k), product.beta,
                         vector_view<Exec>(product.c.data, product.m));
      });
      return true;
    }
    if (!is_host<Exec> && is_kept_from_device_blas(product)) return false;
    on_current_queue<Exec, GemmTakesInstance<Exec>>("gemm", [&](const auto&... instance) {
      KokkosBlas::gemm(instance..., on_a.data(), on_b.data(), product.alpha, a,
                       matrix_view<Exec>(product.b, product.k, product.n), product.beta,
                       matrix_view<Exec>(product.c, product.m, product.n));
    });
  }
  return reaches_blas<Exec>;
}

template <class T, class Exec>
std::optional<real_t<T>> KokkosKernelsBlas<T, Exec>::nrm2(Index size, const T* x) {
  if (size >= blas_limit) return std::nullopt;
  if constexpr (reaches_blas<Exec>) {
    return on_current_queue<Exec, VectorsTakeInstance<Exec>>("nrm2", [&](const auto&... instance) {
      return call_nrm2(vector_view<Exec>(x, size), instance...);
    });
  } else {
    return std::nullopt;
  }
}

template <class T, class Exec>
bool KokkosKernelsBlas<T, Exec>::axpy(Index size, const T& alpha, const T* x, T* y) {
  if (size >= blas_limit) return false;
  if constexpr (reaches_blas<Exec>) {
    on_current_queue<Exec, VectorsTakeInstance<Exec>>("axpy", [&](const auto&... instance) {
      KokkosBlas::axpy(instance..., alpha, vector_view<Exec>(x, size), vector_view<Exec>(y, size));
    });
  }
  return reaches_blas<Exec>;
}

template <class T, class Exec>
bool KokkosKernelsBlas<T, Exec>::scal(Index size, const T& alpha, T* x) {
  if (size >= blas_limit) return false;
  if constexpr (reaches_blas<Exec>) {
    on_current_queue<Exec, VectorsTakeInstance<Exec>>("scal", [&](const auto&... instance) {
      KokkosBlas::scal(instance..., vector_view<Exec>(x, size), alpha, vector_view<Exec>(x, size));
    });
  }
  return reaches_blas<Exec>;
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct KokkosKernelsBlas<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace detail

template <class Exec>
std::string blas_description() {
  return detail::vendor_blas_description<Exec>() +
         (detail::reaches_blas<Exec> ? ", under Kokkos Kernels" : ", which Kokkos Kernels lacks");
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
