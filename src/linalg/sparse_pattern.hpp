#pragma once

// The symbolic phase of sparse assembly, which does not depend on the values.

#include <tenspace/linalg/sparse.hpp>

namespace tenspace::detail {

/// Throws ShapeError unless a sparse matrix can have this shape.
void require_sparse_shape(const char* call, const Shape& shape);

/// Throws ShapeError unless both are vectors of one length.
void require_one_for_each_value(const char* call, const char* what, const Shape& given,
                                const Shape& values);

/// A pattern, and which of the given values add up to each stored entry: those that `order` lists
/// from that entry's run start up to the next.
template <class Exec>
struct CsrAssembly {
  CsrPattern<Exec> pattern;
  Tensor<const Index, Exec> order;
  Tensor<const Index, Exec> run_starts;
};

template <class Exec>
struct CsrPatterns {
  using IndexArray = Tensor<const Index, Exec>;
  using Numbers = typename CsrPattern<Exec>::Numbers;

  /// The pattern of arrays that are known to be sound. Blocks.
  static CsrPattern<Exec> from_arrays(const Shape& shape, const Numbers& row_starts,
                                      const Numbers& columns);

  static CsrAssembly<Exec> from_triplets(const char* call, const Shape& shape,
                                         const IndexArray& rows, const IndexArray& columns);

  /// Builds the pattern from sorted row-major positions in the matrix.
  static CsrAssembly<Exec> from_sorted(const char* call, const Shape& shape,
                                       const IndexArray& positions, const IndexArray& order);

  /// The row of each of `count` entries. Throws unless `row_starts` are in order.
  static IndexArray checked_rows(const char* call, const Shape& shape, const IndexArray& row_starts,
                                 Index count);
};

}  // namespace tenspace::detail
