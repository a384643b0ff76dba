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

/// Calls `f(k)` from `k` up to `end`. Rows are short as a rule, and a vectorised loop would lose.
template <class F>
void each_entry(Index& k, Index end, const F& f) {
  for (; k < end; ++k) {
    asm("" : "+r"(k));
    f(k);
  }
}

template <class T>
void store_entry(const SparseProduct<T>& p, Index row, const wide_t<T>& sum) {
  p.y.data[row] = p.alpha * convert<T>(sum) + (p.beta == T(0) ? T(0) : p.beta * p.y.data[row]);
}

template <class T>
[[gnu::noinline]] void gather_vector(const SparseProduct<T>& given, Index begin, Index end) {
  const SparseProduct<T> p = given;
  for (Index row = begin, next = p.w.row_starts[begin]; row < end; ++row) {
    wide_t<T> sum = 0;
    each_entry(next, p.w.row_starts[row + 1], [&](Index k) TENSPACE_FLAT {
      sum += convert<wide_t<T>>(p.w.values[k] * p.x.data[p.w.columns[k]]);
    });
    store_entry(p, row, sum);
  }
}

template <class T>
void gather_row(const SparseProduct<T>& p, Index row, Index first, Index width) {
  std::array<wide_t<T>, columns_at_once> sums;
  std::fill_n(sums.begin(), width, 0);
  for (Index k = p.w.row_starts[row]; k < p.w.row_starts[row + 1]; ++k) {
    for (Index j = 0; j < width; ++j)
      sums[j] += convert<wide_t<T>>(p.w.values[k] * p.x(p.w.columns[k], first + j));
  }
  for (Index j = 0; j < width; ++j) {
    p.y(row, first + j) = p.alpha * convert<T>(sums[j]) + scaled_output(p, row, first + j);
  }
}

template <class Exec, class T>
void gather_rows(const SparseProduct<T>& p) {
  const Index per_chunk = 1 + chunk_entries / p.y.columns / (1 + p.w.nnz / p.w.rows);
  run_chunks<Exec>("sparse product", divide_up(p.w.rows, per_chunk), [&](Index chunk) {
    const SparseProduct<T> own = p;  // a local copy, which no store can alias
    const Index end = std::min((chunk + 1) * per_chunk, own.w.rows);
    if (own.is_of_vectors()) return gather_vector(own, chunk * per_chunk, end);
    for (Index row = chunk * per_chunk; row < end; ++row) {
      for (Index first = 0; first < own.y.columns; first += columns_at_once) {
        gather_row(own, row, first, std::min(columns_at_once, own.y.columns - first));
      }
    }
  });
}

template <class T>
[[gnu::noinline]] void scatter_vector(const SparseProduct<T>& given, wide_t<T>* sums) {
  const SparseProduct<T> p = given;
  const bool is_conjugated = p.op == Op::conj_transpose;
  for (Index row = 0, next = 0; row < p.w.rows; ++row) {
    const T x = p.x.data[row];
    each_entry(next, p.w.row_starts[row + 1], [&](Index k) TENSPACE_FLAT {
      sums[p.w.columns[k]] +=
          convert<wide_t<T>>((is_conjugated ? math::conj(p.w.values[k]) : p.w.values[k]) * x);
    });
  }
  for (Index row = 0; row < p.y.rows; ++row) store_entry(p, row, sums[row]);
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
    if (p.is_of_vectors()) return scatter_vector(p, sums);
    for (Index row = 0; row < p.w.rows; ++row) {
      for (Index k = p.w.row_starts[row]; k < p.w.row_starts[row + 1]; ++k) {
        const T value = p.op == Op::conj_transpose ? math::conj(p.w.values[k]) : p.w.values[k];
        for (Index j = 0; j < width; ++j) {
          sums[p.w.columns[k] * width + j] += convert<wide_t<T>>(value * p.x(row, first + j));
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

/// Sequential substitution. Kokkos Kernels' level scheduling gives up the rows' locality, and takes
/// nearly three times as long on one thread. Each row is divided by its pivot beforehand, and ends
/// with the unknown that was found last, so the next row waits for a single multiply-add.
template <class T, class Exec>
class Substitution {
 public:
  Substitution(const CsrMatrix<T, Exec>& matrix, bool is_lower, bool has_unit_diagonal)
      : is_lower_(is_lower),
        size_(matrix.shape()[0]),
        pivots_(has_unit_diagonal ? Tensor<T, Exec>() : matrix.diagonal()) {
    const CsrArrays<const T> a = arrays_of<const T>(matrix);
    const auto part_of = [&](Index row) {
      return is_lower ? std::pair<Index, Index>(a.row_starts[row], a.lower_bound(row, row))
                      : std::pair<Index, Index>(a.lower_bound(row, row + 1), a.row_starts[row + 1]);
    };
    ends_ = empty<std::int32_t, Exec>(size_);
    std::int32_t* const ends = ends_.data();
    std::int32_t count = 0;
    for (Index step = 0; step < size_; ++step) {
      const auto [begin, end] = part_of(row_at(step));
      ends[step] = count += static_cast<std::int32_t>(end - begin);
    }
    columns_ = empty<std::int32_t, Exec>(count), values_ = empty<T, Exec>(count);
    std::int32_t* column = columns_.data();
    T* value = values_.data();
    const T* const pivots = has_unit_diagonal ? nullptr : pivots_.data();
    for (Index step = 0; step < size_; ++step) {
      const Index row = row_at(step);
      const auto [begin, end] = part_of(row);
      for (Index j = 0; j < end - begin; ++j) {
        const Index k = is_lower ? begin + j : end - 1 - j;
        *column++ = a.columns[k];
        *value++ = pivots != nullptr ? math::divide(a.values[k], pivots[row]) : a.values[k];
      }
    }
  }

  void operator()(const T* b, T* x) const {
    const std::int32_t* const ends = ends_.data();
    const std::int32_t* const columns = columns_.data();
    const T* const values = values_.data();
    const T* const pivots = pivots_.size() == size_ ? pivots_.data() : nullptr;
    for (Index step = 0, next = 0; step < size_; ++step) {
      const Index row = row_at(step);
      T sum = pivots != nullptr ? math::divide(b[row], pivots[row]) : b[row];
      each_entry(next, ends[step],
                 [&](Index k) TENSPACE_FLAT { sum -= values[k] * x[columns[k]]; });
      x[row] = sum;
    }
  }

 private:
  Index row_at(Index step) const { return is_lower_ ? step : size_ - 1 - step; }

  bool is_lower_;
  Index size_;
  Tensor<T, Exec> pivots_;
  Tensor<std::int32_t, Exec> ends_;  // of the rows, in the order in which they are solved
  Tensor<std::int32_t, Exec> columns_;
  Tensor<T, Exec> values_;
};

}  // namespace
}  // namespace host

template <class T, class Exec>
void VendorSparse<T, Exec>::multiply(const SparseProduct<T>& product) {
  product.op == Op::none ? host::gather_rows<Exec>(product) : host::scatter_rows<Exec>(product);
}

// Row by row, in the IKJ order. Kokkos Kernels 3.4 needs the widest level times the rows in
// workspace, which is 103 GB for a grid of 128³, and it replaces a zero pivot in silence.
template <class T, class Exec>
void VendorSparse<T, Exec>::factor_ilu0(const CsrMatrix<T, Exec>& matrix) {
  const CsrArrays<T> a = arrays_of<T>(matrix);
  const auto places = full<std::int32_t, Exec>({2, a.rows}, -1);
  std::int32_t* const pivot_of_row = places.data();
  std::int32_t* const place_of_column = pivot_of_row + a.rows;  // in the last row that has it
  for (Index row = 0; row < a.rows; ++row) {
    const std::int32_t begin = a.row_starts[row];
    for (std::int32_t k = begin; k < a.row_starts[row + 1]; ++k) place_of_column[a.columns[k]] = k;
    pivot_of_row[row] = place_of_column[row];
    for (Index k = begin; k < pivot_of_row[row]; ++k) {
      const Index pivot = pivot_of_row[a.columns[k]];
      const T factor = a.values[k] = math::divide(a.values[k], a.values[pivot]);
      for (Index j = pivot + 1; j < a.row_starts[a.columns[k] + 1]; ++j) {
        if (const Index place = place_of_column[a.columns[j]]; place >= begin)
          a.values[place] -= factor * a.values[j];
      }
    }
  }
}

template <class T, class Exec>
auto VendorSparse<T, Exec>::plan_substitution(const CsrMatrix<T, Exec>& matrix, bool is_lower,
                                              bool has_unit_diagonal) -> Substitution {
  return host::Substitution<T, Exec>(matrix, is_lower, has_unit_diagonal);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct VendorSparse<T, Exec>;
#define TENSPACE_OWN_BACKENDS TENSPACE_FOR_EACH_HOST_BACKEND
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
