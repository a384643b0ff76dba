#pragma once

#include <tenspace/array/algorithms/sorting.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {

/// The median along `axis`, by sorting, as a plain tensor. An even count gives the mean of the two
/// middle values. NaN propagates.
template <Expression X>
auto median(const X& x, int axis) {
  static_assert(!is_complex<value_t<X>>, "tenspace: a median needs real values");
  using Real = detail::floating_t<value_t<X>>;
  const auto sorted = moveaxis(sort(x, axis), axis, 0);
  const Index count = sorted.shape()[0];
  if (count == 0) detail::refuse("median", "needs at least one entry");
  const auto at = [&](Index k) { return astype<Real>(sorted(k)); };
  const auto low = at((count - 1) / 2);
  const auto high = at(count / 2);
  return eval(where(isnan(at(-1)), at(-1),
                    where(equal(low, high), low, add(divide(low, 2), divide(high, 2)))));
}

/// The median of all entries. Blocks until the result is on the host.
template <Expression X>
auto median(const X& x) {
  return median(ravel(detail::stored("median", x)), 0).item();
}

}  // namespace tenspace
