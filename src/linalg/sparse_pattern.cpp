#include "linalg/sparse_pattern.hpp"

#include <bit>

#include <tenspace/array/algorithms/histogram.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/array/ufuncs/compare.hpp>

#include "core/message.hpp"
#include "linalg/sparse_limit.hpp"

namespace tenspace::detail {
namespace {

struct RowMajorPosition {
  Index columns;

  TENSPACE_INLINE Index operator()(Index row, Index column) const { return row * columns + column; }
};

struct StartsRun {
  TENSPACE_INLINE bool operator()(const Index* positions, Index k) const {
    return k == 0 || positions[k] != positions[k - 1];
  }
};

struct ColumnOfPosition {
  Index columns;

  TENSPACE_INLINE std::int32_t operator()(Index position) const {
    return static_cast<std::int32_t>(position % columns);
  }
};

struct NextRow {
  Index columns;

  TENSPACE_INLINE Index operator()(Index position) const { return position / columns + 1; }
};

struct EndsNearLastRow {
  TENSPACE_INLINE bool operator()(const std::int32_t* columns, Index begin, Index end) const {
    return begin > 0 && math::absolute(columns[end - 1] - columns[begin - 1]) <= 4;
  }
};

template <class Exec>
void require_in_bounds(const char* call, const char* what, const Tensor<const Index, Exec>& places,
                       const Shape& shape, int axis) {
  const auto [lowest, highest] = bounds_of(places);
  if (lowest < 0 || highest >= shape[axis]) {
    throw IndexError(message(call, ": ", what, ' ', lowest < 0 ? lowest : highest,
                             " is out of range for shape ", shape));
  }
}

}  // namespace

void require_sparse_shape(const char* call, const Shape& shape) {
  require_rank(call, 2, shape);
  if (std::max(shape[0], shape[1]) > sparse_limit) {
    throw ShapeError(message(call, ": shape ", shape, " exceeds the 32-bit indices of CSR"));
  }
}

void require_one_for_each_value(const char* call, const char* what, const Shape& given,
                                const Shape& values) {
  if (given != values || values.rank() != 1) {
    throw ShapeError(message(call, ": the ", what, " and the values must be vectors of one length",
                             ", got shapes ", given, " and ", values));
  }
}

template <class Exec>
CsrPattern<Exec> CsrPatterns<Exec>::from_arrays(const Shape& shape, const Numbers& row_starts,
                                                const Numbers& columns) {
  if (shape[0] < 2) return CsrPattern<Exec>(shape, row_starts, columns, 0);
  const auto begins = row_starts(slice({}, -1));
  const auto ends = row_starts(slice(1, {}));
  const Index near = count_nonzero(pointwise(
      "CsrMatrix", EndsNearLastRow{}, Table<std::int32_t, Exec>{raw_of(columns)}, begins, ends));
  return CsrPattern<Exec>(shape, row_starts, columns, 2 * near > shape[0] ? max(ends - begins) : 0);
}

template <class Exec>
CsrAssembly<Exec> CsrPatterns<Exec>::from_triplets(const char* call, const Shape& shape,
                                                   const IndexArray& rows,
                                                   const IndexArray& columns) {
  require_sparse_shape(call, shape);
  require_may_wait<Exec>(call);
  require_in_bounds(call, "row", rows, shape, 0);
  require_in_bounds(call, "column", columns, shape, 1);
  const auto positions =
      evaluated(call, pointwise(call, RowMajorPosition{shape[1]}, rows, columns));
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(shape.size())));
  const auto [sorted, order] =
      sort_by_key<Exec>({raw_of(positions), raw_of(arange<Index, Exec>(rows.size()))}, bits);
  return from_sorted(call, shape, IndexArray(sorted), IndexArray(order));
}

template <class Exec>
CsrAssembly<Exec> CsrPatterns<Exec>::from_sorted(const char* call, const Shape& shape,
                                                 const IndexArray& positions,
                                                 const IndexArray& order) {
  const Table<Index, Exec> all{raw_of(positions)};
  const IndexArray run_starts =
      flatnonzero(pointwise(call, StartsRun{}, all, Positions(positions.shape())));
  if (run_starts.size() > sparse_limit) {
    throw ShapeError(
        message(call, ": ", run_starts.size(), " stored entries exceed the 32-bit indices of CSR"));
  }
  const auto distinct = evaluated(call, pointwise(call, LoadAt{}, all, run_starts));
  const auto counts =
      count_into<Index>(call, shape[0] + 1, pointwise(call, NextRow{shape[1]}, distinct), 1);
  const auto row_starts = astype<std::int32_t>(cumsum(counts, 0));
  const auto columns = pointwise(call, ColumnOfPosition{shape[1]}, distinct);
  return {from_arrays(shape, evaluated(call, row_starts), evaluated(call, columns)), order,
          run_starts};
}

template <class Exec>
Tensor<const Index, Exec> CsrPatterns<Exec>::checked_rows(const char* call, const Shape& shape,
                                                          const IndexArray& row_starts,
                                                          Index count) {
  require_sparse_shape(call, shape);
  require_may_wait<Exec>(call);
  if (row_starts.shape() != Shape(shape[0] + 1)) {
    throw ShapeError(message(call, ": ", shape[0], " rows need ", shape[0] + 1,
                             " row starts, got shape ", row_starts.shape()));
  }
  const Index first = row_starts(0).item();
  const Index last = row_starts(-1).item();
  if (first != 0 || last != count) {
    throw ValueError(message(call, ": the row starts must go from 0 to ", count,
                             ", the number of values, but go from ", first, " to ", last));
  }
  const auto backwards = flatnonzero(less(row_starts(slice(1, {})), row_starts(slice({}, -1))));
  if (backwards.size() > 0) {
    throw ValueError(message(call, ": row ", backwards(0).item(), " ends before it starts"));
  }
  return evaluated(call, rows_of_entries(row_starts, count));
}

#define TENSPACE_INSTANTIATE(Exec) template struct CsrPatterns<Exec>;
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
