#pragma once

#include <tenspace/array/expression.hpp>
#include <tenspace/math/real.hpp>

namespace tenspace {
namespace detail {

template <class To>
struct Cast {
  template <class From>
  TENSPACE_INLINE To operator()(const From& value) const {
    if constexpr (Integer<To> && math::Real<From>) {
      // Outside the range, processors differ in what a plain cast gives.
      if (value >= static_cast<From>(math::largest<To>)) return math::largest<To>;
      if (value <= static_cast<From>(math::lowest<To>)) return math::lowest<To>;
      if (math::isnan(value)) return 0;
    }
    return convert<To>(value);
  }
};

}  // namespace detail

/// The expression of the values of `x` as `T`. Integers wrap around. Real numbers convert to
/// integers by truncation, saturate at the ends of the range, and give 0 for NaN.
template <Entry T, Expression X>
auto astype(const X& x) {
  if constexpr (std::same_as<T, value_t<X>>) {
    return detail::node_t<X>(detail::node_of(x));
  } else {
    return detail::pointwise("astype", detail::Cast<T>{}, x);
  }
}

}  // namespace tenspace
