#pragma once

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {

/// The weighted mean Σ w x / Σ w along `axes`, as a plain tensor. `weights` have the shape of `x`,
/// or are a vector along the one axis. Waits, and throws ValueError if they sum to 0.
template <Expression X, Expression Weights>
auto average(const X& x, const Axes& axes, const Weights& weights, KeepDims keep = {}) {
  using T = detail::floating_t<promote_t<value_t<X>, value_t<Weights>>>;
  const char* const call = "average";
  const std::vector<int> along = resolve_axes(call, axes, x.shape().rank());
  if (along.size() != 1)
    detail::require_same_shape("average (the weights)", x.shape(), weights.shape());
  const auto w = astype<detail::wide_t<value_t<Weights>>>(
      detail::spread_along(call, weights, x.shape(), along.empty() ? 0 : along[0]));
  const auto total = sum(w, axes, keep);
  if (!all(total)) detail::refuse(call, "the weights sum to 0");
  const auto weighted =
      sum(multiply(astype<detail::wide_t<T>>(detail::as_plain(call, x)), w), axes, keep);
  return detail::evaluated(call, astype<T>(divide(weighted, total)));
}

/// The weighted mean of all entries, on the host.
template <Expression X, Expression Weights>
auto average(const X& x, const Weights& weights) {
  return average(x, all_axes, weights).item();
}

/// Without weights it is `mean`.
template <Expression X>
auto average(const X& x, const Axes& axes, KeepDims keep = {}) {
  return mean(x, axes, keep);
}

template <Expression X>
auto average(const X& x) {
  return mean(x);
}

}  // namespace tenspace
