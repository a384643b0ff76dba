#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/source.hpp>
#include <tenspace/math/complex.hpp>

#include "core/chunks.hpp"
#include "linalg/vendor_sparse.hpp"

namespace tenspace::detail {
namespace host {
namespace {

/// The dense columns that one pass over a sparse row serves.
constexpr Index columns_at_once = 16;

template <class T>
T scaled_output(const SparseProduct<T>& p, Index row, Index column) {
  return p.beta == T(0) ? T(0) : p.beta * p.y(row, column);
}

/// `Width` is a constant for a vector, so that its sum stays in a register.
template <class T, class Width>
void gather_row(const SparseProduct<T>& p, Index row, Index first, Width width) {
  std::array<wide_t<T>, columns_at_once> sums;
  std::fill_n(sums.begin(), Index{width}, 0);
  for (Index k = p.row_starts[row]; k < p.row_starts[row + 1]; ++k) {
    for (Index j = 0; j < width; ++j)
      sums[j] += convert<wide_t<T>>(p.values[k] * p.x(p.column_indices[k], first + j));
  }
  for (Index j = 0; j < width; ++j) {
    p.y(row, first + j) = p.alpha * convert<T>(sums[j]) + scaled_output(p, row, first + j);
  }
}

template <class Exec, class T>
void gather_rows(const SparseProduct<T>& p) {
  const Index per_chunk = 1 + chunk_entries / p.y.columns / (1 + p.nnz / p.rows);
  run_chunks<Exec>("sparse product", divide_up(p.rows, per_chunk), [&](Index chunk) {
    const SparseProduct<T> own = p;  // a local copy, which no store can alias
    const Index end = std::min((chunk + 1) * per_chunk, own.rows);
    for (Index row = chunk * per_chunk; row < end; ++row) {
      if (own.y.columns == 1) {
        gather_row(own, row, 0, std::integral_constant<Index, 1>{});
        continue;
      }
      for (Index first = 0; first < own.y.columns; first += columns_at_once) {
        gather_row(own, row, first, std::min(columns_at_once, own.y.columns - first));
      }
    }
  });
}

/// The transposed product. Threads split only the dense columns, so it needs no atomics and is
/// bitwise reproducible.
template <class Exec, class T>
void scatter_rows(const SparseProduct<T>& p) {
  const RawTensor totals = allocate<Exec>({p.y.columns, p.y.rows}, sizeof(wide_t<T>));
  acquire<Exec>(totals, Access::write);
  run_chunks<Exec>("sparse product", divide_up(p.y.columns, columns_at_once), [&](Index chunk) {
    const Index first = chunk * columns_at_once;
    const Index width = std::min(columns_at_once, p.y.columns - first);
    wide_t<T>* const sums = totals.entries<wide_t<T>>() + first * p.y.rows;
    std::fill_n(sums, width * p.y.rows, 0);
    for (Index row = 0; row < p.rows; ++row) {
      for (Index k = p.row_starts[row]; k < p.row_starts[row + 1]; ++k) {
        const T value = p.op == Op::conj_transpose ? math::conj(p.values[k]) : p.values[k];
        for (Index j = 0; j < width; ++j) {
          sums[p.column_indices[k] * width + j] += convert<wide_t<T>>(value * p.x(row, first + j));
        }
      }
    }
    for (Index row = 0; row < p.y.rows; ++row) {
      for (Index j = 0; j < width; ++j) {
        p.y(row, first + j) =
            p.alpha * convert<T>(sums[row * width + j]) + scaled_output(p, row, first + j);
      }
    }
  });
}

}  // namespace
}  // namespace host

template <class T, class Exec>
void VendorSparse<T, Exec>::multiply(const SparseProduct<T>& product) {
  product.op == Op::none ? host::gather_rows<Exec>(product) : host::scatter_rows<Exec>(product);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct VendorSparse<T, Exec>;
#define TENSPACE_OWN_BACKENDS TENSPACE_FOR_EACH_HOST_BACKEND
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
