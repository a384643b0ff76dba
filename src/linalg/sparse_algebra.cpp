#include <tenspace/array/detail/combine.hpp>
#include <tenspace/linalg/sparse_algebra.hpp>

#include "core/message.hpp"
#include "linalg/kokkos_kernels.hpp"
#include "linalg/product_plan.hpp"
#include "linalg/sparse_triangle.hpp"

namespace tenspace::detail {
namespace {

struct IsZeroPivot {
  template <class T>
  TENSPACE_INLINE bool operator()(const T& pivot, const T& entry) const {
    return !math::isfinite(pivot) ||
           math::largest_part(pivot) <= 4 * math::epsilon<real_t<T>> * math::largest_part(entry);
  }
};

/// A matrix with the pattern of `a`, and the values `alpha a + beta b`.
template <class T, class Exec>
CsrMatrix<T, Exec> combined(const char* call, const T& alpha, const CsrMatrix<T, Exec>& a,
                            const T& beta, const CsrMatrix<T, Exec>& b) {
  const auto values = empty<T, Exec>(a.nnz());
  combine<T, Exec>(call, alpha, a.values(), beta, b.values(), values);
  return {pattern_of(a), values};
}

}  // namespace

template <class T, class Exec>
CsrMatrix<T, Exec> SparseAlgebra<T, Exec>::add(const char* call, const Matrix& a, const T& beta,
                                               const Matrix& b) {
  require_same_shape(call, a.shape(), b.shape());
  if (b.nnz() == 0) return combined(call, T(1), a, T(0), a);
  if (a.nnz() == 0) return combined(call, beta, b, T(0), b);
  if (raw_of(a.column_indices()).data == raw_of(b.column_indices()).data)
    return combined(call, T(1), a, beta, b);
  using Wide = wide_t<T>;
  return operand_as<T, Exec>(call, KokkosKernelsSparse<Wide, Exec>::add(
                                       call, operand_as<Wide, Exec>(call, a), convert<Wide>(beta),
                                       operand_as<Wide, Exec>(call, b)));
}

template <class T, class Exec>
CsrMatrix<T, Exec> SparseAlgebra<T, Exec>::multiply(const char* call, const Matrix& a,
                                                    const Matrix& b) {
  const Shape shape = product_shape(call, a.shape(), b.shape(), {});
  if (a.nnz() == 0 || b.nnz() == 0) return Matrix(shape);
  using Wide = wide_t<T>;
  return operand_as<T, Exec>(
      call, KokkosKernelsSparse<Wide, Exec>::multiply(call, operand_as<Wide, Exec>(call, a),
                                                      operand_as<Wide, Exec>(call, b)));
}

template <class T, class Exec>
Tensor<T, Exec> SparseAlgebra<T, Exec>::solve_triangular(const Matrix& a,
                                                         const Tensor<const T, Exec>& b,
                                                         const TriangularOptions& options) {
  using Triangles = SparseTriangles<T, Exec>;
  const char* const call = "solve_triangular";
  require_square(call, a.shape());
  if (b.rank() < 1 || b.rank() > 2 || b.shape()[0] != a.shape()[0])
    throw ShapeError(
        message(call, ": a matrix of shape ", a.shape(), " takes no b of shape ", b.shape()));
  if (!options.unit_diagonal) Triangles::require_pivots(call, a.diagonal());
  if (b.size() == 0 || a.nnz() == 0) return b.copy();

  const Matrix own = options.op == Op::none        ? a
                     : options.op == Op::transpose ? a.transpose()
                                                   : Triangles::conjugated(a.transpose());
  const auto solve = VendorSparse<T, Exec>::plan_substitution(
      own, options.lower == (options.op == Op::none), options.unit_diagonal);
  const auto columns = b.transpose().copy();
  const auto x = empty<T, Exec>(columns.shape());
  const T* const from = columns.data();
  T* const to = x.data();
  for (Index first = 0; first < b.size(); first += a.shape()[0]) solve(from + first, to + first);
  current_queue_state<Exec>().wait();  // before the plan goes
  return b.rank() == 1 ? x : x.transpose().copy();
}

void require_square(const char* call, const Shape& matrix) {
  if (matrix[0] != matrix[1])
    throw ShapeError(message(call, ": needs a square matrix, got shape ", matrix));
}

template <class T, class Exec>
void SparseTriangles<T, Exec>::require_pivots(const char* call, const Values& pivots,
                                              const Values& diagonal) {
  const auto rows = flatnonzero(pointwise(call, IsZeroPivot{}, pivots, diagonal));
  if (rows.size() == 0) return;
  const Index row = rows(0).item();
  const bool is_finite = math::isfinite(pivots(row).item());
  throw LinAlgError(message(call,
                            is_finite ? ": zero pivot on the diagonal in row "
                                      : ": NaN or infinite pivot on the diagonal in row ",
                            row));
}

template <class T, class Exec>
CsrMatrix<T, Exec> SparseTriangles<T, Exec>::with_whole_diagonal(const char* call,
                                                                 const Matrix& matrix,
                                                                 const Values& diagonal) {
  const bool is_whole = flatnonzero(pointwise(call, IsZeroPivot{}, diagonal, diagonal)).size() == 0;
  return SparseAlgebra<T, Exec>::add(
      call, matrix, T(1),
      is_whole ? Matrix(matrix.shape()) : csr_from_diagonal(zeros<T, Exec>(diagonal.shape())));
}

template <class T, class Exec>
CsrMatrix<T, Exec> SparseTriangles<T, Exec>::conjugated(const Matrix& matrix) {
  if (!is_complex<T>) return matrix;
  return {pattern_of(matrix),
          Tensor<T, Exec>(dense_copy<T, Exec>("conj", {raw_of(matrix.values()), true}))};
}

#define TENSPACE_INSTANTIATE(T, Exec)     \
  template struct SparseAlgebra<T, Exec>; \
  template struct SparseTriangles<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
