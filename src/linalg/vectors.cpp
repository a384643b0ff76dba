#include <tenspace/array/detail/combine.hpp>
#include <tenspace/array/reductions/generic.hpp>
#include <tenspace/linalg/vectors.hpp>

#include "core/message.hpp"
#include "linalg/kokkos_kernels.hpp"

namespace tenspace::detail {
namespace {

struct DotTerm {
  bool conjugates;

  template <class T>
  TENSPACE_INLINE auto operator()(const T& x, const T& y) const {
    return convert<wide_t<T>>(conjugates ? math::conj(x) : x) * convert<wide_t<T>>(y);
  }
};

/// The Euclidean norm by repeated `hypot`, which has no intermediate overflow.
struct Length {
  using value_type = double;
  using is_rarely_used = void;

  TENSPACE_INLINE static double identity() { return 0; }
  TENSPACE_INLINE static double join(double a, double b) { return math::hypot(a, b); }

  template <class T>
  TENSPACE_INLINE static double lift(const T& value) {
    return math::absolute(convert<wide_t<T>>(value));
  }
};

template <class First, class... Rest>
bool are_blas_vectors(const First& first, const Rest&... rest) {
  return first.size() > 0 && first.is_contiguous() && (rest.is_contiguous() && ...);
}

/// Call before a routine that returns a scalar, which would otherwise block while it holds the
/// shared BLAS handle.
template <class Exec>
void wait_for_queue(const char* call) {
  require_may_wait<Exec>(call);
  current_queue_state<Exec>().wait();
}

/// Avoids BLAS, which sums in the entries' own precision, and so loses digits on long vectors.
template <class T, class Exec>
T sum_of_products(const char* call, bool conjugates, const Tensor<const T, Exec>& x,
                  const Tensor<const T, Exec>& y) {
  require_same_shape(call, x.shape(), y.shape());
  require_may_wait<Exec>(call);
  return convert<T>(total_of(call, pointwise(call, DotTerm{conjugates}, x, y), Sum<T>{}));
}

}  // namespace

template <class T, class Exec>
T VectorAlgebra<T, Exec>::dot(const Input& x, const Input& y) {
  if (x.rank() != 1 || y.rank() != 1) {
    throw ShapeError(message("dot: needs two vectors, got shapes ", x.shape(), " and ", y.shape(),
                             "; for matrices use matmul"));
  }
  return sum_of_products("dot", false, x, y);
}

template <class T, class Exec>
T VectorAlgebra<T, Exec>::vdot(const Input& x, const Input& y) {
  return sum_of_products("vdot", true, x, y);
}

template <class T, class Exec>
real_t<T> VectorAlgebra<T, Exec>::nrm2(const Input& x) {
  wait_for_queue<Exec>("nrm2");
  if (are_blas_vectors(x)) {
    if (const auto norm = KokkosKernelsBlas<T, Exec>::nrm2(x.size(), x.data())) return *norm;
  }
  return static_cast<real_t<T>>(total_of("nrm2", x, Length{}));
}

template <class T, class Exec>
void VectorAlgebra<T, Exec>::axpy(const T& alpha, const Input& x, const Tensor<T, Exec>& y) {
  require_same_shape("axpy", y.shape(), x.shape());
  const bool suits_blas = alpha != T(0) && are_blas_vectors(x, y) && !shares_memory(x, y);
  if (suits_blas && KokkosKernelsBlas<T, Exec>::axpy(x.size(), alpha, x.data(), y.data())) return;
  combine<T, Exec>("axpy", alpha, x, T(1), y, y);
}

template <class T, class Exec>
void VectorAlgebra<T, Exec>::scal(const T& alpha, const Tensor<T, Exec>& x) {
  const bool suits_blas = alpha != T(0) && are_blas_vectors(x);  // BLASes differ on 0 × NaN
  if (suits_blas && KokkosKernelsBlas<T, Exec>::scal(x.size(), alpha, x.data())) return;
  combine<T, Exec>("scal", alpha, x, T(0), x, x);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct VectorAlgebra<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
