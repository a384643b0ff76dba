#pragma once

// NumPy's reductions and cumulative sums. None of them uses a space's weights.

#include <tenspace/array/reductions/generic.hpp>
#include <tenspace/array/views.hpp>

namespace tenspace {

/// A reduction such as `sum` or `max`. It is fused with the expression that it reduces.
template <class Method>
class Reduction {
 public:
  constexpr explicit Reduction(const char* name, const Method& method = {})
      : name_(name), method_(method) {}

  /// Reduces all entries, and waits for the result.
  template <Expression X>
  auto operator()(const X& x) const {
    return method_(detail::FullReduction(name_, x.shape()), x).value;
  }

  /// Reduces along `axes`, which may be `all_axes`. The result stays on the device.
  template <Expression X>
  auto operator()(const X& x, const Axes& axes, KeepDims keep = {}) const {
    const detail::AxisReduction scope(name_, x, axes);
    return scope.shape_result(x, method_(scope, detail::local_slab(x)), keep);
  }

  /// Does not compile: `maximum` and `minimum` compare two operands.
  template <ExpressionOrScalar X, ExpressionOrScalar Y>
    requires(!(Expression<X> && Integer<Y>))
  auto operator()(const X& x, const Y& /*y*/) const {
    static_assert(detail::never<X>,
                  "tenspace: the second argument of a reduction is its axes; for the larger or "
                  "smaller of two operands, write ts::maximum(a, b) or ts::minimum(a, b)");
    return x;
  }

  /// A `var` or `std` that divides by n - `ddof` (delta degrees of freedom).
  constexpr Reduction with_ddof(Index ddof) const
    requires requires(Method method) { method.ddof; }
  {
    return Reduction(name_, {ddof});
  }

  /// A `vector_norm` of another order.
  constexpr Reduction with_ord(double order) const
    requires requires(Method method) { method.order; }
  {
    return Reduction(name_, {order});
  }

 private:
  const char* name_;
  Method method_;
};

namespace detail {

template <template <class> class R>
struct ReduceWith {
  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    return scope.reduce(x, R<value_t<X>>{});
  }
};

enum class RowStatistic { softmax, logsumexp, variance, deviation };

/// Reads the array once, if the scope's axes make rows that suit that. Explicitly instantiated.
template <class T, class Exec>
std::optional<Tensor<T, Exec>> statistic_of_rows(const Scope& scope, RowStatistic which,
                                                 const RawTensor& array, double degrees);

/// `statistic_of_rows` where that applies, and else `in_passes()`.
template <class Scope, class X, class InPasses>
auto by_rows_or([[maybe_unused]] const Scope& scope, [[maybe_unused]] RowStatistic which,
                [[maybe_unused]] const X& x, [[maybe_unused]] double degrees,
                const InPasses& in_passes) {
  if constexpr (std::same_as<Scope, AxisReduction> && Materialized<X> && math::Real<value_t<X>>) {
    const auto result =
        statistic_of_rows<value_t<X>, backend_t<X>>(scope, which, node_of(x).array, degrees);
    return result ? *result : in_passes();
  } else {
    return in_passes();
  }
}

struct LogOfSumOfExp {
  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    return by_rows_or(scope, RowStatistic::logsumexp, x, 0,
                      [&] { return scope.reduce(x, LogSumExp<value_t<X>>{}); });
  }
};

template <bool IsMaximum>
struct FindExtreme {
  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    return scope.reduce(zip(scope.call, x, scope.positions()),
                        ExtremePosition<value_t<X>, IsMaximum>{});
  }
};

// Only doubles can overflow or underflow their accumulator. The scaled reducers that prevent this
// cost nothing on a GPU, but do not vectorise. So a CPU tries the plain ones first, and checks
// their results.

template <class X>
inline constexpr bool needs_scaling = std::same_as<real_t<value_t<X>>, double>;

template <class T>
std::span<const T> on_host(const Constant<T>& result) {
  return {&result.value, 1};
}

template <class T, class Exec>
std::span<const T> on_host(const Tensor<T, Exec>& result) {
  return {result.data(), static_cast<std::size_t>(result.size())};
}

template <class Result, class Scope, class X>
auto mean_as(const Scope& scope, const X& x) {
  const auto count = static_cast<double>(scope.count());
  if constexpr (!needs_scaling<X>) {
    return scope.reduce(x, Average<Result>{{}, count});
  } else {
    if constexpr (is_host<backend_t<X>>) {
      auto plain = scope.reduce(x, Average<Result>{{}, count});
      if (std::ranges::all_of(on_host(plain),
                              [](const Result& mean) { return math::isfinite(mean); }))
        return plain;
    }
    return scope.reduce(x, ScaledAverage<Result>{count});
  }
}

struct Mean {
  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    return mean_as<floating_t<value_t<X>>>(scope, x);
  }
};

struct SquaredDeviation {
  template <class T, class Wide>
  TENSPACE_INLINE double operator()(const T& value, const Wide& mean) const {
    return math::squared_modulus(convert<Wide>(value) - mean);
  }
};

/// `count - ddof`. Throws ValueError unless that is positive.
double degrees_of_freedom(const char* call, Index count, Index ddof);

/// Whether a plain standard deviation is in range, and far above the rounding of its mean.
template <class T>
TENSPACE_INLINE bool is_sound_deviation(double deviation, const T& mean) {
  return math::isfinite(deviation) && deviation > 0x1p-450 + 0x1p-20 * math::absolute(mean);
}

/// Two-pass variance, since E[x²] - E[x]² suffers catastrophic cancellation.
template <bool IsRoot>
struct Variance {
  Index ddof = 0;

  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    const double degrees = degrees_of_freedom(scope.call, scope.count(), ddof);
    return by_rows_or(scope, IsRoot ? RowStatistic::deviation : RowStatistic::variance, x, degrees,
                      [&] { return in_passes(scope, x, degrees); });
  }

  template <class Scope, class X>
  static auto in_passes(const Scope& scope, const X& x, double degrees) {
    using T = value_t<X>;
    using Real = real_t<floating_t<T>>;
    std::conditional_t<IsRoot, RootOfAverage<Real>, Average<Real>> average{};
    average.count = degrees;
    const auto mean = mean_as<wide_t<T>>(scope, x);
    const auto squares = pointwise(scope.call, SquaredDeviation{}, x, mean);
    if constexpr (!needs_scaling<X>) {
      return scope.reduce(squares, average);
    } else {
      if constexpr (is_host<backend_t<X>>) {
        auto plain = scope.reduce(squares, average);
        if (std::ranges::equal(on_host(plain), on_host(mean), is_sound<T>)) return plain;
      }
      return scope.reduce(
          zip(scope.call, x, mean),
          ScaledVariance<T, IsRoot>{static_cast<double>(scope.count()), average.count});
    }
  }

  template <class T>
  static bool is_sound(double result, const T& mean) {
    return is_sound_deviation(IsRoot ? result : std::sqrt(result), mean);
  }
};

template <class T>
struct ShiftedExp {
  template <class Entry>
  TENSPACE_INLINE T operator()(const Entry& value, const Entry& largest) const {
    return math::exp(convert<T>(value) - convert<T>(largest));
  }

  template <class Entry>
  TENSPACE_INLINE T operator()(const Entry& value, const Entry& largest, const T& sum) const {
    return (*this)(value, largest) / sum;
  }
};

}  // namespace detail

/// Σ x. Floats accumulate in double. Integers and bool do so in 64 bits, and give that type.
inline constexpr Reduction<detail::ReduceWith<detail::Sum>> sum{"sum"};
/// Π x, with the types of `sum`.
inline constexpr Reduction<detail::ReduceWith<detail::Product>> prod{"prod"};

/// Whether an entry is not 0.
inline constexpr Reduction<detail::ReduceWith<detail::Any>> any{"any"};
/// Whether no entry is 0.
inline constexpr Reduction<detail::ReduceWith<detail::All>> all{"all"};
/// How many entries are not 0.
inline constexpr Reduction<detail::ReduceWith<detail::CountNonzero>> count_nonzero{"count_nonzero"};

/// log Σ exp(x) of real entries, in one pass and without overflow.
inline constexpr Reduction<detail::LogOfSumOfExp> logsumexp{"logsumexp"};

/// The least entry, or NaN if there is one. An empty reduction throws ValueError.
inline constexpr Reduction<detail::ReduceWith<detail::Minimum>> min{"min"};
/// The largest entry, or NaN if there is one. An empty reduction throws ValueError.
inline constexpr Reduction<detail::ReduceWith<detail::Maximum>> max{"max"};

/// The first position of the minimum or of NaN, counted in row-major order over the reduced axes.
/// An empty reduction throws ValueError.
inline constexpr Reduction<detail::FindExtreme<false>> argmin{"argmin"};
/// The first position of the maximum or of NaN, counted in row-major order over the reduced axes.
/// An empty reduction throws ValueError.
inline constexpr Reduction<detail::FindExtreme<true>> argmax{"argmax"};

/// Σ x / n. Integers give doubles. An empty reduction throws ValueError.
inline constexpr Reduction<detail::Mean> mean{"mean"};
/// The variance Σ |x - mean|² / n, in two passes. An empty reduction throws ValueError.
inline constexpr Reduction<detail::Variance<false>> var{"var"};
/// The standard deviation, the square root of `var`. An empty reduction throws ValueError.
inline constexpr Reduction<detail::Variance<true>> std{"std"};

/// exp(x) / Σ exp(x) along `axes`, for real entries and without overflow.
template <Expression X>
auto softmax(const X& x, const Axes& axes = all_axes) {
  using T = detail::floating_t<value_t<X>>;
  const detail::AxisReduction scope("softmax", x, axes);
  const detail::ShiftedExp<T> shifted_exp;
  // Evaluated twice, a large entry could round to above the maximum, and overflow.
  const auto share = detail::stored(scope.call, detail::local_slab(x));
  const auto in_passes = [&] {
    const auto largest = scope.reduce(share, detail::Maximum<value_t<X>>{});
    const auto total =
        scope.reduce(detail::pointwise(scope.call, shifted_exp, share, largest), detail::Sum<T>{});
    return eval(detail::pointwise(scope.call, shifted_exp, share, largest, total));
  };
  return detail::node_of(x).domain().attach(
      detail::by_rows_or(scope, detail::RowStatistic::softmax, share, 0, in_passes));
}

/// Running sums along `axis`, with the types of `sum`.
template <Expression X>
auto cumsum(const X& x, int axis, Scan kind = Scan::inclusive) {
  return detail::scanned("cumsum", x, detail::Sum<value_t<X>>{}, axis, kind);
}

/// Running products along `axis`, with the types of `prod`.
template <Expression X>
auto cumprod(const X& x, int axis, Scan kind = Scan::inclusive) {
  return detail::scanned("cumprod", x, detail::Product<value_t<X>>{}, axis, kind);
}

/// Running sums over all entries in row-major order, as a plain tensor of rank 1.
template <Expression X>
auto cumsum(const X& x) {
  return cumsum(ravel(detail::stored("cumsum", x)), 0);
}

/// Running products over all entries in row-major order, as a plain tensor of rank 1.
template <Expression X>
auto cumprod(const X& x) {
  return cumprod(ravel(detail::stored("cumprod", x)), 0);
}

}  // namespace tenspace
