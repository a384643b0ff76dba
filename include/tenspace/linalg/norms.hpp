#pragma once

// NumPy's unweighted norms of vectors and matrices. `norm` is the weighted one of a space.

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/linalg/factorizations.hpp>
#include <tenspace/linalg/structured.hpp>

namespace tenspace {

/// The matrix norms that have no number for their order.
enum class MatrixNorm { frobenius, nuclear };

namespace detail {

struct SignedSize {
  double sign;

  template <class T>
  TENSPACE_INLINE double operator()(const T& x) const {
    return sign * math::absolute(convert<wide_t<T>>(x));
  }
};

/// |x|^order, in units of `scale` if there is one.
struct SizePower {
  double order;

  template <class T>
  TENSPACE_INLINE double operator()(const T& x) const {
    return math::uniform_power(SignedSize{1}(x), order);
  }

  template <class T>
  TENSPACE_INLINE double operator()(const T& x, double scale) const {
    const double size = SignedSize{1}(x);
    if (order == 0) return size != 0 ? 1 : 0;
    return size == math::absolute(scale) ? 1 : math::power(size / math::absolute(scale), order);
  }
};

struct SquaredSize {
  template <class T>
  TENSPACE_INLINE double operator()(const T& x) const {
    return math::squared_modulus(convert<wide_t<T>>(x));
  }
};

template <class Real>
struct NormOfSum {
  double order;

  TENSPACE_INLINE Real operator()(double sum, double scale) const {
    if (order == 0) return static_cast<Real>(sum);
    const double root = math::isinf(order) ? 1 : math::uniform_power(sum, 1 / order);
    return static_cast<Real>(math::absolute(scale) * root);
  }
};

/// The host tries the plain sum of powers. If that leaves the range, and on a GPU along axes, the
/// entries are divided by the one that counts most.
struct VectorNorm {
  double order = 2;

  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    if (std::isnan(order)) refuse(scope.call, "the order must not be NaN");
    const NormOfSum<real_t<floating_t<value_t<X>>>> finish{order};
    if constexpr (is_host<backend_t<X>> || std::same_as<Scope, FullReduction>) {
      if (std::isfinite(order) && order != 0) {
        const auto sum_of = [&](const auto& power) {
          return scope.reduce(pointwise(scope.call, power, x), Sum<double>{});
        };
        const auto sums = order == 2 ? sum_of(SquaredSize{}) : sum_of(SizePower{order});
        const auto is_in_range = [](double sum) { return sum > 0x1p-900 && sum < 0x1p1000; };
        if (std::ranges::all_of(on_host(sums), is_in_range))
          return scope.combine(finish, sums, constant(1.0));
      }
    }
    const auto scale = scope.reduce(pointwise(scope.call, SignedSize{order < 0 ? -1.0 : 1.0}, x),
                                    LargestSize{order < 0 ? -math::infinity<double> : 0});
    if (std::isinf(order)) return scope.combine(finish, scale, scale);
    const auto sums =
        scope.reduce(pointwise(scope.call, SizePower{order}, x, scale), Sum<double>{});
    return scope.combine(finish, sums, scale);
  }

  struct LargestSize : Maximum<double> {
    static constexpr bool needs_entries = false;

    double least;

    explicit LargestSize(double start) : least(start) {}
    TENSPACE_INLINE double identity() const { return least; }
  };
};

}  // namespace detail

/// (Σ |x|^p)^(1/p) without overflow, as a reduction. p is 2, or as in `vector_norm.with_ord(1)`: ±∞
/// give the largest and the least size, and 0 counts the entries that are not 0.
inline constexpr Reduction<detail::VectorNorm> vector_norm{"vector_norm"};

/// The norm of each matrix in the last two axes, as a plain tensor.
template <Expression A>
auto matrix_norm(const A& a, MatrixNorm kind = MatrixNorm::frobenius) {
  detail::matrix_shape("matrix_norm", a.shape());
  const auto x = detail::stored("matrix_norm", astype<detail::floating_t<value_t<A>>>(a));
  return kind == MatrixNorm::frobenius ? vector_norm(x, {-2, -1}) : sum(svdvals(x), -1);
}

/// The induced norm of order 1, 2 or ∞: the largest column sum, singular value or row sum. The
/// negative orders take the least instead, and any other throws ValueError.
template <Expression A>
auto matrix_norm(const A& a, double order) {
  detail::matrix_shape("matrix_norm", a.shape());
  const double size = std::abs(order);
  if (size != 1 && size != 2 && !std::isinf(size))
    detail::refuse("matrix_norm", "the order must be ±1, ±2 or ±∞");
  const auto x = detail::stored("matrix_norm", astype<detail::floating_t<value_t<A>>>(a));
  const auto sizes = size == 2 ? svdvals(x) : sum(absolute(x), size == 1 ? -2 : -1);
  return vector_norm.with_ord(std::copysign(detail::math::infinity<double>, order))(sizes, -1);
}

}  // namespace tenspace
