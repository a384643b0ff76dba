#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/linalg/factored.hpp>

#include "kernel/tasks.hpp"
#include "linalg/lu.hpp"
#include "linalg/right_hand_sides.hpp"

namespace tenspace::detail {
namespace {

/// Multiplies the pivots of one matrix, with the powers of two kept apart.
template <class T>
struct MultiplyPivots {
  using Wide = wide_t<T>;

  const T* lu;
  const int* swaps;
  Index n;
  T* determinants;
  T* signs;
  real_t<T>* logarithms;

  TENSPACE_INLINE static Wide take_exponent(const Wide& x, int& total) {
    int exponent = 0;
    if (math::isfinite(x)) std::frexp(math::largest_part(x), &exponent);
    total += exponent;
    return times_power_of_two(x, -exponent);
  }

  TENSPACE_INLINE void operator()(Index matrix) const {
    Wide product = 1;
    int exponent = 0;
    for (Index k = 0; k < n && product != Wide(0); ++k) {
      const Wide pivot = take_exponent(convert<Wide>(lu[matrix * n * n + k * (n + 1)]), exponent);
      product =
          take_exponent(product * (swaps[matrix * n + k] == k + 1 ? pivot : -pivot), exponent);
    }
    if (product == Wide(0)) product = 0;  // without a sign
    determinants[matrix] = convert<T>(times_power_of_two(product, exponent));
    signs[matrix] = convert<T>(math::sign(product));
    // A mantissa near 1 would cancel against its exponent.
    const int apart = exponent > -1000 && exponent < 1000 ? 0 : exponent;
    logarithms[matrix] = static_cast<real_t<T>>(
        math::log(math::absolute(times_power_of_two(product, exponent - apart))) +
        apart * math::ln2);
  }
};

struct HasNoZero : All<bool> {
  using is_rarely_used = void;
};

}  // namespace

template <class T, class Exec>
CholeskyFactor<T, Exec> FactoredSystems<T, Exec>::cho_factor(const Input& a,
                                                             const SolveOptions& options) {
  const Input lower = Factorizations<T, Exec>::cholesky(a, options);
  return CholeskyFactor<T, Exec>(column_major_copy("cho_factor", lower));
}

template <class T, class Exec>
Tensor<T, Exec> FactoredSystems<T, Exec>::cho_solve(const Input& lower, const Input& b) {
  return solve_columns<T, Exec>(
      "cho_solve", lower.shape(), raw_of(lower), b, [&](Matrices<T> columns) {
        const Matrices<T> factors = matrices_of(Tensor<T, Exec>(raw_of(lower)));
        for (const Op op : {Op::none, Op::conj_transpose}) {
          VendorLapack<T, Exec>::solve_triangular(factors, {.lower = true, .op = op}, columns);
        }
      });
}

template <class T, class Exec>
Tensor<T, Exec> FactoredSystems<T, Exec>::solve_triangular(const Input& a, const Input& b,
                                                           const TriangularOptions& options) {
  const char* const call = "solve_triangular";
  solution_shape(call, a.shape(), b.shape());
  const auto matrices = distinct_matrices(call, a);
  if (!options.unit_diagonal &&
      !total_of(call, tenspace::diagonal(matrices, 0, -2, -1), HasNoZero{})) {
    throw LinAlgError(
        message(call, ": a matrix of shape ", a.shape(), " is singular, with a 0 on its diagonal"));
  }
  return solve_columns<T, Exec>(call, a.shape(), raw_of(matrices), b, [&](Matrices<T> columns) {
    VendorLapack<T, Exec>::solve_triangular(matrices_of(matrices), options, columns);
  });
}

template <class T, class Exec>
std::pair<Tensor<T, Exec>, SlogdetResult<T, Exec>> FactoredSystems<T, Exec>::determinants(
    const char* call, const Input& a) {
  const Index n = square_extent(call, a.shape());
  require_lapack_size(call, n, n);
  require_may_wait<Exec>(call);
  const Shape batch = batch_shape(a.shape());
  const auto lu = column_major_copy(call, a);
  const auto swaps = empty<int, Exec>({batch.size(), n});
  factor_lu(call, lu, swaps);
  const auto values = empty<T, Exec>(batch);
  const SlogdetResult<T, Exec> logs{empty<T, Exec>(batch), empty<real_t<T>, Exec>(batch)};
  launch_tasks<Exec>(call, batch.size(), n,
                     MultiplyPivots<T>{lu.data(), swaps.data(), n, values.data(), logs.sign.data(),
                                       logs.logabsdet.data()});
  return {values, logs};
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct FactoredSystems<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
