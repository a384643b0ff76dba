#pragma once

// Matrix products. Axes before those of the matrices or vectors are batches, which broadcast. One
// of the two factors may be a CsrMatrix.

#include <string>

#include <tenspace/linalg/sparse.hpp>

namespace tenspace {

/// The BLAS `op` applied to a matrix operand before a product.
enum class Op { none, transpose, conj_transpose };

/// Options of `gemm`: the scalars and transpositions in `c = alpha op(a) op(b) + beta c`.
template <class T>
struct GemmOptions {
  T alpha = 1;
  T beta = 0;  ///< 0 does not read the output
  Op op_a = Op::none;
  Op op_b = Op::none;
};

/// Options of `gemv`: the scalars and transposition in `y = alpha op(a) x + beta y`.
template <class T>
struct GemvOptions {
  T alpha = 1;
  T beta = 0;  ///< 0 does not read the output
  Op op = Op::none;
};

namespace detail {

/// Which operands of a product are vectors. The result lacks the axis that they lack.
struct Vectors {
  bool left = false;
  bool right = false;

  /// NumPy's rule for `matmul`.
  static Vectors by_rank(const Shape& a, const Shape& b) { return {a.rank() == 1, b.rank() == 1}; }
};

inline constexpr Vectors matrix_by_vector{false, true};

/// Throws ShapeError unless the operands can be multiplied.
Shape product_shape(const char* call, const Shape& a, const Shape& b, Vectors vectors,
                    Op op_a = Op::none, Op op_b = Op::none);

/// All dense and sparse products, explicitly instantiated.
template <class T, class Exec>
struct Products {
  using Dense = Tensor<const T, Exec>;
  using Sparse = CsrMatrix<T, Exec>;
  using Output = Tensor<T, Exec>;

  static void multiply(const char* call, const Dense& a, const Dense& b, const Output& c,
                       Vectors vectors, const GemmOptions<T>& options);
  static void multiply(const char* call, const Sparse& a, const Dense& b, const Output& c,
                       Vectors vectors, const GemmOptions<T>& options);
  static void multiply(const char* call, const Dense& a, const Sparse& b, const Output& c,
                       Vectors vectors, const GemmOptions<T>& options);
};

/// The expression that has the entry type and the backend of a factor.
template <Expression X>
X entries_of(const X& dense);

template <class T, class Exec>
Tensor<T, Exec> entries_of(const CsrMatrix<T, Exec>& sparse);

template <class X>
using entries_t = decltype(detail::entries_of(std::declval<X>()));

template <class X>
concept Factor = requires { typename entries_t<X>; };

template <class T, class Exec, class Given, class GivenExec>
CsrMatrix<T, Exec> operand_as(const char* call, const CsrMatrix<Given, GivenExec>& sparse) {
  if constexpr (std::same_as<CsrMatrix<Given, GivenExec>, CsrMatrix<T, Exec>>) {
    return sparse;
  } else {
    return sparse.with_values(operand_as<T, Exec>(call, sparse.values()));
  }
}

template <Factor A, Factor B, class T, class Exec>
void multiply_into(const char* call, const A& a, const B& b, const Tensor<T, Exec>& c,
                   Vectors vectors, const GemmOptions<T>& options) {
  static_assert(Expression<A> || Expression<B>,
                "tenspace: one factor must be dense; convert one with to_dense()");
  Products<T, Exec>::multiply(call, operand_as<T, Exec>(call, a), operand_as<T, Exec>(call, b), c,
                              vectors, options);
}

template <Factor A, Factor B>
auto new_product(const char* call, const A& a, const B& b, Vectors vectors, Op op_a = Op::none) {
  using T = algebra_t<entries_t<A>, entries_t<B>>;
  const auto c = empty<T, backend_t<entries_t<A>, entries_t<B>>>(
      product_shape(call, a.shape(), b.shape(), vectors, op_a));
  multiply_into(call, a, b, c, vectors, GemmOptions<T>{.op_a = op_a});
  return c;
}

template <class T>
GemmOptions<T> as_gemm(const GemvOptions<T>& options) {
  return {options.alpha, options.beta, options.op, Op::none};
}

}  // namespace detail

/// `c = alpha op(a) op(b) + beta c`. The output must not alias an operand.
template <detail::Factor A, detail::Factor B, class T, class Exec>
void gemm(const A& a, const B& b, const Tensor<T, Exec>& c,
          const GemmOptions<std::type_identity_t<T>>& options = {}) {
  detail::multiply_into("gemm", a, b, c, {}, options);
}

/// `y = alpha op(a) x + beta y`, for vectors along the last axes of `x` and `y`. The output must
/// not alias an operand.
template <detail::Factor A, Expression X, class T, class Exec>
void gemv(const A& a, const X& x, const Tensor<T, Exec>& y,
          const GemvOptions<std::type_identity_t<T>>& options = {}) {
  detail::multiply_into("gemv", a, x, y, detail::matrix_by_vector, detail::as_gemm(options));
}

/// `out = a b` as in NumPy: an operand of rank 1 is a row on the left and a column on the right.
/// The output must not alias an operand.
template <detail::Factor A, detail::Factor B, class T, class Exec>
void matmul(const A& a, const B& b, const Tensor<T, Exec>& out) {
  detail::multiply_into("matmul", a, b, out, detail::Vectors::by_rank(a.shape(), b.shape()), {});
}

template <detail::Factor A, detail::Factor B>
auto matmul(const A& a, const B& b) {
  return detail::new_product("matmul", a, b, detail::Vectors::by_rank(a.shape(), b.shape()));
}

/// `op(a) x` in a new tensor, for vectors along the last axis of `x`.
template <detail::Factor A, Expression X>
auto matvec(const A& a, const X& x, Op op = Op::none) {
  return detail::new_product("matvec", a, x, detail::matrix_by_vector, op);
}

/// A description of the BLAS library that `Exec` uses.
template <class Exec = Kokkos::DefaultExecutionSpace>
std::string blas_description();

/// The version of the Kokkos Kernels that tenspace was built with.
std::string kokkos_kernels_version();

}  // namespace tenspace
