#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/array/views.hpp>
#include <tenspace/kernel/detail/each.hpp>
#include <tenspace/linalg/sparse.hpp>

#include "kernel/tasks.hpp"
#include "linalg/matrix_stack.hpp"
#include "linalg/sparse_pattern.hpp"
#include "linalg/vendor_sparse.hpp"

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

template <class T>
struct CopyRow {
  CsrArrays<const T> from;
  Index first;
  Index step;
  const std::int32_t* row_starts;
  std::int32_t* columns;
  T* values;

  TENSPACE_INLINE void operator()(Index row) const {
    Index source = from.row_starts[first + row * step];
    for (Index k = row_starts[row]; k < row_starts[row + 1]; ++k, ++source)
      columns[k] = from.columns[source], values[k] = from.values[source];
  }
};

template <class T>
struct FindDiagonal {
  CsrArrays<const T> from;
  Index first_row;
  Index offset;
  T* out;

  TENSPACE_INLINE void operator()(Index k) const {
    const Index row = first_row + k;
    const Index place = from.lower_bound(row, row + offset);
    const bool is_stored = place < from.row_starts[row + 1] && from.columns[place] == row + offset;
    out[k] = is_stored ? from.values[place] : T(0);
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
CsrMatrix<T, Exec> CsrConversions<T, Exec>::rows(const Matrix& matrix, const Slice& which) {
  const char* const call = "CsrMatrix::rows";
  const auto all = matrix.row_starts();
  const auto begins = all(slice({}, -1))(which);
  const Index count = begins.size();
  const auto starts = zeros<std::int32_t, Exec>(count + 1);
  starts(slice(1, {})).assign(astype<std::int32_t>(cumsum(all(slice(1, {}))(which) - begins, 0)));
  const Index nnz = starts(-1).item();
  const auto columns = empty<std::int32_t, Exec>(nnz);
  const auto values = empty<T, Exec>(nnz);
  if (nnz > 0) {
    launch_tasks<Exec>(call, count, nnz / count,
                       CopyRow<T>{arrays_of<const T>(matrix), begins.data() - all.data(),
                                  which.step, starts.data(), columns.data(), values.data()});
  }
  return {CsrPatterns<Exec>::from_arrays({count, matrix.shape()[1]}, starts, columns), values};
}

template <class T, class Exec>
Tensor<T, Exec> CsrConversions<T, Exec>::diagonal(const Matrix& matrix, Index offset) {
  const auto out =
      empty<T, Exec>(detail::diagonal(layout_of(matrix.shape(), {}), offset, 0, 1).shape);
  if (out.size() == 0) return out;
  launch_tasks<Exec>(
      "CsrMatrix::diagonal", out.size(), 4,
      FindDiagonal<T>{arrays_of<const T>(matrix), std::max<Index>(-offset, 0), offset, out.data()});
  return out;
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
