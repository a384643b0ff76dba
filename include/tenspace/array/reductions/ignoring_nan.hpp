#pragma once

// The reductions that leave NaN out, and `nan_to_num`.

#include <optional>

#include <tenspace/array/reductions/statistics.hpp>

namespace tenspace {

/// What `nan_to_num` puts for each kind of value. For ±∞ the default is the end of the range.
struct NanToNumOptions {
  double nan = 0;
  std::optional<double> posinf = {};
  std::optional<double> neginf = {};
};

namespace detail {

/// Takes NaN for the identity of `R`.
template <Reducer R>
struct SkipsNan : R {
  static constexpr bool is_commutative = false;  // not worth a second kernel for scans

  template <class Term>
  TENSPACE_INLINE typename R::value_type lift(const Term& term) const {
    return math::isnan(term) ? R::identity() : R::lift(term);
  }
};

template <class T>
using NanSum = SkipsNan<Sum<T>>;

template <class T>
using NanProduct = SkipsNan<Product<T>>;

template <class T, bool IsMaximum>
struct NanExtreme : Extreme<T, IsMaximum> {
  TENSPACE_INLINE static T identity() {
    if constexpr (Floating<T>) {
      return T(math::not_a_number<real_t<T>>);
    } else {
      return Extreme<T, IsMaximum>::identity();
    }
  }

  TENSPACE_INLINE static T join(const T& a, const T& b) {
    return IsMaximum ? math::fmax(a, b) : math::fmin(a, b);
  }
};

template <class T>
using NanMinimum = NanExtreme<T, false>;

template <class T>
using NanMaximum = NanExtreme<T, true>;

template <bool IsMaximum>
struct FindNanExtreme {
  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    auto found = scope.reduce(zip(scope.call, x, scope.positions()),
                              ExtremePosition<value_t<X>, IsMaximum, true>{});
    if (found.shape().size() > 0 && last_of(found) >= scope.count()) {
      refuse(scope.call, "all entries along the reduced axes are NaN");
    }
    return found;
  }

  static Index last_of(const Constant<Index>& position) { return position.value; }

  template <class Exec>
  static Index last_of(const Tensor<Index, Exec>& positions) {
    return max(positions);
  }
};

/// A mean or a variance whose count is that of the terms that are not NaN.
template <Reducer R, class Result>
struct OverPresent {
  struct value_type {
    typename R::value_type total;
    double count;
  };

  double ddof = 0;

  TENSPACE_INLINE static value_type identity() { return {R::identity(), 0}; }

  template <class Term>
  TENSPACE_INLINE static value_type lift(const Term& term) {
    return math::isnan(member<0>(term)) ? identity() : value_type{R::lift(term), 1};
  }

  TENSPACE_INLINE static value_type join(const value_type& a, const value_type& b) {
    return {R::join(a.total, b.total), a.count + b.count};
  }

  TENSPACE_INLINE Result finish(const value_type& all) const {
    const auto nan = math::not_a_number<real_t<Result>>;
    if (all.count <= ddof || all.count == 0) return nan * Result(1);
    R inner{};
    if constexpr (requires { inner.degrees_of_freedom; }) {
      inner.count = all.count;
      inner.degrees_of_freedom = all.count - ddof;
    } else {
      inner.count = all.count - ddof;
    }
    return convert<Result>(inner.finish(all.total));
  }
};

struct NanMean {
  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    using Wide = wide_t<value_t<X>>;
    return scope.reduce(astype<Wide>(x),
                        OverPresent<ScaledAverage<Wide>, floating_t<value_t<X>>>{});
  }
};

template <bool IsRoot>
struct NanVariance {
  Index ddof = 0;

  template <class Scope, class X>
  auto operator()(const Scope& scope, const X& x) const {
    using Wide = wide_t<value_t<X>>;
    const auto values = astype<Wide>(x);
    using Real = real_t<floating_t<value_t<X>>>;
    const auto mean = NanMean{}(scope, values);
    if constexpr (is_host<backend_t<X>>) {  // as for `var`
      using Plain = std::conditional_t<IsRoot, RootOfAverage<double>, Average<double>>;
      auto plain = scope.reduce(pointwise(scope.call, SquaredDeviation{}, values, mean),
                                OverPresent<Plain, Real>{static_cast<double>(ddof)});
      if (std::ranges::equal(on_host(plain), on_host(mean),
                             Variance<IsRoot>::template is_sound<Wide>))
        return plain;
    }
    return scope.reduce(zip(scope.call, values, mean),
                        OverPresent<ScaledVariance<Wide, IsRoot>, Real>{static_cast<double>(ddof)});
  }
};

struct NanToNum {
  double nan;
  double highest;
  double lowest;

  template <class T>
  TENSPACE_INLINE T operator()(const T& x) const {
    if constexpr (is_complex<T>) {
      return {(*this)(x.real()), (*this)(x.imag())};
    } else if constexpr (Floating<T>) {
      const T instead = static_cast<T>(math::isnan(x) ? nan : x > 0 ? highest : lowest);
      return math::isfinite(x) ? x : instead;
    } else {
      return x;
    }
  }
};

}  // namespace detail

/// `sum`, with NaN as 0.
inline constexpr Reduction<detail::ReduceWith<detail::NanSum>> nansum{"nansum"};
/// `prod`, with NaN as 1.
inline constexpr Reduction<detail::ReduceWith<detail::NanProduct>> nanprod{"nanprod"};
/// `min` of the entries that are not NaN, or NaN if all are.
inline constexpr Reduction<detail::ReduceWith<detail::NanMinimum>> nanmin{"nanmin"};
/// `max` of the entries that are not NaN, or NaN if all are.
inline constexpr Reduction<detail::ReduceWith<detail::NanMaximum>> nanmax{"nanmax"};
/// `argmin` of the entries that are not NaN. Waits, and throws ValueError if all are.
inline constexpr Reduction<detail::FindNanExtreme<false>> nanargmin{"nanargmin"};
/// `argmax` of the entries that are not NaN. Waits, and throws ValueError if all are.
inline constexpr Reduction<detail::FindNanExtreme<true>> nanargmax{"nanargmax"};
/// `mean` of the entries that are not NaN, or NaN if there are none.
inline constexpr Reduction<detail::NanMean> nanmean{"nanmean"};
/// `var` of the entries that are not NaN, or NaN if there are too few.
inline constexpr Reduction<detail::NanVariance<false>> nanvar{"nanvar"};
/// `std` of the entries that are not NaN, or NaN if there are too few.
inline constexpr Reduction<detail::NanVariance<true>> nanstd{"nanstd"};

/// `cumsum` along `axis`, with NaN as 0.
template <Expression X>
auto nancumsum(const X& x, int axis) {
  return detail::scanned("nancumsum", x, detail::NanSum<value_t<X>>{}, axis, Scan::inclusive);
}

/// `cumprod` along `axis`, with NaN as 1.
template <Expression X>
auto nancumprod(const X& x, int axis) {
  return detail::scanned("nancumprod", x, detail::NanProduct<value_t<X>>{}, axis, Scan::inclusive);
}

/// The expression of `x` with numbers in place of NaN and infinities, in both parts if it is
/// complex.
template <Expression X>
auto nan_to_num(const X& x, const NanToNumOptions& options = {}) {
  const double end = detail::math::largest<real_t<detail::floating_t<value_t<X>>>>;
  return detail::pointwise(
      "nan_to_num",
      detail::NanToNum{options.nan, options.posinf.value_or(end), options.neginf.value_or(-end)},
      x);
}

}  // namespace tenspace
