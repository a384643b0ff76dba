#pragma once

// A GPU's product of a vector with a CSR matrix whose rows are all short. A few lanes take a row,
// each with a sector's worth of loads in flight. The vendor's routine balances the load between
// rows of any lengths, and that costs it a third of the bandwidth. Kokkos's teams and vector lanes
// take twice as long as these flat threads.

#include <bit>

#include <tenspace/kernel/detail/each.hpp>
#include <tenspace/kernel/detail/gpu/launch.hpp>
#include <tenspace/math/complex.hpp>

#include "kernel/warp.hpp"
#include "linalg/vendor_sparse.hpp"

namespace tenspace::detail {

/// Whether `multiply_short_rows` beats the vendor. With scattered columns it does not.
template <class Exec>
bool has_short_rows(const CsrPattern<Exec>& pattern, Op op) {
  return pattern.stencil_size > 0 && pattern.stencil_size <= (op == Op::none ? 64 : 30);
}

template <class T>
inline constexpr int short_row_run = 32 / sizeof(T);

template <class T, int Lanes, bool IsTransposed>
struct ShortRows {
  static constexpr int run = short_row_run<T>;

  SparseProduct<T> p;

  TENSPACE_INLINE void operator()(Index thread) const {
    const Index row = thread >> std::countr_zero(unsigned{Lanes});
    const auto lane = static_cast<int>(thread & (Lanes - 1));
    if constexpr (IsTransposed) {
      if (row < p.w.rows) scatter(row, lane);
    } else {
      const T sum = gpu::sum_of_lanes<Lanes>(row < p.w.rows ? gather(row, lane) : T(0));
      if (row < p.w.rows && lane == 0)
        p.y.data[row] = p.alpha * sum + (p.beta == T(0) ? T(0) : p.beta * p.y.data[row]);
    }
  }

  TENSPACE_INLINE T gather(Index row, int lane) const {
    T sum = 0;
    each_entry(row, lane, [&](bool exists, int column, const T& value) TENSPACE_FLAT {
      sum += value * (exists ? p.x.data[column] : T(0));
    });
    return sum;
  }

  TENSPACE_INLINE void scatter(Index row, int lane) const {
    const T factor = p.alpha * p.x.data[row];
    each_entry(row, lane, [&](bool exists, int column, const T& value) TENSPACE_FLAT {
      if (exists)
        atomic_add(p.y.data + column,
                   factor * (p.op == Op::conj_transpose ? math::conj(value) : value));
    });
  }

  /// Calls `f(exists, column, value)` for whole runs, so that no branch lies between their loads.
  template <class F>
  TENSPACE_INLINE void each_entry(Index row, int lane, const F& f) const {
    const Index first = Index{p.w.row_starts[row]} + lane;
    const std::int32_t* next_columns = p.w.columns + first;
    const T* next_values = p.w.values + first;
    TENSPACE_DO_NOT_UNROLL
    for (auto left = static_cast<int>(p.w.row_starts[row + 1] - first); left > 0;
         left -= run * Lanes, next_columns += Index{run} * Lanes,
              next_values += Index{run} * Lanes) {
      const auto columns = tabulate<run>(
          [&](Index k) TENSPACE_FLAT { return k * Lanes < left ? next_columns[k * Lanes] : 0; });
      const auto values = tabulate<run>(
          [&](Index k) TENSPACE_FLAT { return k * Lanes < left ? next_values[k * Lanes] : T(0); });
      repeat<run>([&](int k) TENSPACE_FLAT { f(k * Lanes < left, columns[k], values[k]); });
    }
  }
};

/// With the fewest lanes that take an average row in one run, up to `Lanes`.
template <class Exec, bool IsTransposed, int Lanes, class T>
void launch_short_rows(const char* label, const SparseProduct<T>& product) {
  const Index rows = product.w.rows;
  if constexpr (Lanes > 1) {
    if (product.w.nnz <= rows * short_row_run<T> * (Lanes / 2))
      return launch_short_rows<Exec, IsTransposed, Lanes / 2>(label, product);
  }
  run_threads(label, current_exec<Exec>(), divide_up(rows * Lanes, gpu::warp_size) * gpu::warp_size,
              ShortRows<T, Lanes, IsTransposed>{product});
}

/// For contiguous vectors. A transposed product adds to `y`, and ignores `beta`.
template <class Exec, class T>
void multiply_short_rows(const char* label, const SparseProduct<T>& product) {
  product.op == Op::none ? launch_short_rows<Exec, false, 8>(label, product)
                         : launch_short_rows<Exec, true, 2>(label, product);
}

}  // namespace tenspace::detail
