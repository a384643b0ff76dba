#include <tenspace/array/detail/combine.hpp>

#include "linalg/product_plan.hpp"
#include "linalg/short_rows.hpp"
#include "linalg/sparse_triangle.hpp"

namespace tenspace::detail {
namespace {

/// An array with all axes but the first flattened into columns, if that needs no copy and a vendor
/// can take the result.
std::optional<RawTensor> as_dense_block(const RawTensor& array) {
  auto matrix = try_reshape(array, {array.shape[0], array.shape.size() / array.shape[0]});
  return matrix && blas_can_read({*matrix}) ? matrix : std::nullopt;
}

template <class T, class Exec>
DenseBlock<T> block_of(const RawTensor& matrix) {
  return {Tensor<T, Exec>(matrix).data(), matrix.shape[0], matrix.shape[1], matrix.strides[0],
          matrix.strides[1]};
}

/// `y = alpha op(w) x + beta y` along the first axes of `x` and `y`.
template <class T, class Exec>
void multiply_first_axis(const char* call, const CsrMatrix<T, Exec>& w, Op op,
                         const MatrixFactor& x, const RawTensor& y, const T& alpha, const T& beta) {
  const auto output = as_dense_block(y);
  if (!output) {
    return through_dense_output<T, Exec>(call, beta, y, [&](const RawTensor& dense) {
      multiply_first_axis(call, w, op, x, dense, alpha, beta);
    });
  }
  auto input = as_dense_block(x.array);
  if (!input) input = as_dense_block(raw_of(Tensor<const T, Exec>(x.array).copy()));
  if (x.is_conjugated) input = dense_copy<T, Exec>(call, {input.value(), true});
  const SparseProduct<T> product{arrays_of<const T>(w),
                                 w.shape()[1],
                                 op,
                                 alpha,
                                 beta,
                                 block_of<const T, Exec>(input.value()),
                                 block_of<T, Exec>(*output)};
  if constexpr (!is_host<Exec>) {
    if (product.is_of_vectors() && has_short_rows(pattern_of(w), op)) {
      const Tensor<T, Exec> sums(y);
      if (op != Op::none && beta != T(1)) combine<T, Exec>(call, T(0), sums, beta, sums, sums);
      return multiply_short_rows<Exec>(call, product);
    }
  }
  VendorSparse<T, Exec>::multiply(product);
}

/// Checks for aliasing, and returns whether a product is needed. If not, it scales `c` by beta.
template <class T, class Exec>
bool prepare_sparse_product(const char* call, const CsrMatrix<T, Exec>& w,
                            const Tensor<const T, Exec>& dense, const Tensor<T, Exec>& c,
                            const GemmOptions<T>& options) {
  require_no_alias(call, raw_of(w.values()), raw_of(c));
  require_no_alias(call, raw_of(dense), raw_of(c));
  if (c.size() == 0 || w.nnz() == 0 || options.alpha == T(0)) {
    combine<T, Exec>(call, T(0), c, options.beta, c, c);
    return false;
  }
  return true;
}

}  // namespace

template <class T, class Exec>
void Products<T, Exec>::multiply(const char* call, const Sparse& a, const Dense& b, const Output& c,
                                 Vectors vectors, const GemmOptions<T>& options) {
  const auto& [alpha, beta, op_a, op_b] = options;
  require_product_shape(call, a.shape(), b.shape(), c.shape(), vectors, op_a, op_b);
  if (!prepare_sparse_product(call, a, b, c, options)) return;
  const int axis = vectors.right ? -1 : -2;
  MatrixFactor x = factor_of(raw_of(b), op_b, is_complex<T>);
  x.array = move_axis(x.array, axis, 0);
  multiply_first_axis(call, a, op_a, x, move_axis(raw_of(c), axis, 0), alpha, beta);
}

// (a op(b))ᵀ = op(b)ᵀ aᵀ
template <class T, class Exec>
void Products<T, Exec>::multiply(const char* call, const Dense& a, const Sparse& b, const Output& c,
                                 Vectors vectors, const GemmOptions<T>& options) {
  const auto& [alpha, beta, op_a, op_b] = options;
  require_product_shape(call, a.shape(), b.shape(), c.shape(), vectors, op_a, op_b);
  if (!prepare_sparse_product(call, b, a, c, options)) return;
  const Sparse w = op_b == Op::conj_transpose ? SparseTriangles<T, Exec>::conjugated(b) : b;
  MatrixFactor x = factor_of(raw_of(a), op_a, is_complex<T>);
  x.array = move_axis(x.array, -1, 0);
  multiply_first_axis(call, w, op_b == Op::none ? Op::transpose : Op::none, x,
                      move_axis(raw_of(c), -1, 0), alpha, beta);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE(T, Exec)                                                       \
  template void Products<T, Exec>::multiply(const char*, const Sparse&, const Dense&,       \
                                            const Output&, Vectors, const GemmOptions<T>&); \
  template void Products<T, Exec>::multiply(const char*, const Dense&, const Sparse&,       \
                                            const Output&, Vectors, const GemmOptions<T>&);
// NOLINTEND(bugprone-macro-parentheses)
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
