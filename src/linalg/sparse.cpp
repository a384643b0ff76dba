#include <tenspace/array/views.hpp>
#include <tenspace/kernel/detail/each.hpp>
#include <tenspace/linalg/sparse.hpp>

#include "linalg/matrix_stack.hpp"
#include "linalg/sparse_pattern.hpp"

namespace tenspace::detail {
namespace {

/// Sums duplicates in the order in which the values were given, so that every backend rounds alike.
struct SumRepeats {
  Index runs;
  Index count;
  Index stride;

  template <class T>
  TENSPACE_INLINE T operator()(const T* values, const Index* order, const Index* run_starts,
                               Index run) const {
    const Index end = run + 1 < runs ? run_starts[run + 1] : count;
    T sum = values[order[run_starts[run]] * stride];
    for (Index k = run_starts[run] + 1; k < end; ++k) sum += values[order[k] * stride];
    return sum;
  }
};

template <class T>
struct StoreAt {
  T* entries;
  Index row_stride;
  Index column_stride;

  TENSPACE_INLINE bool operator()(const T& value, Index row, Index column) const {
    entries[row * row_stride + column * column_stride] = value;
    return true;
  }
};

template <class T, class Exec>
CsrMatrix<T, Exec> assemble(const char* call, const CsrAssembly<Exec>& assembly,
                            const Tensor<const T, Exec>& values) {
  const auto& [pattern, order, run_starts] = assembly;
  const auto sums =
      pointwise(call, SumRepeats{run_starts.size(), order.size(), values.stride(0)},
                Table<T, Exec>{raw_of(values)}, Table<Index, Exec>{raw_of(order)},
                Table<Index, Exec>{raw_of(run_starts)}, Positions(run_starts.shape()));
  return {pattern, evaluated(call, sums)};
}

}  // namespace

template <class T, class Exec>
CsrMatrix<T, Exec> CsrConversions<T, Exec>::from_triplets(const char* call, const Shape& shape,
                                                          const IndexArray& rows,
                                                          const IndexArray& columns,
                                                          const Values& values) {
  require_one_for_each_value(call, "rows", rows.shape(), values.shape());
  require_one_for_each_value(call, "columns", columns.shape(), values.shape());
  return assemble(call, CsrPatterns<Exec>::from_triplets(call, shape, rows, columns), values);
}

template <class T, class Exec>
CsrMatrix<T, Exec> CsrConversions<T, Exec>::from_arrays(const Shape& shape,
                                                        const IndexArray& row_starts,
                                                        const IndexArray& columns,
                                                        const Values& values) {
  const char* const call = "csr_from_arrays";
  require_one_for_each_value(call, "columns", columns.shape(), values.shape());
  const IndexArray rows = CsrPatterns<Exec>::checked_rows(call, shape, row_starts, values.size());
  return from_triplets(call, shape, rows, columns, values);
}

template <class T, class Exec>
CsrMatrix<T, Exec> CsrConversions<T, Exec>::from_dense(const Values& dense) {
  const char* const call = "csr_from_dense";
  require_sparse_shape(call, dense.shape());
  require_may_wait<Exec>(call);
  const IndexArray positions = flatnonzero(dense);
  return assemble(call, CsrPatterns<Exec>::from_sorted(call, dense.shape(), positions, positions),
                  ravel(dense));
}

template <class T, class Exec>
CsrMatrix<T, Exec> CsrConversions<T, Exec>::transpose(const Matrix& matrix) {
  const char* const call = "CsrMatrix::transpose";
  return from_triplets(call, reversed(matrix.shape()),
                       as_indices<Exec>(call, matrix.column_indices()),
                       as_indices<Exec>(call, matrix.row_indices()), matrix.values());
}

template <class T, class Exec>
void CsrConversions<T, Exec>::to_dense(const Matrix& matrix, const Tensor<T, Exec>& out) {
  const char* const call = "to_dense";
  require_same_shape(call, matrix.shape(), out.shape());
  require_no_alias(call, raw_of(matrix.values()), raw_of(out));
  out.assign(T(0));
  const StoreAt<T> store_at{out.data(), out.stride(0), out.stride(1)};
  launch_each<Exec>(
      call, matrix.nnz(),
      pointwise(call, store_at, matrix.values(), matrix.row_indices(), matrix.column_indices()),
      raw_of(out));
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct CsrConversions<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
