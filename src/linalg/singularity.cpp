// A pivot that should be 0 can come out far above its own rounding error, and a threshold on a
// condition estimate would reject large matrices that have accurate solutions. So this measures the
// forward error instead. A step of inverse iteration finds an approximate null vector x. The matrix
// is singular if solving with the right-hand side A x does not recover one bit of x, or if
// rounding-level perturbations of its entries would move x by its own size.

#include "linalg/singularity.hpp"

#include <tenspace/array/reductions/generic.hpp>

#include "core/hash.hpp"
#include "kernel/tasks.hpp"
#include "linalg/column_major.hpp"

namespace tenspace::detail {
namespace {

/// The position of a pivot if it is negligible, else the largest Index. A pivot is negligible if it
/// is within the rounding error bound of the sum that made it.
struct NegligiblePivot {
  Index n;
  double epsilon;

  template <class T>
  KOKKOS_FUNCTION Index operator()(const T* factors, Index position) const {
    const Index j = position % n;
    const T* const lu = factors + (position - j) * n;
    double rounding = 0;
    for (Index k = 0; k < j; ++k) {
      rounding += epsilon * math::absolute(lu[j + k * n]) * math::absolute(lu[k + j * n]);
    }
    const double size = math::absolute(lu[j + j * n]);
    const bool is_negligible = size == 0 || (size <= rounding && math::isfinite(size));
    return is_negligible ? position : Index{math::largest<Index>};
  }
};

struct FirstPosition : Minimum<Index> {
  using is_rarely_used = void;
};

/// A compensated dot product in about twice the precision of double: Dot2 of Ogita, Rump and Oishi.
struct CompensatedSum {
  double high = 0;
  double low = 0;

  TENSPACE_INLINE void add(double a, double b) {
    const double product = std::fma(a, b, 0.0);  // which no compiler fuses with the sum
    const double sum = high + product;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (product - taken) + std::fma(a, b, -product);
    high = sum;
  }
};

/// The right-hand sides of a probe: A x, and three random samples of the error from rounding A.
constexpr int probe_columns = 4;

/// The relative perturbation of each entry, in epsilons, that a nonsingular matrix must withstand.
constexpr double probe_roundings = 4;

/// Row-major matrices, or the Hermitian ones that their lower triangles stand for.
template <class T>
struct ProbedMatrices {
  const T* entries;
  Index n;
  bool is_hermitian;

  TENSPACE_INLINE T operator()(Index item, Index row, Index column) const {
    const T* const a = entries + item * n * n;
    return is_hermitian && column > row ? math::conj(a[column * n + row]) : a[row * n + column];
  }
};

/// The starting vector of inverse iteration, scaled to equilibrate the columns.
template <class T>
struct StartProbe {
  ProbedMatrices<T> a;
  T* start;

  TENSPACE_INLINE void operator()(Index task) const {
    Index item = task;
    const Index column = take_index(item, a.n);
    real_t<T> largest = 0;
    for (Index row = 0; row < a.n; ++row) {
      const T entry = a(item, row, column);
      largest = math::maximum(
          largest, math::absolute(math::real(entry)) + math::absolute(math::imag(entry)));
    }
    start[task] = T(1 / largest);
  }
};

template <class T>
struct FillProbe {
  ProbedMatrices<T> a;
  const T* x;
  Index x_step;
  T* sides;
  std::uint64_t round;

  TENSPACE_INLINE void operator()(Index task) const {
    Index item = task;
    const Index row = take_index(item, a.n);
    CompensatedSum re;
    CompensatedSum im;
    double squares = 0;
    for (Index column = 0; column < a.n; ++column) {
      const auto entry = convert<wide_t<T>>(a(item, row, column));
      const auto factor = convert<wide_t<T>>(x[item * x_step + column]);
      squares += math::squared_modulus(entry * factor);
      re.add(math::real(entry), math::real(factor));
      if constexpr (is_complex<T>) {
        re.add(-entry.imag(), factor.imag());
        im.add(entry.real(), factor.imag());
        im.add(entry.imag(), factor.real());
      }
    }
    T* const side = sides + item * a.n * probe_columns + row;
    side[0] = convert<T>(re.high + re.low);
    if constexpr (is_complex<T>) side[0].imag() = static_cast<real_t<T>>(im.high + im.low);
    for (int sample = 1; sample < probe_columns; ++sample) {
      const std::uint64_t bits = splitmix64((2 * row + round) * probe_columns + sample);
      const double size = 0.5 + static_cast<double>(bits >> 11U) * 0x1p-53;
      side[sample * a.n] = convert<T>(((bits & 1U) != 0 ? size : -size) * std::sqrt(squares));
    }
  }
};

/// The position of a matrix in the batch if it is singular, else the largest Index.
struct JudgeProbe {
  Index n;

  template <class T>
  KOKKOS_FUNCTION Index operator()(const T* starts, const T* found, const T* solved,
                                   Index item) const {
    const T* const x = found + (item * probe_columns + 1) * n;
    const auto growth = [&](Index j) {
      return math::absolute(x[j]) / math::real(starts[item * n + j]);
    };
    Index top = 0;
    for (Index j = 1; j < n; ++j) top = growth(j) > growth(top) ? j : top;
    const T* const results = solved + item * probe_columns * n + top;
    const double size = math::absolute(x[top]);
    bool is_singular = 2 * math::absolute(results[0] - x[top]) > size;
    for (int sample = 1; sample < probe_columns; ++sample) {
      is_singular |=
          probe_roundings * math::epsilon<real_t<T>> * math::absolute(results[sample * n]) > size;
    }
    const bool is_in_range = size > 0 && math::isfinite(results[0]) && math::isfinite(results[n]);
    return is_singular && is_in_range ? item : Index{math::largest<Index>};
  }
};

/// L Lᴴ as `factor_lu` would give it without pivoting.
template <class T>
struct CholeskyAsLu {
  const T* l;
  Index n;
  T* lu;
  int* pivots;

  TENSPACE_INLINE void operator()(Index task) const {
    const Index column = task % n;
    const T* const own = l + (task - column) * n;
    pivots[task] = static_cast<int>(column + 1);
    for (Index row = 0; row < n; ++row) {
      lu[task * n + row] = row > column
                               ? own[row + column * n] / math::real(own[column + column * n])
                               : math::conj(own[column + row * n]) * math::real(own[row + row * n]);
    }
  }
};

template <class T, class Exec>
void require_pivots(const char* call, const Tensor<T, Exec>& lu, double epsilon) {
  const Index n = lu.shape()[-1];
  const auto lost = pointwise(call, NegligiblePivot{n, epsilon}, Table<T, Exec>{raw_of(lu)},
                              Positions(Shape(lu.size() / n)));
  if (const Index first = total_of(call, lost, FirstPosition{}); first != math::largest<Index>) {
    throw LinAlgError(
        message(call, ": ", matrix_name(lu.shape(), first / n),
                " is singular; within rounding, its column ", first % n,
                " depends on those before it; for a least-squares solution, use svd"));
  }
}

template <class T, class Exec>
void check_forward_error(const char* call, const Tensor<const T, Exec>& given, bool is_hermitian,
                         const Tensor<T, Exec>& lu, const Tensor<int, Exec>& pivots) {
  const Index n = lu.shape()[-1];
  const Index count = pivots.size() / n;
  const Tensor<const T, Exec> dense =
      given.is_contiguous() ? given : Tensor<const T, Exec>(given.copy());
  const ProbedMatrices<T> a{dense.data(), n, is_hermitian};
  const auto probe = [&](const T* x, Index x_step, std::uint64_t round) {
    const auto sides = column_major<T, Exec>(batch_shape(lu.shape()), n, probe_columns);
    launch_tasks<Exec>(call, count * n, 8 * n, FillProbe<T>{a, x, x_step, sides.data(), round});
    VendorLapack<T, Exec>::solve_lu(matrices_of(lu), vectors_of(pivots), matrices_of(sides));
    return sides;
  };
  const auto starts = empty<T, Exec>(count * n);
  launch_tasks<Exec>(call, count * n, n, StartProbe<T>{a, starts.data()});
  const auto found = probe(starts.data(), n, 0);
  const auto solved = probe(found.data() + n, n * probe_columns, 1);

  using Values = Table<T, Exec>;
  const auto verdicts =
      pointwise(call, JudgeProbe{n}, Values{raw_of(starts)}, Values{raw_of(found)},
                Values{raw_of(solved)}, Positions(Shape(count)));
  if (const Index first = total_of(call, verdicts, FirstPosition{});
      first != math::largest<Index>) {
    throw LinAlgError(message(call, ": ", matrix_name(lu.shape(), first),
                              " is singular; within rounding, its columns depend on each other; to "
                              "accept that, set allow_near_singular"));
  }
}

}  // namespace

template <class T, class Exec>
void Singularity<T, Exec>::check_lu(const char* call, const Input& a, const Factors& lu,
                                    const Tensor<int, Exec>& pivots, bool allow_near_singular) {
  require_pivots(call, lu, allow_near_singular ? 0 : math::epsilon<real_t<T>>);
  if (!allow_near_singular) check_forward_error(call, a, false, lu, pivots);
}

template <class T, class Exec>
void Singularity<T, Exec>::check_cholesky(const char* call, const Input& a, const Factors& l) {
  if (l.size() == 0) return;
  const Index n = l.shape()[-1];
  const auto lu = column_major<T, Exec>(batch_shape(l.shape()), n, n);
  const auto pivots = empty<int, Exec>({l.size() / n / n, n});
  launch_tasks<Exec>(call, pivots.size(), n,
                     CholeskyAsLu<T>{l.data(), n, lu.data(), pivots.data()});
  check_forward_error(call, a, true, lu, pivots);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct Singularity<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
