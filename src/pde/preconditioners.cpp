#include <mutex>

#include <tenspace/operators/diagonal.hpp>
#include <tenspace/pde/preconditioners.hpp>

#include "core/message.hpp"
#include "kernel/tasks.hpp"
#include "linalg/sparse_triangle.hpp"

namespace tenspace::detail {
namespace {

/// Divides the entries left of the diagonal by the diagonal entry of their column.
template <class T>
struct ScaleLowerRow {
  CsrArrays<T> a;
  const T* diagonal;

  TENSPACE_INLINE void operator()(Index row) const {
    for (Index k = a.row_starts[row]; a.columns[k] < row; ++k)
      a.values[k] = math::divide(a.values[k], diagonal[a.columns[k]]);
  }
};

/// x ↦ U⁻¹ L⁻¹ x, for the two triangles of one matrix.
template <class T, class Exec>
TensorMap substitutions(const CsrMatrix<T, Exec>& factors, bool is_lower_unit) {
  using Vendor = VendorSparse<T, Exec>;
  if (factors.nnz() == 0) return [](const RawTensor& /*x*/, const RawTensor& /*out*/) {};
  return tensor_map<T, T, Exec>([lower = Vendor::plan_substitution(factors, true, is_lower_unit),
                                 upper = Vendor::plan_substitution(factors, false, !is_lower_unit)](
                                    const Input<T, Exec>& x, const Tensor<T, Exec>& out) {
    const auto middle = empty<T, Exec>(x.shape());
    lower(x.data(), middle.data());
    upper(middle.data(), out.data());
  });
}

/// (L U)⁻¹, where L has a unit diagonal. Few need its adjoint, which is planned on first use.
template <class T, class Exec>
OperatorHandle inverse_of_factors(const CsrMatrix<T, Exec>& factors, ErasedSpace::Handle space) {
  if (!space) space = erased(TensorSpace<T, Exec>(factors.shape()[0]));
  const auto planned = std::make_shared<std::pair<std::once_flag, TensorMap>>();
  const auto conj_transpose = [factors, planned](const RawTensor& y, const RawTensor& out) {
    std::call_once(planned->first, [&] {
      planned->second =
          substitutions(SparseTriangles<T, Exec>::conjugated(factors.transpose()), false);
    });
    planned->second(y, out);
  };
  return operator_from(space, space, {substitutions(factors, true), conj_transpose});
}

}  // namespace

template <class T, class Exec>
OperatorHandle Preconditioners<T, Exec>::jacobi(const Shape& matrix,
                                                const Tensor<const T, Exec>& diagonal) {
  const char* const call = "jacobi";
  require_square(call, matrix);
  SparseTriangles<T, Exec>::require_pivots(call, diagonal);
  return multiplication_by(erased(TensorSpace<T, Exec>(diagonal.shape())), raw_of(diagonal))
      ->inverse();
}

template <class T, class Exec>
OperatorHandle Preconditioners<T, Exec>::jacobi(const OperatorHandle& op) {
  const char* const call = "jacobi";
  RawTensor diagonal;
  together(call, op->domain->partition.get(), [&] {
    const Tensor<T, Exec> own = Assembly<T, Exec>::diagonal_of(call, op);
    SparseTriangles<T, Exec>::require_pivots(call, own.reshape(own.size()));
    diagonal = raw_of(own);
  });
  return multiplication_by(op->domain, diagonal)->inverse();
}

template <class T, class Exec>
OperatorHandle Preconditioners<T, Exec>::ilu0(const Matrix& matrix,
                                              const ErasedSpace::Handle& space) {
  using Triangles = SparseTriangles<T, Exec>;
  const char* const call = "ilu0";
  require_square(call, matrix.shape());
  const auto diagonal = matrix.diagonal();
  const Matrix factors = Triangles::with_whole_diagonal(call, matrix, diagonal);
  if (factors.nnz() > 0) VendorSparse<T, Exec>::factor_ilu0(factors);
  Triangles::require_pivots(call, factors.diagonal(), diagonal);
  return inverse_of_factors(factors, space);
}

// It is an incomplete factorisation too: (I + L D⁻¹) (D + U).
template <class T, class Exec>
OperatorHandle Preconditioners<T, Exec>::gauss_seidel(const Matrix& matrix,
                                                      const ErasedSpace::Handle& space) {
  const char* const call = "symmetric_gauss_seidel";
  require_square(call, matrix.shape());
  const auto diagonal = matrix.diagonal();
  SparseTriangles<T, Exec>::require_pivots(call, diagonal);
  const Matrix factors = matrix.with_values(matrix.values());
  launch_tasks<Exec>(call, diagonal.size(), 8,
                     ScaleLowerRow<T>{arrays_of<T>(factors), diagonal.data()});
  return inverse_of_factors(factors, space);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct Preconditioners<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
