#pragma once

// The part of making a sparse matrix that does not depend on its values.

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
  using Places = Tensor<const Index, Exec>;

  static CsrAssembly<Exec> from_triplets(const char* call, const Shape& shape, const Places& rows,
                                         const Places& columns);

  /// From row-major positions in the matrix, which do not descend.
  static CsrAssembly<Exec> from_sorted(const char* call, const Shape& shape,
                                       const Places& positions, const Places& order);

  /// The row of each of `count` entries. Throws unless `row_starts` are in order.
  static Places checked_rows(const char* call, const Shape& shape, const Places& row_starts,
                             Index count);
};

}  // namespace tenspace::detail
