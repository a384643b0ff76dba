#pragma once

// Level-1 BLAS. They take no weights; `inner`, `norm` and `lincomb` do.

#include <tenspace/array/detail/operands.hpp>

namespace tenspace {
namespace detail {

/// Explicitly instantiated. Inner products and non-contiguous arrays bypass BLAS for a kernel that
/// copies nothing.
template <class T, class Exec>
struct VectorAlgebra {
  using Input = Tensor<const T, Exec>;

  static T dot(const Input& x, const Input& y);
  static T vdot(const Input& x, const Input& y);
  static real_t<T> nrm2(const Input& x);
  static void axpy(const T& alpha, const Input& x, const Tensor<T, Exec>& y);
  static void scal(const T& alpha, const Tensor<T, Exec>& x);
};

}  // namespace detail

/// Σ x y of two vectors, with neither conjugated. Waits for it.
template <Expression X, Expression Y>
auto dot(const X& x, const Y& y) {
  using T = detail::algebra_t<X, Y>;
  using Exec = detail::backend_t<X, Y>;
  return detail::VectorAlgebra<T, Exec>::dot(detail::operand_as<T, Exec>("dot", x),
                                             detail::operand_as<T, Exec>("dot", y));
}

/// Σ conj(x) y over two arrays of one shape. Waits for it.
template <Expression X, Expression Y>
auto vdot(const X& x, const Y& y) {
  using T = detail::algebra_t<X, Y>;
  using Exec = detail::backend_t<X, Y>;
  return detail::VectorAlgebra<T, Exec>::vdot(detail::operand_as<T, Exec>("vdot", x),
                                              detail::operand_as<T, Exec>("vdot", y));
}

/// √(Σ |x|²) over all entries, without intermediate overflow. Waits for it.
template <Expression X>
auto nrm2(const X& x) {
  using T = detail::algebra_t<X>;
  using Exec = detail::backend_t<X>;
  return detail::VectorAlgebra<T, Exec>::nrm2(detail::operand_as<T, Exec>("nrm2", x));
}

/// `y += alpha x` for arrays of one shape. An `alpha` of 0 does not read `x`.
template <Expression X, class T, class Exec>
void axpy(const std::type_identity_t<T>& alpha, const X& x, const Tensor<T, Exec>& y) {
  detail::VectorAlgebra<T, Exec>::axpy(alpha, detail::operand_as<T, Exec>("axpy", x), y);
}

/// `x *= alpha`. An `alpha` of 0 writes zeros, also over NaN.
template <class T, class Exec>
void scal(const std::type_identity_t<T>& alpha, const Tensor<T, Exec>& x) {
  static_assert(Floating<T> && !std::is_const_v<T>,
                "tenspace: the output must be writable, and have floating entries");
  detail::VectorAlgebra<T, Exec>::scal(alpha, x);
}

}  // namespace tenspace
