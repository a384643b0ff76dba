#pragma once

// Products of vectors and matrices that need no BLAS of their own. The results are plain tensors.

#include <tenspace/array/arrange.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/linalg/einsum.hpp>
#include <tenspace/linalg/matmul.hpp>
#include <tenspace/linalg/solve.hpp>
#include <tenspace/linalg/structured.hpp>

namespace tenspace {

/// Options of `cov`.
struct CovOptions {
  bool rowvar = true;  ///< whether each row is a variable, instead of each column
  Index ddof = 1;      ///< the sums are divided by the number of observations less this
};

namespace detail {

/// The views of `a` and `b` that broadcast to (a₀, b₀, a₁, b₁, ...) without its 1s, and the shape
/// of their Kronecker product.
struct KroneckerLayout {
  RawTensor a;
  RawTensor b;
  Shape shape;
};

KroneckerLayout kronecker_layout(const RawTensor& a, const RawTensor& b);

/// Each variable as a row of doubles.
template <Expression X>
auto variables_of(const X& x, const CovOptions& options) {
  const auto values = stored("cov", astype<wide_t<value_t<X>>>(x));
  if (values.rank() < 2) return values.reshape({1, values.size()});
  require_rank("cov", 2, values.shape());
  return options.rowvar ? values : values.transpose();
}

}  // namespace detail

/// Σ conj(a) b along `axis` of each. The other axes broadcast.
template <Expression A, Expression B>
auto vecdot(const A& a, const B& b, int axis = -1) {
  using T = promote_t<value_t<A>, value_t<B>>;
  detail::require_same_shape("vecdot (the lengths)", a.shape()[axis], b.shape()[axis]);
  const auto totals = sum(multiply(conj(moveaxis(a, axis, -1)), moveaxis(b, axis, -1)), -1);
  return Tensor<T, detail::backend_t<A, B>>(raw_of(detail::stored("vecdot", astype<T>(totals))));
}

/// The matrix of all products `a[i] b[j]` of the entries in row-major order.
template <Expression A, Expression B>
auto outer(const A& a, const B& b) {
  return detail::evaluated("outer", multiply(ravel(a)(whole, newaxis), ravel(b)));
}

/// The Kronecker product: a block `a[i, j] b` for each entry of `a`.
template <Expression A, Expression B>
auto kron(const A& a, const B& b) {
  const auto left = detail::stored("kron", a);
  const auto right = detail::stored("kron", b);
  const auto layout = detail::kronecker_layout(raw_of(left), raw_of(right));
  return detail::evaluated("kron", multiply(decltype(left)(layout.a), decltype(right)(layout.b)))
      .reshape(layout.shape);
}

/// The cross products of the vectors of 3 entries along `axis` of each. The other axes broadcast.
template <Expression A, Expression B>
auto cross(const A& a, const B& b, int axis = -1) {
  detail::require_same_shape("cross (the length)", 3, a.shape()[axis]);
  detail::require_same_shape("cross (the length)", 3, b.shape()[axis]);
  const auto u = moveaxis(a, axis, -1);
  const auto v = moveaxis(b, axis, -1);
  const auto part = [&](int i, int j) {
    return subtract(multiply(u(ellipsis, i), v(ellipsis, j)),
                    multiply(u(ellipsis, j), v(ellipsis, i)));
  };
  return stack(std::tuple{part(1, 2), part(2, 0), part(0, 1)}, axis);
}

/// The sum of diagonal `offset` of each matrix in the last two axes, or in those given.
template <Expression X>
auto trace(const X& x, Index offset = 0, int first_axis = -2, int second_axis = -1) {
  return sum(diagonal(x, offset, first_axis, second_axis), -1);
}

/// Each square matrix in the last two axes to an integer power, by repeated squaring. A negative
/// one takes `inv`, and so throws ValueError for integer entries.
template <Expression A>
auto matrix_power(const A& a, Index exponent) {
  using Result = Tensor<value_t<A>, detail::backend_t<A>>;
  const Index n = detail::square_extent("matrix_power", a.shape());
  if (exponent == 0)
    return broadcast_to(eye<value_t<A>, detail::backend_t<A>>(n), a.shape()).copy();
  Result base = detail::evaluated("matrix_power", a);
  if (exponent < 0) {
    if constexpr (Floating<value_t<A>>) {
      base = inv(base);
    } else {
      detail::refuse("matrix_power",
                     "a negative power needs floating entries; convert with astype<T>()");
    }
  }
  const auto times = [](const Result& x, const Result& y) {
    return einsum("...ij,...jk->...ik", x, y);
  };
  std::optional<Result> result;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) result = result ? times(*result, base) : base;
    if (exponent / 2 != 0) base = times(base, base);
  }
  return result.value_or(base);
}

/// The covariance matrix of the variables in `x`, in double precision; for one variable, its
/// variance. Throws ValueError for too few observations.
template <Expression X>
auto cov(const X& x, const CovOptions& options = {}) {
  const auto rows = detail::variables_of(x, options);
  const double degrees = detail::degrees_of_freedom("cov", rows.shape()[1], options.ddof);
  const auto gaps = eval(subtract(rows, mean(rows, 1, keepdims)));
  using T = value_t<decltype(gaps)>;
  const auto result = empty<T, detail::backend_t<X>>({rows.shape()[0], rows.shape()[0]});
  gemm(gaps, gaps, result, {.alpha = 1 / degrees, .op_b = Op::conj_transpose});
  return squeeze(result);
}

/// The same for the variables of `x` and then those of `y`.
template <Expression X, Expression Y>
auto cov(const X& x, const Y& y, const CovOptions& options = {}) {
  const auto rows =
      concatenate(std::tuple{detail::variables_of(x, options), detail::variables_of(y, options)});
  return cov(rows, {.ddof = options.ddof});
}

}  // namespace tenspace
