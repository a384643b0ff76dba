#pragma once

// What follows from the singular value decomposition of the matrices in the last two axes. Each
// call waits, and takes the singular values up to `rtol` times the largest for 0.

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/linalg/factorizations.hpp>
#include <tenspace/linalg/matmul.hpp>
#include <tenspace/linalg/structured.hpp>

namespace tenspace {

/// Options of `matrix_rank`, `pinv` and `lstsq`.
struct RankOptions {
  std::optional<double> rtol = {};  ///< by default max(m, n) times the precision
};

/// The result of `lstsq`: the solutions, Σ |a x - b|² for each, and the rank and singular values of
/// a.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct LstsqResult {
  Tensor<T, Exec> x;
  Tensor<real_t<T>, Exec> residuals;
  Tensor<Index, Exec> rank;
  Tensor<real_t<T>, Exec> s;
};

namespace detail {

struct UnlessNegligible {
  double rtol;

  /// `x / s`, or 0.
  template <class T, class Real>
  TENSPACE_INLINE T operator()(const T& x, Real s, Real largest) const {
    return s > rtol * largest ? math::divide(x, s) : T(0);
  }
};

/// The expression of `x / s`, or of 0 where a singular value is negligible.
template <Expression X, class Real, class Exec>
auto over_singular_values(const char* call, const X& x, const Tensor<Real, Exec>& s,
                          const Shape& of, const RankOptions& options) {
  const double rtol =
      options.rtol.value_or(static_cast<double>(std::max(of[-2], of[-1])) * math::epsilon<Real>);
  if (!(rtol >= 0)) refuse(call, "rtol must not be negative or NaN");
  return pointwise(call, UnlessNegligible{rtol}, x, s, s(ellipsis, slice({}, 1), whole));
}

template <class Real, class Exec>
auto rank_of(const char* call, const Tensor<Real, Exec>& s, const Shape& of,
             const RankOptions& options) {
  const auto column = s(ellipsis, newaxis);
  return count_nonzero(over_singular_values(call, column, column, of, options), {-2, -1});
}

}  // namespace detail

/// The number of singular values of each matrix that are not negligible.
template <Expression A>
auto matrix_rank(const A& a, const RankOptions& options = {}) {
  return detail::rank_of("matrix_rank", svdvals(astype<detail::floating_t<value_t<A>>>(a)),
                         a.shape(), options);
}

/// The Moore-Penrose pseudo-inverse of each matrix.
template <Expression A>
auto pinv(const A& a, const RankOptions& options = {}) {
  const auto [u, s, vh] = svd(astype<detail::floating_t<value_t<A>>>(a), {.full_matrices = false});
  return matmul(conj(matrix_transpose(vh)),
                detail::over_singular_values("pinv", conj(matrix_transpose(u)),
                                             s(ellipsis, newaxis), a.shape(), options));
}

/// The x of least norm among those that minimise ‖a x - b‖. `b` is a vector only if it has rank 1.
template <Expression A, Expression B>
auto lstsq(const A& a, const B& b, const RankOptions& options = {}) {
  using T = detail::floating_t<promote_t<value_t<A>, value_t<B>>>;
  using Exec = detail::backend_t<A, B>;
  const bool is_vector = b.shape().rank() == 1;
  const auto matrix = detail::operand_as<T, Exec>("lstsq", a);
  const auto given = detail::operand_as<T, Exec>("lstsq", b);
  const auto columns = is_vector ? expand_dims(given, 1) : given;
  detail::product_shape("lstsq", a.shape(), columns.shape(), {}, Op::transpose);
  const auto [u, s, vh] = svd(matrix, {.full_matrices = false});
  const auto modes = matmul(conj(matrix_transpose(u)), columns);
  const auto x = matmul(
      conj(matrix_transpose(vh)),
      detail::over_singular_values("lstsq", modes, s(ellipsis, newaxis), a.shape(), options));
  const auto residuals = sum(square(absolute(subtract(matmul(matrix, x), columns))), -2);
  return LstsqResult<T, Exec>{is_vector ? squeeze(x, -1) : x,
                              is_vector ? squeeze(residuals, -1) : residuals,
                              detail::rank_of("lstsq", s, a.shape(), options), s};
}

}  // namespace tenspace
