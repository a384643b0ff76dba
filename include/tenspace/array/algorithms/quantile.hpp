#pragma once

// Medians and quantiles, by linear interpolation between the sorted entries. A CPU selects those
// that it needs, and a GPU sorts. Results along axes are plain tensors.

#include <tenspace/array/algorithms/sorting.hpp>
#include <tenspace/array/arrange.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {
namespace detail {

enum class Nans { propagate, ignore };

/// The quantile `q` of a sorted row that ends with `missing` NaNs.
template <class Real>
struct QuantileOfRow {
  Index length;
  Nans nans;

  template <class T>
  TENSPACE_INLINE Real operator()(const T* entries, Index row, Index missing, double q) const {
    const Index count = length - missing;
    if (count == 0 || (missing > 0 && nans == Nans::propagate)) return math::not_a_number<Real>;
    const double place = q * static_cast<double>(count - 1);
    const double share = place - math::floor(place);
    const T* const below = entries + row + static_cast<Index>(place);
    const auto low = convert<double>(below[0]);
    const auto high = convert<double>(below[share > 0 ? 1 : 0]);
    if (low == high) return static_cast<Real>(low);
    const double gap = high - low;
    if (share == 0.5 || !math::isfinite(gap))
      return static_cast<Real>((1 - share) * low + share * high);
    return static_cast<Real>(share < 0.5 ? low + share * gap : high - (1 - share) * gap);
  }
};

/// The ranks that these quantiles read. Throws ValueError unless they lie in [0, 1], and there are
/// entries.
RankRange ranks_for_quantiles(const char* call, std::span<const double> qs, Index length);

/// `array` with `axes` last.
RawTensor with_axes_last(const RawTensor& array, AxisSet axes);

/// The result has the axes of `leading`, which holds the `qs`, and then those that are left.
template <Expression X>
auto quantiles(const char* call, const X& x, std::span<const double> qs, const Shape& leading,
               const Axes& axes, KeepDims keep, Nans nans) {
  using T = value_t<X>;
  using Exec = backend_t<X>;
  static_assert(!is_complex<T>, "tenspace: medians and quantiles need real values");
  const AxisSet along = axis_set(call, axes, x.shape().rank());
  const Index length = entries_along(x.shape(), along);
  const RankRange ranks = ranks_for_quantiles(call, qs, length);
  const Index count = x.shape().size() / length;
  const auto rows =
      contiguous(Tensor<const T, Exec>(with_axes_last(raw_of(stored(call, x)), along)))
          .reshape({count, length});
  const auto missing = count_nonzero(isnan(rows), 1);
  const auto sorted = arranged(call, rows, nans == Nans::ignore ? RankRange{} : ranks);
  const auto shares = qs.size() == 1 ? full<double, Exec>({1, 1}, qs[0])  // a copy would wait
                                     : tensor<double, Exec>({qs.size(), 1}, qs);
  const auto results =
      pointwise(call, QuantileOfRow<floating_t<T>>{length, nans}, Table<T, Exec>{raw_of(sorted)},
                Positions(raw_of(sorted(whole, 0))), missing, shares);
  return evaluated(call, results)
      .reshape(concatenate(leading, reduced_shape(x.shape(), along, keep)));
}

}  // namespace detail

/// `quantile` or `nanquantile`. Each throws ValueError for a `q` outside [0, 1], or for no entries.
class Quantile {
 public:
  constexpr Quantile(const char* name, detail::Nans nans) : name_(name), nans_(nans) {}

  /// Of all entries. Blocks until the result is on the host.
  template <Expression X>
  auto operator()(const X& x, double q) const {
    return (*this)(x, q, all_axes).item();
  }

  template <Expression X>
  auto operator()(const X& x, double q, const Axes& axes, KeepDims keep = {}) const {
    return detail::quantiles(name_, x, {&q, 1}, {}, axes, keep, nans_);
  }

  /// Several at once, along a new first axis. Waits while they are copied to the device.
  template <Expression X>
  auto operator()(const X& x, const std::vector<double>& qs, const Axes& axes = all_axes,
                  KeepDims keep = {}) const {
    return detail::quantiles(name_, x, qs, qs.size(), axes, keep, nans_);
  }

 private:
  const char* name_;
  detail::Nans nans_;
};

/// The value below which the share `q` of the entries lies: `quantile(a, 0.3)`. NaN propagates.
inline constexpr Quantile quantile{"quantile", detail::Nans::propagate};
/// `quantile` of the entries that are not NaN, or NaN if there are none.
inline constexpr Quantile nanquantile{"nanquantile", detail::Nans::ignore};

/// The median along `axes`. An even count gives the mean of the two middle values. NaN propagates.
template <Expression X>
auto median(const X& x, const Axes& axes, KeepDims keep = {}) {
  return Quantile("median", detail::Nans::propagate)(x, 0.5, axes, keep);
}

/// The median of all entries. Blocks until the result is on the host.
template <Expression X>
auto median(const X& x) {
  return median(x, all_axes).item();
}

/// `median` of the entries that are not NaN, or NaN if there are none.
template <Expression X>
auto nanmedian(const X& x, const Axes& axes, KeepDims keep = {}) {
  return Quantile("nanmedian", detail::Nans::ignore)(x, 0.5, axes, keep);
}

template <Expression X>
auto nanmedian(const X& x) {
  return nanmedian(x, all_axes).item();
}

}  // namespace tenspace
