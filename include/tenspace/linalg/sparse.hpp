#pragma once

// Sparse matrices in compressed sparse row (CSR) format. Their products are those of matmul.hpp.

#include <tenspace/array/algorithms/sorting.hpp>
#include <tenspace/array/detail/operands.hpp>
#include <tenspace/array/indexing/indices.hpp>

namespace tenspace {

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class CsrMatrix;

namespace detail {

/// The sparsity pattern. Each row's columns ascend, and none repeats.
template <class Exec>
struct CsrPattern {
  using Numbers = Tensor<const std::int32_t, Exec>;

  // Explicit, so that no list of unchecked arrays becomes a matrix.
  explicit CsrPattern(const Shape& of, const Numbers& starts, const Numbers& indices, Index stencil)
      : shape(of), row_starts(starts), columns(indices), stencil_size(stencil) {}

  Shape shape;
  Numbers row_starts;
  Numbers columns;

  /// The longest row's length, if most rows end near the last column of the row before. Else 0.
  Index stencil_size;
};

/// Explicitly instantiated.
template <class T, class Exec>
struct CsrConversions {
  using Matrix = CsrMatrix<T, Exec>;
  using IndexArray = Tensor<const Index, Exec>;
  using Values = Tensor<const T, Exec>;

  static Matrix from_arrays(const Shape& shape, const IndexArray& row_starts,
                            const IndexArray& columns, const Values& values);
  static Matrix from_triplets(const char* call, const Shape& shape, const IndexArray& rows,
                              const IndexArray& columns, const Values& values);
  static Matrix from_dense(const Values& dense);
  static Matrix transpose(const Matrix& matrix);
  static Matrix rows(const Matrix& matrix, const Slice& which);
  static Tensor<T, Exec> diagonal(const Matrix& matrix, Index offset);
  static void to_dense(const Matrix& matrix, const Tensor<T, Exec>& out);
};

template <class Exec, Expression X>
Tensor<const Index, Exec> as_indices(const char* call, const X& x) {
  static_assert(Integer<value_t<X>>,
                "tenspace: rows and columns must be integers; convert with astype<Index>()");
  static_assert(std::same_as<backend_t<Tensor<Index, Exec>, X>, Exec>);
  if constexpr (std::same_as<value_t<X>, Index>) {
    return stored(call, x);
  } else {
    return evaluated(call, pointwise(call, ToIndex{}, x));
  }
}

template <class Exec, Integer Number>
Tensor<Index, Exec> indices_of(const std::vector<Number>& numbers) {
  return tensor<Index, Exec>(numbers.size(), std::vector<Index>(numbers.begin(), numbers.end()));
}

/// The expression of each entry's row, by binary search in the row pointers.
template <class Start, class Exec>
auto rows_of_entries(const Tensor<const Start, Exec>& row_starts, Index entries) {
  const auto row_ends = row_starts(slice(1, {}));
  return pointwise("row_indices",
                   BinarySearch<Index>{row_ends.size(), row_ends.stride(0), Side::right},
                   Table<Start, Exec>{raw_of(row_ends)}, Positions(Shape(entries)));
}

struct LoadStrided {
  Index stride;

  template <class T>
  TENSPACE_INLINE T operator()(const T* entries, Index position) const {
    return entries[position * stride];
  }
};

}  // namespace detail

/// A shared handle on a compressed sparse row (CSR) matrix with fewer than 2³¹ rows, columns and
/// stored entries. The sparsity pattern is fixed, and the values can be written. Entries are sorted
/// by row, then by column.
template <class T, class Exec>
class CsrMatrix {
  static_assert(Floating<T> && !std::is_const_v<T>,
                "tenspace: a sparse matrix needs floating entries; convert with astype<T>()");

 public:
  using value_type = T;
  using execution_space = Exec;

  /// The matrix of shape (0, 0), for a member that is assigned later.
  CsrMatrix() : pattern_({0, 0}, {}, {}, 0) {}

  /// A matrix with no stored entries.
  explicit CsrMatrix(const Shape& shape)
      : CsrMatrix(Conversions::from_triplets("CsrMatrix", shape, {}, {}, {})) {}

  CsrMatrix(detail::CsrPattern<Exec> pattern, const Tensor<T, Exec>& values)
      : pattern_(std::move(pattern)), values_(values) {}

  /// The shape, (rows, columns).
  const Shape& shape() const { return pattern_.shape; }

  /// The number of stored entries, including explicit zeros.
  Index nnz() const { return values_.size(); }

  /// The row pointers: row `i` has the stored entries from `row_starts()(i)` up to
  /// `row_starts()(i + 1)`.
  Tensor<const std::int32_t, Exec> row_starts() const {
    if (shape()[0] == 0) return zeros<std::int32_t, Exec>(1);  // a default one has no memory
    return pattern_.row_starts;
  }

  /// The expression of each stored entry's row.
  auto row_indices() const { return detail::rows_of_entries(pattern_.row_starts, nnz()); }
  /// Each stored entry's column.
  Tensor<const std::int32_t, Exec> column_indices() const { return pattern_.columns; }
  /// Each stored entry's value. Writing to them changes the matrix.
  Tensor<T, Exec> values() const { return values_; }

  /// The expression of `vector[i]` for each stored entry (i, j).
  template <Expression X>
  auto at_rows(const X& vector) const {
    return look_up("at_rows", vector, shape()[0], row_indices());
  }

  /// The expression of `vector[j]` for each stored entry (i, j).
  template <Expression X>
  auto at_columns(const X& vector) const {
    return look_up("at_columns", vector, shape()[1], column_indices());
  }

  /// A matrix with this sparsity pattern and a copy of `values`, one for each stored entry.
  template <Expression X>
  CsrMatrix<value_t<X>, Exec> with_values(const X& values) const {
    detail::require_same_shape("with_values", values_.shape(), values.shape());
    return {pattern_, detail::evaluated<X, Exec>("with_values", values)};
  }

  /// A matrix with this sparsity pattern and the values `function(value, row, column)`.
  template <class F>
  auto map(const F& function) const {
    return with_values(
        detail::pointwise("CsrMatrix::map", function, values_, row_indices(), column_indices()));
  }

  /// The explicit transpose, as a new matrix. Products can transpose implicitly, but repeated ones
  /// are faster with this.
  CsrMatrix transpose() const { return Conversions::transpose(*this); }

  /// A copy of some rows, as a new matrix. Blocks.
  CsrMatrix rows(const Slice& which) const { return Conversions::rows(*this, which); }

  /// A copy of the diagonal that lies `offset` above the main one, with 0 where nothing is stored.
  Tensor<T, Exec> diagonal(Index offset = 0) const { return Conversions::diagonal(*this, offset); }

  /// Converts to a dense matrix, overwriting every entry of `out`.
  void to_dense(const Tensor<T, Exec>& out) const { Conversions::to_dense(*this, out); }

  Tensor<T, Exec> to_dense(Order order = Order::c) const {
    const auto dense = empty<T, Exec>(shape(), order);
    to_dense(dense);
    return dense;
  }

  /// A copy on the backend `Target`.
  template <class Target>
  CsrMatrix<T, Target> to() const {
    const detail::CsrPattern<Target> pattern(shape(), row_starts().template to<Target>(),
                                             column_indices().template to<Target>(),
                                             pattern_.stencil_size);
    return {pattern, values_.template to<Target>()};
  }

 private:
  using Conversions = detail::CsrConversions<T, Exec>;

  friend const detail::CsrPattern<Exec>& pattern_of(const CsrMatrix& matrix) {
    return matrix.pattern_;
  }

  template <Expression X, Expression IndexArray>
  static auto look_up(const char* call, const X& vector, Index extent, const IndexArray& places) {
    detail::require_same_shape(call, extent, vector.shape());
    const auto entries = detail::stored(call, vector);
    return detail::pointwise(call, detail::LoadStrided{entries.stride(0)},
                             detail::Table<value_t<X>, detail::backend_t<X>>{raw_of(entries)},
                             places);
  }

  detail::CsrPattern<Exec> pattern_;
  Tensor<T, Exec> values_;
};

/// A CSR matrix from coordinate (COO) triplets: `values[k]` at (`rows[k]`, `columns[k]`), in any
/// order. Duplicates are summed. Copies and checks its arguments, and blocks. Throws IndexError for
/// an index outside `shape`.
template <Expression Rows, Expression Columns, Expression Values>
auto csr_from_triplets(const Shape& shape, const Rows& rows, const Columns& columns,
                       const Values& values) {
  using Exec = detail::backend_t<Rows, Columns, Values>;
  const char* const call = "csr_from_triplets";
  return detail::CsrConversions<detail::algebra_t<Values>, Exec>::from_triplets(
      call, shape, detail::as_indices<Exec>(call, rows), detail::as_indices<Exec>(call, columns),
      detail::stored(call, values));
}

/// The same from vectors on the host, for the backend `Exec`.
template <class Exec = Kokkos::DefaultExecutionSpace, Integer Row, Integer Column, Scalar Value>
auto csr_from_triplets(const Shape& shape, const std::vector<Row>& rows,
                       const std::vector<Column>& columns, const std::vector<Value>& values) {
  return csr_from_triplets(shape, detail::indices_of<Exec>(rows), detail::indices_of<Exec>(columns),
                           tensor<detail::entry_for_t<Value>, Exec>(values.size(), values));
}

/// A CSR matrix from row pointers, whose last is the number of values, column indices and values.
/// Duplicates are summed. Copies and checks its arguments, and blocks.
template <Expression Starts, Expression Columns, Expression Values>
auto csr_from_arrays(const Shape& shape, const Starts& row_starts, const Columns& columns,
                     const Values& values) {
  using Exec = detail::backend_t<Starts, Columns, Values>;
  const char* const call = "csr_from_arrays";
  return detail::CsrConversions<detail::algebra_t<Values>, Exec>::from_arrays(
      shape, detail::as_indices<Exec>(call, row_starts), detail::as_indices<Exec>(call, columns),
      detail::stored(call, values));
}

/// The same from vectors on the host, for the backend `Exec`.
template <class Exec = Kokkos::DefaultExecutionSpace, Integer Start, Integer Column, Scalar Value>
auto csr_from_arrays(const Shape& shape, const std::vector<Start>& row_starts,
                     const std::vector<Column>& columns, const std::vector<Value>& values) {
  return csr_from_arrays(shape, detail::indices_of<Exec>(row_starts),
                         detail::indices_of<Exec>(columns),
                         tensor<detail::entry_for_t<Value>, Exec>(values.size(), values));
}

/// The square CSR matrix that has a copy of the vector `values` on its diagonal.
template <Expression X>
auto csr_from_diagonal(const X& values) {
  using Exec = detail::backend_t<X>;
  const char* const call = "csr_from_diagonal";
  detail::require_rank(call, 1, values.shape());
  const Index size = values.shape()[0];
  const auto places = arange<Index, Exec>(size);
  return detail::CsrConversions<detail::algebra_t<X>, Exec>::from_triplets(
      call, {size, size}, places, places, detail::stored(call, values));
}

/// A CSR matrix with a copy of the nonzero entries of the matrix `dense`. Blocks.
template <Expression X>
auto csr_from_dense(const X& dense) {
  return detail::CsrConversions<detail::algebra_t<X>, detail::backend_t<X>>::from_dense(
      detail::stored("csr_from_dense", dense));
}

}  // namespace tenspace
