#pragma once

// Differences, running totals and integrals of samples along an axis. The results are plain
// tensors.

#include <tenspace/array/arrange.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {

/// Options of `cumulative_sum` and `cumulative_prod`.
struct CumulativeOptions {
  bool include_initial = false;  ///< whether the result starts with the total of no entries
};

namespace detail {

template <Expression X>
auto sliced_along(const char* call, const X& x, int axis, const Slice& which) {
  return view_of(call, x, [&](const RawTensor& array) { return slice_axis(array, axis, which); });
}

template <Expression X>
auto first_difference(const X& x, int axis) {
  const auto later = sliced_along("diff", x, axis, slice(1, {}));
  const auto earlier = sliced_along("diff", x, axis, slice({}, -1));
  if constexpr (std::same_as<value_t<X>, bool>) {
    return evaluated("diff", not_equal(later, earlier));
  } else {
    return evaluated("diff", subtract(later, earlier));
  }
}

template <class T, class Exec>
Tensor<T, Exec> with_initial(const Tensor<T, Exec>& totals, int axis, int initial) {
  std::vector<PadWidth> widths(totals.rank());
  widths[resolve_axis(totals.shape(), axis)].before = 1;
  return pad(totals, widths, Pad::constant, initial);
}

struct TrapezoidArea {
  template <class Y, class Width>
  TENSPACE_INLINE auto operator()(const Y& left, const Y& right, const Width& width) const {
    return convert<wide_t<Width>>(width) *
           (0.5 * convert<wide_t<Y>>(left) + 0.5 * convert<wide_t<Y>>(right));
  }
};

template <Floating Result, Expression Y, Expression Widths>
auto integrate_trapezoids(const Y& y, const Widths& widths, int axis) {
  const char* const call = "trapezoid";
  const auto areas = pointwise(call, TrapezoidArea{}, sliced_along(call, y, axis, slice({}, -1)),
                               sliced_along(call, y, axis, slice(1, {})), widths);
  return reduce(Sum<Result>{}, areas, axis);
}

}  // namespace detail

/// The differences of neighbours along `axis`, taken `order` times. For bool, whether they differ.
template <Expression X>
auto diff(const X& x, int order = 1, int axis = -1) {
  if (order < 0) detail::refuse("diff", "the order must not be negative");
  if (order == 0) return detail::evaluated("diff", x);
  auto result = detail::first_difference(x, axis);
  while (--order > 0 && result.size() + result.shape()[axis] > 0) {
    result = detail::first_difference(result, axis);
  }
  return result;
}

/// `cumsum` along `axis`, as the Array API has it.
template <Expression X>
auto cumulative_sum(const X& x, int axis = 0, const CumulativeOptions& options = {}) {
  const auto totals = cumsum(detail::as_plain("cumulative_sum", x), axis);
  return options.include_initial ? detail::with_initial(totals, axis, 0) : totals;
}

/// `cumprod` along `axis`, as the Array API has it.
template <Expression X>
auto cumulative_prod(const X& x, int axis = 0, const CumulativeOptions& options = {}) {
  const auto totals = cumprod(detail::as_plain("cumulative_prod", x), axis);
  return options.include_initial ? detail::with_initial(totals, axis, 1) : totals;
}

/// The integral along `axis` by the trapezoidal rule, of samples that lie `spacing` apart.
template <Expression Y>
auto trapezoid(const Y& y, double spacing = 1, int axis = -1) {
  return detail::integrate_trapezoids<detail::floating_t<value_t<Y>>>(y, detail::constant(spacing),
                                                                      axis);
}

/// The same for samples at `nodes`: a vector along `axis`, or an array of the shape of `y`.
template <Expression Y, Expression Nodes>
auto trapezoid(const Y& y, const Nodes& nodes, int axis = -1) {
  const auto places = detail::spread_along("trapezoid", nodes, y.shape(), axis);
  return detail::integrate_trapezoids<detail::floating_t<promote_t<value_t<Y>, value_t<Nodes>>>>(
      y, detail::first_difference(astype<detail::wide_t<value_t<Nodes>>>(places), axis), axis);
}

}  // namespace tenspace
